"""TF-IDF and TextRank, the paper's unsupervised baselines."""

import re
from collections.abc import Mapping
from itertools import groupby, pairwise

import networkx
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from ..text_english import is_function_word
from .keyphrase_f1.keyphrase_f1 import stem_word

TOKEN = re.compile(r"\w[\w-]*|\n\s*\n|[^\w\s]")
MAX_WORDS = 4

Phrase = tuple[str, ...]


def tfidf(texts: list[str], top_k: int) -> list[list[str]]:
    """Rank each text's candidates by the sum of their stems' TF-IDF. The texts themselves are the collection."""
    runs = [_content_runs(text) for text in texts]
    if not any(runs):
        return [[] for _ in texts]
    vectorizer = TfidfVectorizer(analyzer=_stems, sublinear_tf=True)
    rows = vectorizer.fit_transform(runs)
    stems = vectorizer.get_feature_names_out()
    weights = (dict(zip(stems[row.indices], row.data, strict=True)) for row in rows)
    return [_best(phrases, weight, top_k) for phrases, weight in zip(runs, weights, strict=True)]


def textrank(texts: list[str], top_k: int) -> list[list[str]]:
    """Rank candidates by the sum of their stems' PageRank, in a graph that links neighbouring content words."""
    ranked = []
    for runs in map(_content_runs, texts):
        graph = networkx.Graph()
        graph.add_nodes_from(_stems(runs))
        graph.add_edges_from(pairwise(_stems(runs)))
        ranked.append(_best(runs, networkx.pagerank(graph), top_k))
    return ranked


def _content_runs(text: str) -> list[Phrase]:
    """The runs of words between stop words and punctuation. They stand in for noun phrases, with no tagger."""
    tokens = TOKEN.findall(text.lower())
    return [tuple(run) for is_content, run in groupby(tokens, _is_content) if is_content]


def _is_content(token: str) -> bool:
    is_word = len(token) > 1 and any(map(str.isalpha, token))
    return is_word and token not in ENGLISH_STOP_WORDS and not is_function_word(token)


def _stems(runs: list[Phrase]) -> list[str]:
    return [stem_word(word) for run in runs for word in run]


def _best(runs: list[Phrase], weights: Mapping[str, float], top_k: int) -> list[str]:
    by_stems = {tuple(_stems([run])): run for run in runs if len(run) <= MAX_WORDS}
    ranked = sorted(by_stems, key=lambda stems: -sum(weights[stem] for stem in stems))
    return [" ".join(by_stems[stems]) for stems in ranked[:top_k]]
