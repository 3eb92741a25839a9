# A short form of the default recipe, for comparing designs. It never sees the cooking site.
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
encoder:
  num_hidden_layers: 3
  hidden_dropout_prob: 0.0
  attention_probs_dropout_prob: 0.0
model:
  habits: [indexers, readers, authors, paper_readers, taggers]
  styles:
    balanced: [1, 1, 1, 1, 1]
    phrases: [1, 1, 0, 0, 0]
    keywords: [0, 0, 1, 1, 1]
corpora:
  - {name: inspec, habit: indexers}
  - {name: articles, habit: readers}
  - {name: semeval2010, habit: paper_readers, max_windows: 6}
  - {name: elsevier, habit: authors, max_documents: 700}
  - {name: stackexchange, habit: taggers, max_documents: 900, skip_ids: cooking}
num_train_epochs: 1
augment: 0.3
freeze_embeddings: true
checkpointing_steps: 1000
