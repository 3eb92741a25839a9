# Table 2 of the paper, with its equations as printed. Without other data, it trains on OpenKP.
model_name_or_path: FacebookAI/roberta-base
model:
  matching: paper
  loss: hinge
  margin: 1.0
  content_weight: 0.5
  matching_weight: 0.5
  max_phrase_words: 5
  prune_candidates: false
  window_size: 512
max_windows: 1
batch_size: 64
learning_rate: 5.0e-5
head_learning_rate: 5.0e-5
warmup_ratio: 0.1
best_k: 3
# The paper says neither how long it trained nor how wide its convolutions are. They keep our default width.
num_train_epochs: 3
