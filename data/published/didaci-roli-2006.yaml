# What the report says of this paper. docs/any-paper.md describes the keys.
file: didaci-roli-2006.csv
title: Didaci & Roli 2006
citation: >-
  L. Didaci and F. Roli. Using co-training and self-training in semi-supervised multiple
  classifier systems. SSPR/SPR 2006, LNCS 4109, 522-530. doi:10.1007/11815921_57
terms: >-
  An ensemble of classifiers learns from a few labelled rows, and then labels more rows for itself,
  round by round. In co-training its members label rows for one another, and in self-training the
  whole ensemble does. The rule is how their answers are combined. Start is the test error before
  the first round. Δend is the gain from there to the last round, and Δbest to the best one, which
  only hindsight can pick. A bootstrap ensemble is five copies of one classifier, each on a
  resample of the labelled rows; linearG is the linear Gaussian classifier. A cell is one method,
  ensemble and rule on one data set.
names:
  bcw: BCW
  feltwell: Feltwell
  gaussian: Gaussian
  letter: Letter
  optdigits: Optdigits
  bootstrap-knn: k-NN
  bootstrap-linear-gaussian: linearG
  bootstrap-mlp: MLP
  bootstrap-parzen: Parzen
  bootstrap-quadratic-gaussian: quadratic
  mixed: mixed
  mixed-1: mixed 1
  mixed-2: mixed 2
  co-training: Co-training
  self-training: Self-training
  mean: Mean
  vote: Majority vote
  product: Product
repeats: 10
split_once: [gaussian, letter, bcw]
readings:
  toolbox: >-
    Where the paper is silent we follow the MATLAB toolbox PRTools. This toolbox reading was adopted
    after comparison with the published figures, so its agreement with them is not a blind test.
  plain: >-
    This is the plain reading, which follows the paper's text and fills its gaps by convention.
    It is not the default: the toolbox reading comes nearer to the published figures.
datasets:
  gaussian: {classes: 2, features: 15, rows: 1000, labelled: 35}
  letter: {classes: 26, features: 16, rows: 20000, labelled: 2100}
  bcw: {classes: 2, features: 9, rows: 683, labelled: 23}
  optdigits: {classes: 2, features: 15, rows: 3823, labelled: 190}
  feltwell: {classes: 5, features: 15, rows: 10944, labelled: 100}
datasets_note: >-
  For Optdigits, the paper's classes and features are misprints, and its rows leave out the test
  set. Feltwell is not public.
ensembles:
  gaussian:
    mixed-1: perceptron, linearG, quadratic
    mixed-2: perceptron, perceptron, quadratic
    bootstrap-linear-gaussian: 5 × linearG
  letter:
    mixed: 1-NN, 5-NN, Parzen
    bootstrap-knn: 5 × k-NN
  bcw:
    mixed: linearG, linearLog, Parzen
    bootstrap-linear-gaussian: 5 × linearG
    bootstrap-parzen: 5 × Parzen
  optdigits:
    mixed: k-NN, MLP, Parzen
    bootstrap-knn: 5 × k-NN
    bootstrap-mlp: 5 × MLP
    bootstrap-parzen: 5 × Parzen
  feltwell:
    mixed: k-NN, MLP, quadratic
    bootstrap-quadratic-gaussian: 5 × quadratic
    bootstrap-knn: 5 × k-NN
tables:
  3: Bootstrap ensembles
  4: Ensembles of different classifiers
figures:
  3:
    title: Self-training of ensembles of different classifiers
    cells: {dataset: [letter, optdigits], ensemble: [mixed], method: [self-training]}
claims:
  - text: Unlabelled data lower the error of bootstrap ensembles
    gain: {table: [3]}
  - text: Unlabelled data lower the error of ensembles of different classifiers
    gain: {table: [4]}
  - text: Co-training works without separate views
    gain: {method: [co-training]}
