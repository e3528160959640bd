description: Every method on the UCI sets that the field uses
dataset: uci
split: {folds: 10, labelled: 0.1}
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
