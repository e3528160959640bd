description: Li & Zhou's co-forest, on the eight of its data sets that are bundled
paper:
  file: ../data/published/li-zhou-2007.csv
  title: Li & Zhou 2007
  citation: >-
    M. Li and Z.-H. Zhou. Improve computer-aided diagnosis with machine learning techniques using
    undiagnosed samples. IEEE Transactions on Systems, Man, and Cybernetics A 37(6), 1088-1098.
  repeats: 10
  names: {chess: kr-vs-kp, housevotes: vote}
  claims:
    - {text: Unlabelled rows lower the forest's error, gain: {method: co-forest}}
    - {text: Co-forest beats one random tree, better: co-forest, than: random-tree}
dataset: [bupa, hepatitis, hypothyroid, ionosphere, chess, sonar, housevotes, wpbc]
split: {folds: 10, labelled: [0.2, 0.4, 0.6, 0.8]}
repeats: 10
all_labels: false
methods:
  random-tree:
    supervised: &tree {tree: {criterion: entropy, max_features: log2+1}} # as in Weka's random forest
  co-forest: {estimator: *tree, n_estimators: 6, threshold: 0.75, regrow_on: all}
