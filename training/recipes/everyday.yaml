# The bundled checkpoint. It goes on from the `distilled` recipe's model, in ./distilled, and adds a habit for everyday
# text, which ./everyday_teacher helps to teach. The starting model is the teacher of the other habits, so that they last.
model_name_or_path: ./distilled
teacher: ./distilled
teacher_weight: 0.5
model:
  habits: [indexers, readers, authors, paper_readers, taggers, everyday]
  styles:
    balanced: [2, 2, 1, 2, 0, 2]
    phrases: [1, 1, 0, 0, 0, 1]
    keywords: [0, 0, 1, 1, 1, 0]
  everyday_candidates: true
  max_name_words: 8
  use_marks: true
  counts_keyphrases: true
corpora:
  - {name: everyday, habit: everyday, repeat: 3, keeps_empty: true, taught: false}
  - {name: everyday_more, habit: everyday, repeat: 3, keeps_empty: true, taught: false}
  - {name: sentences, habit: everyday, repeat: 2, keeps_empty: true, taught: false}
  - {name: messages, habit: everyday, repeat: 3, keeps_empty: true, taught: false}
  - {name: pages, habit: everyday, repeat: 2, taught: false}
  - {name: passages, habit: everyday, labelled: false, max_documents: 8000, teacher: ./everyday_teacher, teacher_weight: 1}
  - {name: news, habit: readers, labelled: false, max_documents: 700}
  - {name: articles, habit: readers}
  - {name: inspec, habit: indexers}
  - {name: inspec, habit: indexers, taught: false}
  - {name: semeval2010, habit: paper_readers, max_documents: 45, taught: false}
  - {name: semeval2010, habit: paper_readers, max_windows: 8}
  - {name: theses, habit: authors, max_documents: 1800, taught: false}
  - {name: elsevier, habit: authors, max_documents: 600, taught: false}
  - {name: krapivin, habit: authors, max_documents: 600}
  - {name: stackexchange, habit: taggers, max_documents: 600, taught: false}
num_train_epochs: 1
batch_size: 24
per_device_train_batch_size: 24
learning_rate: 2.0e-4
head_learning_rate: 2.0e-3
warmup_ratio: 0.04
augment: 0.3
freeze_embeddings: true
max_validation_documents: 160
save_dtype: float16
