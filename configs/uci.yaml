description: Six methods on the UCI sets that the field uses, by 10-fold cross-validation
dataset: uci
split: {folds: 10, labelled: 0.1}
all_labels: false
methods: [co-forest, tri-training, democratic, assemble, setred, single-self-training]
control: co-forest
