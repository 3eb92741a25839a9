import configparser
import pickle
import re
import subprocess
import sys
from importlib.metadata import EntryPoint
from pathlib import Path

import lxml.html
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import spacy
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from spacy.tokens import DocBin
from tiny import phrases, tiny_model

from hybridmatch import Extractor, integrations, phrase_key
from hybridmatch.integrations import KeyphraseVectorizer, highlight, keyphrase_features
from hybridmatch.integrations.schema import records_type

SUBJECTS = ["solar panel", "coral reef", "income tax"]
FRAMES = [
    "The {} was in the news again this week.",
    "We wrote a report about the {} last year.",
    "Nobody here understands the {}.",
    "A new study of the {} is out.",
    "She gave a talk on the {} in Lisbon.",
    "Is the {} really so important?",
]
TEXTS = [frame.format(subject) for subject in SUBJECTS for frame in FRAMES]
CLASSES = np.repeat(range(len(SUBJECTS)), len(FRAMES))
LABELS = {"energy": ["solar panel"], "sea": ["coral reef"]}
RECORD_KINDS = [{}, {"explain": True}, {"candidates": LABELS}, {"explain": True, "candidates": LABELS}]


@pytest.fixture(scope="module")
def extractor():
    return Extractor()


def counted(vectorizer, texts):
    names = vectorizer.get_feature_names_out()
    return [
        {names[column]: row[column] for column in row.nonzero()[0]} for row in vectorizer.transform(texts).toarray()
    ]


def test_a_name_imports_only_its_own_library():
    program = """
import sys
sys.modules.update(dict.fromkeys(["bertopic", "spacy", "pyspark", "datasets", "sklearn", "torch", "transformers"]))
from hybridmatch.integrations import highlight
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("name", "library", "extra"),
    [
        ("KeyphraseVectorizer", "sklearn.base", "sklearn"),
        ("KeyphraseRepresentation", "bertopic.representation", "bertopic"),
        ("KeyphraseComponent", "spacy.language", "spacy"),
        ("keyphrase_features", "datasets", "datasets"),
        ("with_keyphrases", "pyspark", "spark"),
        ("highlight", "IPython.display", "notebook"),
    ],
)
def test_a_missing_library_names_its_extra(monkeypatch, name, library, extra):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"hybridmatch.integrations.{extra}", raising=False)
    with pytest.raises(ImportError, match=rf"\.\[{extra}\]"):
        getattr(integrations, name)
    assert extra in setup()["options.extras_require"]


def setup():
    parser = configparser.ConfigParser()
    parser.read(Path(__file__).parents[1] / "setup.cfg")
    return parser


COLUMNS = {
    "pandas": pd.Series,
    "pandas objects": lambda values: pd.Series(values, dtype=object, index=range(len(values), 0, -1)),
    "pandas strings": lambda values: pd.Series(values, dtype="string"),
    "pandas categories": lambda values: pd.Series(values, dtype="category"),
    "pandas on Arrow": lambda values: pd.Series(values, dtype=pd.ArrowDtype(pa.string())),
    "NumPy": lambda values: pd.Series(values).to_numpy(),
    "Polars": pl.Series,
    "Polars categories": lambda values: pl.Series(values, dtype=pl.Categorical),
    "Arrow": pa.array,
    "Arrow chunks": lambda values: pa.chunked_array([values[:1], values[1:]], pa.large_string()),
    "Arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
    "datasets": lambda values: Dataset.from_dict({"text": values})["text"],
}


@pytest.mark.parametrize("make", COLUMNS.values(), ids=COLUMNS)
def test_columns_go_straight_in(extractor, extract, make):
    for run in (extractor, extract):
        first, last = run([TEXTS[0], TEXTS[-1]], top_k=2)
        assert first
        assert run(make([TEXTS[0], None, TEXTS[-1]]), top_k=2) == [first, [], last]
        assert run(make([None, None])) == [[], []]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_whole_table_is_refused(extractor, make):
    with pytest.raises(TypeError, match="one column"):
        extractor(make({"text": TEXTS}))


@pytest.mark.parametrize("options", RECORD_KINDS)
def test_the_schema_holds_records_unchanged(extractor, options):
    results = extractor([TEXTS[0], ""], **options)
    assert results[0]
    column = pa.array(results, records_type(explain="explain" in options, labels="candidates" in options))
    assert column.to_pylist() == pl.Series(column).to_list() == results


@pytest.mark.parametrize(("options", "processes"), [*((kind, None) for kind in RECORD_KINDS), (RECORD_KINDS[-1], 2)])
def test_a_dataset_may_start_with_empty_texts(extractor, options, processes):
    texts = ["", None, "", "", "", " ", *TEXTS[4:8]]
    dataset = Dataset.from_dict({"text": texts, "id": range(len(texts))})
    mapped = dataset.map(
        lambda rows: {"keyphrases": extractor(rows["text"], **options)},
        batched=True,
        batch_size=2,
        num_proc=processes,
        features=keyphrase_features(dataset.features, explain="explain" in options, labels="candidates" in options),
    )
    assert mapped.column_names == ["text", "id", "keyphrases"]
    assert mapped[-1]["keyphrases"]
    assert mapped["keyphrases"][:] == [extractor(text or "", **options) for text in texts]


@pytest.fixture(scope="module")
def vectorizer():
    return KeyphraseVectorizer().fit(TEXTS)


def test_the_features_are_the_keyphrases(extractor, vectorizer):
    keys = {record["key"] for records in extractor(TEXTS) for record in records}
    assert sorted(map(phrase_key, vectorizer.get_feature_names_out())) == sorted(keys)
    assert set(SUBJECTS) <= vectorizer.vocabulary_.keys()
    assert (KeyphraseVectorizer().fit_transform(TEXTS) != vectorizer.transform(TEXTS)).nnz == 0


def test_every_variant_is_counted_without_the_model(vectorizer):
    restored = pickle.loads(pickle.dumps(vectorizer))
    texts = ["Solar-panels, a SOLAR PANEL and coral reefs.", None, "It is solar. Panel", "Income tax (IT). IT is due."]
    expected = [{"solar panel": 2, "coral reef": 1}, {}, {}, {"income tax": 3}]
    found = counted(restored, pd.Series(texts))
    assert [{name: row[name] for name in SUBJECTS if name in row} for row in found] == expected
    assert restored.finder_.extractor.reader._runner is None


@given(st.lists(st.lists(st.sampled_from([*SUBJECTS, "Coral Reefs", "solar", "the", ".", "\n\n", "😀"])), max_size=4))
def test_the_counts_are_the_mentions_of_candidates(extractor, vectorizer, word_lists):
    texts = list(map(" ".join, word_lists))
    results = extractor(texts, candidates=vectorizer.get_feature_names_out(), top_k=None)
    expected = [{record["key"]: len(record["mentions"]) for record in records} for records in results]
    assert [{phrase_key(name): row[name] for name in row} for row in counted(vectorizer, texts)] == expected


def test_each_text_is_counted_in_its_own_language():
    english, german = (
        "We ate a pizza with all of the children.",
        "Wir haben mit dem Kind eine Pizza in der Stadt gegessen.",
    )
    vectorizer = KeyphraseVectorizer(tiny_model(multilingual=True), backend="torch", candidates=["Kind", "pizza"])
    assert list(vectorizer.fit([german, english]).get_feature_names_out()) == ["Kind", "pizza"]
    texts = [english, "Die Kinder sind heute nicht in der Schule, weil es Pizza gibt.", "It is a kinder way of life."]
    assert counted(vectorizer, texts) == [{"pizza": 1}, {"Kind": 1, "pizza": 1}, {}]


def test_the_vocabulary_can_be_limited():
    vectorizer = KeyphraseVectorizer(min_df=len(FRAMES), binary=True, min_words=2, exclude=["coral reef"]).fit(TEXTS)
    assert list(vectorizer.get_feature_names_out()) == ["income tax", "solar panel"]
    assert counted(vectorizer, ["income tax, income tax"]) == [{"income tax": 1}]


def test_a_long_text_gives_more_features_unless_top_k_is_named():
    text = (Path(__file__).parents[1] / "docs/example.txt").read_text() + " ".join(TEXTS * 3)
    assert len(KeyphraseVectorizer().fit([text]).vocabulary_) > 10
    assert len(KeyphraseVectorizer(top_k=4).fit([text]).vocabulary_) == 4


def test_a_text_may_be_longer_than_the_extractor_allows(monkeypatch):
    monkeypatch.setattr("hybridmatch.text_inputs.MAX_CHARACTERS", 250_000)
    text = TEXTS[0] + " " * 300_000 + TEXTS[-1]
    assert {"solar panel", "income tax"} <= KeyphraseVectorizer().fit([text]).vocabulary_.keys()


def test_options_are_cloned_and_searched(checkpoint):
    vectorizer = KeyphraseVectorizer(checkpoint, stop_words=["news"], top_k=50)
    copy = clone(vectorizer).set_params(max_words=2, min_df=2)
    assert copy.get_params() == vectorizer.get_params() | {"max_words": 2, "min_df": 2}
    assert "max_words=2" in repr(copy)

    steps = make_pipeline(make_column_transformer((vectorizer, "text")), LogisticRegression())
    search = GridSearchCV(
        steps, {"columntransformer__keyphrasevectorizer__min_words": [4, 1]}, cv=2, error_score="raise"
    )
    search.fit(pd.DataFrame({"text": TEXTS}), CLASSES)
    assert search.best_score_ == 1 > search.cv_results_["mean_test_score"][0]
    assert "keyphrasevectorizer__coral" in search.best_estimator_[0].get_feature_names_out()


def test_the_vectorizer_names_what_is_wrong():
    with pytest.raises(NotFittedError):
        KeyphraseVectorizer().transform(TEXTS)
    with pytest.raises(ValueError, match="not one string"):
        KeyphraseVectorizer().fit(TEXTS[0])
    with pytest.raises(ValueError, match="no keyphrase"):
        KeyphraseVectorizer().fit(["", "..."])
    with pytest.raises(TypeError, match="Did you mean 'top_k'"):
        KeyphraseVectorizer(topk=3).fit(TEXTS)


@pytest.fixture(scope="module")
def fit_topics():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "umap", None)  # BERTopic does without it, and importing it compiles for long
        from bertopic import BERTopic
    from bertopic.backend import BaseEmbedder

    def fit(texts, **parts):
        embeddings = np.eye(4)[CLASSES] + np.random.default_rng(0).normal(0, 0.01, (len(CLASSES), 4))
        clusters = KMeans(len(SUBJECTS), random_state=0)
        model = BERTopic(embedding_model=BaseEmbedder(), umap_model=PCA(2), hdbscan_model=clusters, **parts)
        return model.fit(texts, embeddings)

    return fit


def first_words(topic_model):
    return [topic_model.get_topic(topic)[0][0] for topic in topic_model.topics_[:: len(FRAMES)]]


def test_the_vectorizer_works_in_bertopic(fit_topics, tmp_path):
    topic_model = fit_topics(TEXTS, vectorizer_model=KeyphraseVectorizer())
    assert first_words(topic_model) == SUBJECTS
    topic_model.save(tmp_path / "topics")
    distribution, _ = type(topic_model).load(tmp_path / "topics").approximate_distribution("We dived at coral reefs.")
    assert distribution.argmax() == topic_model.topics_[len(FRAMES)]


def test_the_representation_names_topics_by_what_sets_them_apart(fit_topics):
    texts = [f"{text} Acme Corporation thanks you. Write to Acme Corporation." for text in TEXTS]
    topic_model = fit_topics(texts, representation_model=integrations.KeyphraseRepresentation(top_k=3), top_n_words=20)
    assert first_words(topic_model) == SUBJECTS
    assert {len(words) for words in topic_model.get_topics().values()} == {20}
    by_class = topic_model.topics_per_class(texts, classes=[index % 2 for index in range(len(texts))])
    assert {words.split(", ")[0] for words in by_class["Words"]} == set(SUBJECTS)


@pytest.fixture(scope="module")
def nlp():
    # As spaCy loads it, also where the installed package's metadata is older than this checkout.
    name, target = map(str.strip, setup()["options.entry_points"]["spacy_factories"].split("="))
    EntryPoint(name, target, "spacy_factories").load()
    nlp = spacy.blank("en")
    nlp.add_pipe(name, config={"options": {"top_k": 2}})
    return nlp


def test_spacy_gets_a_span_for_each_mention(extractor, nlp):
    text = "😀 Solar panels are cheap. A solar panel lasts for decades in Lisbon."
    doc, records = nlp(text), extractor(text, top_k=2)
    spans = doc.spans["keyphrases"]
    assert doc._.keyphrases == records
    assert {"Solar panels", "solar panel"} <= {span.text for span in spans}
    assert [
        (span.start_char, span.end_char, span.id_, score)
        for span, score in zip(spans, spans.attrs["scores"], strict=True)
    ] == [(*mention, record["key"], record["score"]) for record in records for mention in record["mentions"]]
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    assert [span.text for span in stored.spans["keyphrases"]] == [span.text for span in spans]


def test_spacy_saves_and_streams(extractor, nlp, tmp_path):
    nlp.to_disk(tmp_path)
    texts = ["", *TEXTS[:4]]
    in_processes = list(nlp.pipe(texts, batch_size=2, n_process=2))
    assert [doc.spans["keyphrases"][0].text for doc in in_processes[1:]] == [
        phrases(records)[0] for records in extractor(texts[1:], top_k=2)
    ]
    for restored in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert [doc._.keyphrases for doc in restored.pipe(texts, batch_size=2)] == extractor(texts, top_k=2)


def test_spacy_spans_carry_labels_and_cover_whole_tokens(nlp):
    labelling = spacy.blank("en")
    labelling.add_pipe("hybridmatch", config={"options": {"candidates": LABELS}, "spans_key": "sc"})
    doc = labelling(spacy.tokens.Doc(labelling.vocab, words=["A", "(coral", "reef)", "died"]))
    assert [(span.text, span.label_) for span in doc.spans["sc"]] == [("(coral reef)", "sea")]


@pytest.mark.parametrize("label", ["#1", "type: bug", "[x]"])
def test_spacy_does_not_lose_a_label_in_silence(nlp, tmp_path, label):
    labelling = spacy.blank("en")
    labelling.add_pipe("hybridmatch", config={"options": {"candidates": {"Node.js": [], label: ["crash"]}}})
    with pytest.raises(ValueError, match=re.escape(repr(label))):
        labelling.to_disk(tmp_path)


def test_a_notebook_shows_the_mentions_and_text_stays_text():
    text = '😀 <script>alert("solar panel")</script> &amp; {0} <b>Solar panels</b>\ncost $5 or $10.'
    formats, _ = DisplayFormatter().format(highlight(text, candidates={'"><i>': ["solar panel"]}))
    page = lxml.html.fromstring(formats["text/html"])
    body, legend = page
    assert body.text_content() == text
    assert [mark.text for mark in body] == ["solar panel", "Solar panels"]
    assert legend.text_content().startswith('"><i> ')
    assert {element.tag for element in page.iter()} == {"div", "p", "mark", "bdi"}


def test_a_notebook_shows_records_that_are_at_hand(extractor):
    assert highlight(TEXTS[0], extractor(TEXTS[0], top_k=1)).data == highlight(TEXTS[0], top_k=1).data
    with pytest.raises(TypeError, match="either"):
        highlight(TEXTS[0], [], top_k=1)
    with pytest.raises(TypeError, match="one string"):
        highlight(TEXTS)
