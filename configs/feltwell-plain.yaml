description: Didaci & Roli on the Feltwell images, which are not public, in the plain reading
paper: didaci-roli-2006
reading: plain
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
  bootstrap-knn: {bootstrap: knn, size: 5}
  mixed: [knn, mlp, quadratic-gaussian]
methods: # two thirds of the rounds that would use up the unlabelled rows
  co-training: {alpha: 4, beta: 4, round_share: 0.667}
  self-training: {alpha: 4, beta: 4, round_share: 0.667}
rules: [mean, vote, product]
