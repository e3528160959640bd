description: How far Didaci & Roli's gains depend on alpha and beta
dataset:
  - {name: gaussian, split: {test: 0.3, labelled: 0.05}}
  - {name: bcw, split: {test: 0.3, labelled: 0.05}}
  - {name: optdigits, split: {column: split, labelled: 190}}
repeats: 10
all_labels: false
ensembles:
  bootstrap-linear-gaussian: {bootstrap: linear-gaussian, size: 5}
  bootstrap-knn: {bootstrap: knn, size: 5}
methods: # the ends of the paper's ranges, alpha 3 to 6 and beta 4 to 5, and far beyond them
  co-training: &sweep {sweep: {alpha: [3, 6, 24], beta: [1, 4, 5, 20]}}
  self-training: *sweep
rules: [mean]
