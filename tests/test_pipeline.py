from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import datasets
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import phrases, ranked_as
from transformers import pipeline

TEXT = "Wild yeast makes bread rise. Bakers feed wild yeasts with flour, and WILD YEAST thrives in warm kitchens."
OTHER = "Solar panels turn light into power."
FRAGMENTS = st.text(st.characters(), max_size=12) | st.sampled_from(
    [" ", " ", ". ", "\n\n", "\r\n", "jazz", "wild yeast", "İß", "e\u0301", "👩‍🔬", "\ud83d", "中文", "'s", "U.S."]
)
TEXTS = st.lists(FRAGMENTS, max_size=40).map("".join)


@given(TEXTS)
def test_offsets_and_order_hold_for_any_text(extract, text):
    records = extract(text, top_k=20)
    for record in records:
        assert text[record["start"] : record["end"]] == record["keyphrase"] == record["keyphrase"].strip()
        assert [record["start"], record["end"]] in record["mentions"]
        assert record["mentions"] == sorted(record["mentions"])
        assert 0 <= record["score"] <= 1
    assert [r["score"] for r in records] == sorted((r["score"] for r in records), reverse=True)
    assert len(set(phrases(records))) == len(records)


@given(st.lists(TEXTS, max_size=5), st.integers(1, 4))
def test_a_text_gets_the_same_alone_and_in_a_batch(extract, texts, batch_size):
    for text, together in zip(texts, extract(texts, batch_size=batch_size), strict=True):
        assert together == [record | {"score": pytest.approx(record["score"], abs=2e-4)} for record in extract(text)]


def test_takes_any_iterable(extract):
    texts = [TEXT, "", OTHER]
    expected = extract(texts)
    assert [len(records) for records in expected] == [5, 0, len(extract(OTHER))]
    for given_as in (tuple(texts), datasets.Dataset.from_dict({"text": texts})["text"], np.array(texts)):
        assert extract(given_as) == expected
    assert list(extract(text for text in texts)) == expected
    assert extract([]) == []


def test_an_iterator_is_read_lazily(extract):
    assert len(list(islice(extract(f"jazz {n}" for n in count()), 3))) == 3


@pytest.mark.parametrize(
    "text", ["", " \n", "?!... --- ,,,", "x" * 1_000_000, "." * 100_000, " " * 100_000 + "!"], ids=len
)
def test_a_text_without_phrases_gives_nothing(extract, text):
    assert extract(text) == []


def test_a_non_string_is_named_by_position(extract):
    with pytest.raises(TypeError, match="position 1 is float"):
        extract([TEXT, 1.5])
    stream = extract(iter([TEXT, 3]))
    assert next(stream) == extract(TEXT)
    with pytest.raises(TypeError, match="position 1 is int"):
        next(stream)
    for whole in (None, b"bytes", {"text": TEXT}, datasets.Dataset.from_dict({"text": [TEXT]})):
        with pytest.raises(TypeError, match="Expected a string"):
            extract(whole)


def test_a_text_past_the_limit_is_refused(extract):
    with pytest.raises(ValueError, match="limit is 10,000,000"):
        extract("a " * 5_000_001)


def test_variants_are_one_phrase_shown_as_written(extract):
    (record,) = ranked_as(TEXT, ["wild yeast"])
    assert [TEXT[start:end] for start, end in record["mentions"]] == ["Wild yeast", "wild yeasts", "WILD YEAST"]
    assert record["keyphrase"] == "wild yeasts"


@pytest.mark.parametrize(
    ("text", "order", "shown"),
    [
        ("the wild yeast starter", ["wild yeast starter", "yeast starter"], 1),
        ("the wild yeast starter", ["wild yeast", "yeast starter"], 1),
        ("the wild yeast, or any yeast", ["wild yeast", "yeast"], 2),
        ("so Marie Curie won, and Curie left", ["Marie Curie", "Curie"], 1),
        ("policy making, or policymaking", ["policy making", "policymaking"], 1),
        ("multi-agent systems, or a multiagent system", ["multi-agent systems", "multiagent system"], 1),
        ("on the New Madrid Fault", ["New Madrid Fault", "Madrid Fault"], 1),
    ],
)
def test_what_repeats_a_better_phrase_is_dropped(extract, text, order, shown):
    assert phrases(ranked_as(text, order)) == order[:shown]


def test_filters_apply_before_top_k(extract):
    assert [len(p.split()) for p in phrases(extract(TEXT, min_words=2, max_words=2, top_k=3))] == [2, 2, 2]
    banned = phrases(extract(TEXT, max_words=1))
    others = phrases(extract(TEXT, max_words=1, exclude=[phrase.upper() for phrase in banned]))
    assert len(others) == 5
    assert not set(others) & set(banned)
    records = extract(TEXT, top_k=None)
    assert extract(TEXT, top_k=None, threshold=records[2]["score"]) == [
        record for record in records if record["score"] >= records[2]["score"]
    ]


def test_candidates_are_found_whatever_their_form(extract):
    wanted = ["The Who", "1984", "Who", "one two three four five six seven", "Washington, D.C.", "input/output"]
    found = extract("We saw " + " and ".join(wanted), candidates=[*wanted, "absent"], top_k=None)
    assert sorted(phrases(found)) == sorted(wanted)
    assert extract(TEXT, candidates=[]) == []


def test_explanations_account_for_the_ranking(extract):
    totals = [sum(record["explanation"].values()) for record in extract(TEXT, explain=True)]
    assert totals == sorted(totals, reverse=True)
    assert set(extract(TEXT, explain=True)[0]["explanation"]) == {"content", "im", "rm", "im_x_rm"}


@pytest.mark.parametrize(
    "options",
    [{"top_k": 0}, {"top_k": "5"}, {"top_k": True}, {"threshold": 2}, {"diversity": float("nan")}, {"style": "loud"},
     {"min_words": 3, "max_words": 2}, {"candidates": "one"}, {"exclude": [1]}, {"explain": "yes"}, {"top_n": 5},
     {"batch_size": 0}],
    ids=str,
)  # fmt: skip
def test_a_wrong_option_is_named(extract, options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        extract(TEXT, **options)


def test_a_call_overrides_the_pipelines_options(checkpoint):
    extract = pipeline("keyphrase-extraction", model=checkpoint, top_k=2)
    assert [len(extract(TEXT)), len(extract(TEXT, top_k=3)), len(extract(TEXT))] == [2, 3, 2]


def test_threads_share_one_pipeline(extract):
    jobs = [(f"{TEXT} word{n}", 1 + n % 4) for n in range(40)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda job: extract(job[0], top_k=job[1]), jobs)) == [extract(t, top_k=k) for t, k in jobs]


def test_candidates_match_only_themselves(extract):
    (record,) = extract("The US told us it is wild, yeast or not.", candidates=["US", "wild yeast"])
    assert record["mentions"] == [[4, 6]]


@pytest.mark.parametrize(("options", "shown"), [({"min_words": 2}, "public key"), ({"max_words": 1}, "public-key")])
def test_a_phrase_is_shown_in_the_length_asked_for(extract, options, shown):
    assert phrases(extract("A public key, or a public-key.", candidates=["public key"], **options)) == [shown]
