# checkpoints/fast: no transformer. It learns from the labels, and from the English checkpoint's rankings.
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
encoder:
  model_type: hybridmatch_convolutions
  hidden_size: 64
  intermediate_size: 128
  num_hidden_layers: 2
  hidden_dropout_prob: 0.1
model:
  habits: [indexers, readers, authors, paper_readers, taggers, everyday]
  styles:
    balanced: [2, 2, 1, 2, 0, 2]
    phrases: [1, 1, 0, 0, 0, 1]
    keywords: [0, 0, 1, 1, 1, 0]
  habit_temperature: 2.0
  window_size: 1024
  word_size: 64
  phrase_size: 48
  summary_size: 2
  evidence_size: 4
  everyday_candidates: true
  max_phrase_words: 4
  max_name_words: 8
  use_marks: true
  counts_keyphrases: true
