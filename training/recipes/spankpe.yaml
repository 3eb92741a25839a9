# SpanKPE (Sun et al. 2020): a start classifier, and attention to the end.
extends: paper
model: {head: span}
