description: Didaci & Roli on Breast Cancer Wisconsin
paper: didaci-roli-2006
reading: toolbox
dataset: bcw
split: {test: 0.3, labelled: 0.05}
repeats: 10
ensembles:
  bootstrap-linear-gaussian: {bootstrap: linear-gaussian, size: 5}
  bootstrap-parzen: {bootstrap: &parzen {parzen: {tuning: every-fit, priors: labeled}}, size: 5}
  mixed: [linear-gaussian, {logistic: {C: null}}, *parzen]
methods:
  co-training: {quota: per-class, alpha: 4, beta: 5}
  self-training: {quota: per-class, alpha: 4, beta: 5}
rules: [mean, vote, product]
