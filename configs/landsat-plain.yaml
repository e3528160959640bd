description: Feltwell's protocol on Statlog Landsat, which no paper reports, in the plain reading
dataset:
  name: landsat
  features: [pixel5_band1, pixel5_band2, pixel5_band3, pixel5_band4] # the centre pixel
split: {column: split, labelled: 100} # UCI's own test set
repeats: 10
ensembles:
  bootstrap-quadratic-gaussian: {bootstrap: quadratic-gaussian, size: 5}
  bootstrap-knn: {bootstrap: knn, size: 5}
  mixed: [knn, mlp, quadratic-gaussian]
methods: # two thirds of the rounds that would use up the unlabelled rows
  co-training: {alpha: 4, beta: 4, round_share: 0.667}
  self-training: {alpha: 4, beta: 4, round_share: 0.667}
rules: [mean, vote, product]
