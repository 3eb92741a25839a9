# The deep model that ranks short unlabelled passages for the `everyday` recipe.
model_name_or_path: sentence-transformers/all-mpnet-base-v2
model:
  habits: [everyday]
  styles:
    balanced: [1]
  everyday_candidates: true
  max_phrase_words: 8
  use_marks: true
  word_size: 256
  phrase_size: 256
corpora:
  - {name: everyday, habit: everyday, repeat: 2}
  - {name: everyday_more, habit: everyday}
  - {name: messages, habit: everyday}
  - {name: pages, habit: everyday, max_documents: 600, max_windows: 1}
num_train_epochs: 1
batch_size: 24
learning_rate: 1.0e-4
head_learning_rate: 1.5e-3
warmup_ratio: 0.05
dropout: 0.0
trained_layers: 6
