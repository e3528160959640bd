# What the report says of this paper. docs/any-paper.md describes the keys.
file: chen-pan-chen-2017.csv
title: Chen, Pan & Chen 2017
citation: >-
  Y. Chen, T. Pan and S. Chen. Development of co-training support vector machine model for
  semi-supervised classification. International Journal of Smart Engineering 1(2).
terms: >-
  SVM is a support vector machine with default settings, and GA-SVM one that a genetic search has
  tuned. Both learn from the labelled rows alone. In CO-SVM, the two label more rows for each other.
names: {yeast: Yeast, ionosphere: Ionosphere, iris: Iris, svm: SVM, ga-svm: GA-SVM, co-svm: CO-SVM}
repeats: 3
readings:
  plain: We follow the paper's text, and fill its gaps by convention.
datasets:
  yeast: {classes: 4, features: 8, rows: 1394}
  ionosphere: {classes: 2, features: 24, rows: 351}
  iris: {classes: 3, features: 4, rows: 150}
datasets_note: >-
  Yeast is without its four smallest classes, and with the three membrane classes merged.
  Ionosphere has 34 features; the paper's 24 is a misprint.
tables:
  2: Accuracy with 30% of the training rows labelled
figures:
  2: {title: Accuracy on Yeast by labelled share, cells: {dataset: [yeast]}}
  3: {title: Accuracy on Ionosphere by labelled share, cells: {dataset: [ionosphere]}}
  4: {title: Accuracy on Iris by labelled share, cells: {dataset: [iris]}}
claims:
  - {text: GA-SVM beats SVM, better: ga-svm, than: svm}
  - {text: CO-SVM beats GA-SVM, better: co-svm, than: ga-svm}
