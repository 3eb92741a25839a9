# The model that the `everyday` recipe goes on from. It learns from the labels, and from the model in ./teacher.
extends: untaught
teacher: ./teacher
model:
  styles:
    balanced: [2, 2, 1, 2, 1]
    phrases: [1, 1, 0, 0, 0]
    keywords: [0, 0, 1, 1, 1]
  habit_temperature: 2.0
# The teacher is slow, so it reads only part of the larger corpora.
corpora:
  - {name: inspec, habit: indexers, repeat: 4}
  - {name: articles, habit: readers, repeat: 4}
  - {name: semeval2010, habit: paper_readers, repeat: 2, taught: false}
  - {name: semeval2010, habit: paper_readers, max_windows: 8, repeat: 2}
  - {name: elsevier, habit: authors, taught: false}
  - {name: elsevier, habit: authors, max_documents: 4000, repeat: 2}
  - {name: krapivin, habit: authors, repeat: 2}
  - {name: stackexchange, habit: taggers, max_documents: 7000, taught: false}
  - {name: stackexchange, habit: taggers, max_documents: 2000}
  - {name: stackexchange, habit: readers, max_documents: 5000, statements_only: true}
