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
    balanced: [8, 2, 1, 2, 0, 3]  # its vote takes most abstracts for authors', and indexers' phrases read better
    phrases: [1, 1, 0, 0, 0, 1]
    keywords: [0, 0, 1, 1, 1, 0]
  habit_temperature: 1.0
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
teacher: english
teacher_weight: 0.35
corpora:
  - {name: everyday, habit: everyday, repeat: 4, keeps_empty: true}
  - {name: everyday_more, habit: everyday, repeat: 4, keeps_empty: true}
  - {name: sentences, habit: everyday, repeat: 3, keeps_empty: true}
  - {name: messages, habit: everyday, repeat: 4, keeps_empty: true}
  - {name: pages, habit: everyday, repeat: 4}
  - {name: passages, habit: everyday, labelled: false, repeat: 2}
  - {name: news, habit: readers, labelled: false, max_documents: 2200, repeat: 4}
  - {name: articles, habit: readers, repeat: 4}
  - {name: inspec, habit: indexers, repeat: 6}
  - {name: krapivin, habit: authors, repeat: 4}
  - {name: semeval2010, habit: paper_readers, repeat: 3, taught: false}
  - {name: theses, habit: authors, max_documents: 2000, taught: false}
  - {name: elsevier, habit: authors, max_documents: 3000, taught: false}
  - {name: stackexchange, habit: taggers, max_documents: 3000, taught: false}
num_train_epochs: 1.7
batch_size: 32
per_device_train_batch_size: 32
learning_rate: 6.0e-3
head_learning_rate: 6.0e-3
warmup_ratio: 0.03
augment: 0.2
save_dtype: float16
