description: Didaci & Roli on Letter Recognition, in the plain reading
paper: didaci-roli-2006
reading: plain
dataset: letter
split: {test: 0.3, labelled: 0.15}
repeats: 10
ensembles:
  bootstrap-knn: {bootstrap: knn, size: 5}
  mixed: [knn, {knn: {k: 5}}, parzen]
methods: # two thirds of the rounds that would use up the unlabelled rows
  co-training: {alpha: 4, beta: 4, round_share: 0.667}
  self-training: {alpha: 4, beta: 4, round_share: 0.667}
rules: [mean, vote, product]
