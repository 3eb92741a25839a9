# A short form of the distilled recipe that leaves out one subject of each kind: GUM's wiki pages and other texts, the
# papers on economics (ACM class J), and the cooking site. It has no teacher, because the teacher has read GUM.
extends: distilled
teacher: null
corpora:
  - {name: inspec, habit: indexers}
  - {name: articles, habit: readers, skip_ids: gum-}
  - {name: semeval2010, habit: paper_readers, skip_ids: J-}
  - {name: elsevier, habit: authors, max_documents: 600}
  - {name: stackexchange, habit: taggers, max_documents: 3000, skip_ids: cooking}
  - {name: stackexchange, habit: readers, max_documents: 1000, skip_ids: cooking, statements_only: true}
max_validation_documents: 30
