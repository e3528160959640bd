description: Didaci & Roli on two correlated Gaussian classes
paper: didaci-roli-2006
reading: toolbox
dataset: gaussian
split: {test: 0.3, labelled: 0.05}
repeats: 10
ensembles:
  bootstrap-linear-gaussian: {bootstrap: linear-gaussian, size: 5}
  mixed-1:
    - &perceptron {perceptron: {updates: batch, passes: 100, sharpness: fitted, floor: 1e-16}}
    - linear-gaussian
    - quadratic-gaussian
  mixed-2: [*perceptron, *perceptron, quadratic-gaussian]
methods:
  co-training: {quota: per-class, alpha: 4, beta: 5}
  self-training: {quota: per-class, alpha: 4, beta: 5}
rules: [mean, vote, product]
