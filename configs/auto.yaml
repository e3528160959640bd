description: The automatic ensemble against strong baselines, on Didaci & Roli's splits
dataset:
  - {name: letter, split: {test: 0.3, labelled: 0.15}}
  - {name: optdigits, split: {column: split, labelled: 190}}
repeats: 10
all_labels: false
methods:
  auto: {}
  extra-trees:
    supervised: {sklearn.ensemble.ExtraTreesClassifier: {n_estimators: 300}}
  tuned-svm: {method: ga-svm}
  svm-self-training:
    semi-supervised:
      sklearn.semi_supervised.SelfTrainingClassifier:
        max_iter: 3
        estimator:
          sklearn.calibration.CalibratedClassifierCV:
            ensemble: false
            estimator: {sklearn.svm.SVC: {C: 30}}
  label-spreading:
    semi-supervised:
      sklearn.semi_supervised.LabelSpreading: {kernel: knn, n_neighbors: 7, alpha: 0.8, max_iter: 200}
