description: Didaci & Roli on handwritten digits
paper: didaci-roli-2006
reading: toolbox
dataset: optdigits
split: {column: split, labelled: 190} # UCI's own test set
repeats: 10
ensembles:
  bootstrap-knn: {bootstrap: &knn {knn: {confidence: distance-share}}, size: 5}
  bootstrap-mlp:
    bootstrap: &mlp
      mlp: {warm_start: false, outputs: sigmoid, scaling: range,
            steps: 150, batch_size: 190, learning_rate: 0.03}
    size: 5
  bootstrap-parzen: {bootstrap: &parzen {parzen: {tuning: every-fit, priors: labeled}}, size: 5}
  mixed: [*knn, *mlp, *parzen]
methods:
  co-training: {quota: per-class, alpha: 4, beta: 5}
  self-training: {quota: per-class, alpha: 4, beta: 5}
rules: [mean, vote, product]
