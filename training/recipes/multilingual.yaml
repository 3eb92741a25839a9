# checkpoints/multilingual. docs/languages.md says where each corpus comes from.
model_name_or_path: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
encoder:
  num_hidden_layers: 6
  hidden_dropout_prob: 0.0
  attention_probs_dropout_prob: 0.0
model:
  habits: [everyday, authors, publishers]
  styles:
    balanced: [3, 2, 1]
    phrases: [1, 0, 0]
    keywords: [0, 1, 1]
  habit_temperature: 1.5
  multilingual: true
  compressed_embeddings: true
  everyday_candidates: true
  max_phrase_words: 6
  max_name_words: 8
  use_marks: true
  counts_keyphrases: true
corpora:
  - {name: world, habit: everyday, repeat: 3}
  - {name: world_everyday, habit: everyday, repeat: 3, keeps_empty: true}
  - {name: world_more, habit: everyday, repeat: 3, keeps_empty: true}
  - {name: world_openings, habit: everyday, repeat: 2}
  - {name: everyday, habit: everyday, keeps_empty: true}
  - {name: everyday_more, habit: everyday, keeps_empty: true}
  - {name: messages, habit: everyday, max_documents: 500, keeps_empty: true}
  - {name: articles, habit: everyday, max_windows: 1}
  - {name: theses_fr, habit: authors, max_documents: 1300, max_windows: 2}
  - {name: csl_zh, habit: authors, repeat: 2}
  - {name: news_ru, habit: publishers, max_documents: 500, max_windows: 2}
num_train_epochs: 1
batch_size: 16
learning_rate: 2.0e-4
head_learning_rate: 2.5e-3
warmup_ratio: 0.05
augment: 0.3
freeze_embeddings: true
max_validation_documents: 100
save_dtype: float16
