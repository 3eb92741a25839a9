# A three-layer model from the labels alone; `distilled` builds on it. docs/model.md says where each corpus comes from.
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
encoder:
  num_hidden_layers: 3
  hidden_dropout_prob: 0.0
  attention_probs_dropout_prob: 0.0
model:
  habits: [indexers, readers, authors, paper_readers, taggers]
  styles:
    balanced: [2, 2, 1, 1, 0.3]  # one-word tags only for what is clearly a forum question
    phrases: [1, 1, 0, 0, 0]
    keywords: [0, 0, 1, 1, 1]
corpora:
  - {name: inspec, habit: indexers, repeat: 3}
  - {name: articles, habit: readers, repeat: 3}
  - {name: semeval2010, habit: paper_readers}
  - {name: semeval2010, habit: paper_readers, max_windows: 8, repeat: 2}
  - {name: elsevier, habit: authors}
  - {name: krapivin, habit: authors}
  - {name: stackexchange, habit: taggers, max_documents: 8000}
num_train_epochs: 1
learning_rate: 2.0e-4
head_learning_rate: 3.0e-3
warmup_ratio: 0.05
augment: 0.3
freeze_embeddings: true
save_dtype: float16
