description: Didaci & Roli on handwritten digits, in the plain reading
paper: didaci-roli-2006
reading: plain
dataset: optdigits
split: {column: split, labelled: 190} # UCI's own test set
repeats: 10
ensembles:
  bootstrap-knn: {bootstrap: knn, size: 5}
  bootstrap-mlp: {bootstrap: mlp, size: 5}
  bootstrap-parzen: {bootstrap: parzen, size: 5}
  mixed: [knn, mlp, parzen]
methods:
  co-training: {alpha: 4, beta: 4}
  self-training: {alpha: 4, beta: 4}
rules: [mean, vote, product]
