description: Chen, Pan & Chen on Ionosphere
paper: chen-pan-chen-2017
reading: plain
dataset: ionosphere
split: {test: 0.5, labelled: [0.1, 0.3, 0.5, 0.7, 0.9]}
repeats: 10
methods:
  svm: {C: 1, gamma: 1}
  ga-svm: {C_range: [0.1, 100], gamma_range: [0.01, 1000]}
  co-svm: {C: 1, gamma: 1, C_range: [0.1, 100], gamma_range: [0.01, 1000]}
