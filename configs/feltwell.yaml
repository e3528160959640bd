description: Didaci & Roli on the Feltwell images, which are not public
paper: didaci-roli-2006
reading: toolbox
dataset:
  file: ../private/feltwell.csv
  target: class
  standardise: false
  about: >-
    The Feltwell data are not public. If you have them, save them there, or copy this config and
    change its file. The form is a CSV file with a header and a row for each of the 10,944 pixels:
    15 numeric columns, a column "class" with the five crops, and a column "split" that says
    train or test. The config landsat runs the same protocol on public data.
split: {column: split, labelled: 100}
repeats: 10
ensembles:
  bootstrap-quadratic-gaussian: {bootstrap: quadratic-gaussian, size: 5}
  bootstrap-knn: {bootstrap: &knn {knn: {confidence: distance-share}}, size: 5}
  mixed:
    - *knn
    - mlp: {warm_start: false, outputs: sigmoid, scaling: range,
            steps: 150, batch_size: 190, learning_rate: 0.03}
    - quadratic-gaussian
methods: # two thirds of the rounds that would use up the unlabelled rows
  co-training: {quota: per-class, alpha: 4, beta: 5, round_share: 0.667}
  self-training: {quota: per-class, alpha: 4, beta: 5, round_share: 0.667}
rules: [mean, vote, product]
