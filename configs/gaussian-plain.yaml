description: Didaci & Roli on two correlated Gaussian classes, in the plain reading
paper: didaci-roli-2006
reading: plain
dataset: gaussian
split: {test: 0.3, labelled: 0.05}
repeats: 10
ensembles:
  bootstrap-linear-gaussian: {bootstrap: linear-gaussian, size: 5}
  mixed-1:
    - perceptron
    - linear-gaussian
    - &quadratic {quadratic-gaussian: {ridge: 0.03}} # chosen to match the paper's start errors
  mixed-2: [perceptron, perceptron, *quadratic]
methods:
  co-training: {alpha: 4, beta: 4}
  self-training: {alpha: 4, beta: 4}
rules: [mean, vote, product]
