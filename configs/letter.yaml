description: Didaci & Roli on Letter Recognition
paper: didaci-roli-2006
reading: toolbox
dataset: letter
split: {test: 0.3, labelled: 0.15}
repeats: 10
ensembles:
  bootstrap-knn: {bootstrap: &knn {knn: {confidence: distance-share}}, size: 5}
  mixed: [*knn, {knn: {k: 5}}, {parzen: {tuning: every-fit, priors: labeled}}]
methods: # two thirds of the rounds that would use up the unlabelled rows
  co-training: {quota: per-class, alpha: 4, beta: 5, round_share: 0.667}
  self-training: {quota: per-class, alpha: 4, beta: 5, round_share: 0.667}
rules: [mean, vote, product]
