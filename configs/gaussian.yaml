description: Didaci & Roli on two correlated Gaussian classes
paper: didaci-roli-2006
dataset: gaussian
split: {test: 0.3, labelled: 0.05}
repeats: 10
ensembles:
  bootstrap-linear-gaussian: {bootstrap: linear-gaussian, size: 5}
  mixed-1: [perceptron, linear-gaussian, quadratic-gaussian]
  mixed-2: [perceptron, perceptron, quadratic-gaussian]
methods:
  co-training: {alpha: 4, beta: 4}
  self-training: {alpha: 4, beta: 4}
rules: [mean, vote, product]
