# The deep model that the `distilled` recipe learns from. It has the two habits for which labels are scarce.
model_name_or_path: sentence-transformers/all-mpnet-base-v2
model:
  habits: [indexers, readers]
  styles:
    balanced: [1, 1]
  word_size: 256
  phrase_size: 256
corpora:
  - {name: inspec, habit: indexers, repeat: 3}
  - {name: articles, habit: readers, repeat: 2}
num_train_epochs: 1
batch_size: 4
learning_rate: 1.0e-4
head_learning_rate: 1.5e-3
warmup_ratio: 0.05
dropout: 0.0
trained_layers: 6
