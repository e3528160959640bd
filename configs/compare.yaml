description: Every method on every bundled data set
dataset:
  - {name: letter, standardise: true}
  - {name: optdigits, standardise: false} # pixels that are nearly always blank must not be magnified
  - {name: landsat, standardise: true}
  - {name: yeast, standardise: true}
  - {name: gaussian, standardise: true}
  - {name: bcw, standardise: true}
  - {name: ionosphere, standardise: true}
  - {name: iris, standardise: true}
split: {labelled: 0.1}
repeats: 10
all_labels: false
methods:
  auto: {}
  co-training: {}
  self-training: {}
  co-svm: {max_iter: 2} # each round refits two SVMs to nearly all rows
  tri-training: {}
  democratic: {}
  co-forest: {}
  setred: {}
  two-view: {}
  rasco: {}
  by-committee: {}
  assemble: {}
  rel-rasco: {}
  de-tri-training: {}
  single-self-training: {}
  svm: {}
  ga-svm: {}
  extra-trees: {supervised: sklearn.ensemble.ExtraTreesClassifier}
  label-spreading:
    semi-supervised:
      sklearn.semi_supervised.LabelSpreading: {kernel: knn, n_neighbors: 7, alpha: 0.8, max_iter: 200}
