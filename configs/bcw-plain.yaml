description: Didaci & Roli on Breast Cancer Wisconsin, in the plain reading
paper: didaci-roli-2006
reading: plain
dataset: bcw
split: {test: 0.3, labelled: 0.05}
repeats: 10
ensembles:
  bootstrap-linear-gaussian: {bootstrap: linear-gaussian, size: 5}
  bootstrap-parzen: {bootstrap: parzen, size: 5}
  mixed: [linear-gaussian, logistic, parzen]
methods:
  co-training: {alpha: 4, beta: 4}
  self-training: {alpha: 4, beta: 4}
rules: [mean, vote, product]
