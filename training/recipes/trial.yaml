# A short form of the untaught recipe, for comparing designs. It never sees the cooking site.
extends: untaught
corpora:
  - {name: inspec, habit: indexers, max_documents: 600}
  - {name: articles, habit: readers, max_documents: 300, max_windows: 3}
  - {name: semeval2010, habit: paper_readers, max_windows: 4}
  - {name: elsevier, habit: authors, max_documents: 400}
  - {name: stackexchange, habit: taggers, max_documents: 600, skip_ids: cooking}
max_validation_documents: 300
