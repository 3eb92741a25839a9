"""Overlaps, the floor, and the options that steer a list."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import EVERYDAY, phrases, ranked_as, tiny_model

from hybridmatch import Extractor, phrase_key

RESET = "The card reader firmware broke."
SENTENCES = st.lists(st.sampled_from("wild yeast coral reef jazz of and , .".split()), max_size=30).map(" ".join)


def with_floor(floor, log_count=None):
    """A model with this floor. With `log_count`, every mention has that logit."""
    model = tiny_model(**EVERYDAY, score_floor=floor)
    if log_count is not None:
        model.scorer.units.weight.data.zero_()
        model.scorer.units.bias.data[0] = log_count
    return Extractor(model, backend="torch")


@given(SENTENCES, st.sampled_from([{}, {"diversity": 0.5}, {"top_k": None}, {"min_words": 2}]))
def test_each_phrase_has_a_mention_that_no_other_holds_or_cuts(extract, text, options):
    records = extract(text, **options)
    for record in records:
        others = [mention for other in records if other is not record for mention in other["mentions"]]
        assert any(
            all(last <= start or end <= first or (start <= first and last <= end) for first, last in others)
            for start, end in record["mentions"]
        )


def test_of_nested_phrases_the_longer_is_kept_unless_it_is_clearly_worse():
    assert phrases(ranked_as(RESET, ["card reader", "card reader firmware"], gap=0.1)) == ["card reader firmware"]
    assert phrases(ranked_as(RESET, ["card reader", "card reader firmware"], gap=2)) == ["card reader"]


def test_candidates_may_overlap():
    both = ["card reader", "card reader firmware"]
    assert phrases(ranked_as(RESET, both, candidates=both)) == both


def test_exclude_bans_the_pieces_that_occur_only_inside():
    text = "Acme Savings Bank closed. The bank was old."
    assert phrases(ranked_as(text, ["Acme", "Savings Bank", "bank"], exclude=["acme savings bank"])) == ["bank"]


def test_the_floor_ends_a_short_texts_list_unless_an_option_lifts_it():
    extract, text = with_floor(0.9999), "Jazz, yeast, coral, tax, solar, law, reef."
    assert len(extract(text)) == 1
    assert [len(extract(text, **lift)) for lift in ({"top_k": 6}, {"top_k": 5}, {"threshold": 0})] == [6, 5, 5]
    assert len(extract(text, candidates=["jazz", "tax", "law"])) == 3
    assert len(extract(text * 20)) == 5
    assert len(with_floor(None)(text)) == 5


def test_a_text_that_the_model_expects_nothing_of_gets_nothing():
    extract = with_floor(0.3, log_count=-9)
    assert extract("Jazz, yeast.") == []
    assert len(extract("Jazz, yeast.", top_k=5)) == 2
    assert with_floor(0.3, log_count=0)("Jazz, yeast.")


def test_diversity_promotes_nothing_with_a_low_score(extract):
    text = "Wild yeast, coral reef, solar panel, tax law, jazz, old towns, green trees, big things, quiet people."
    assert max(record["score"] for record in extract(text, top_k=None)[2:]) < 0.15
    assert extract(text, top_k=2, diversity=1) == extract(text, top_k=2)


def test_stop_words_ban_every_phrase_that_holds_one():
    text = "Acme routers, an Acme-branded cable, customer service calls, macme, a customer."
    order = ["Acme routers", "Acme-branded cable", "customer service calls", "macme", "customer"]
    assert phrases(ranked_as(text, order, stop_words=["acme", "customer services"])) == ["macme", "customer"]


def test_each_label_that_is_found_gets_one_record(extract):
    labels = {"billing": ["invoice", "refund"], "access": ["log in", "password"], "money": ["refunds"], "other": []}
    text = "Two invoices were refunded. Logging in fails, and billing is slow."
    found = {r["label"]: [text[start:end] for start, end in r["mentions"]] for r in extract(text, candidates=labels)}
    assert found == {"billing": ["invoices", "refunded", "billing"], "access": ["Logging in"]}
    assert {record["label"] for record in extract("A refund.", candidates=labels)} == {"billing", "money"}
    many = {f"label {n}": [f"word{n}"] for n in range(8)}
    text = ", ".join(f"word{n}" for n in range(8))
    assert [len(extract(text, candidates=many, **options)) for options in ({}, {"top_k": 3})] == [8, 3]


def test_a_candidate_is_not_found_in_words_that_only_spell_it(extract):
    assert extract("They are in come what may, as the rest is land.", candidates=["income", "island"]) == []
    assert phrases(extract("Policy making", candidates=["policymaking"])) == ["Policy making"]


def test_a_long_candidate_is_found_and_does_not_run_into_the_next_text(extract):
    long = " ".join(f"word{n}" for n in range(60))
    assert list(map(phrases, extract([f"So {long}.", "wild", "yeast"], candidates=[long, "wild, yeast"]))) == [
        [long],
        [],
        [],
    ]


def test_focus_raises_what_it_names(bundled):
    text = "The hotel has a heated pool, a quiet garden and free parking. Breakfast is fresh bread, eggs and coffee."

    def rank(word, **options):
        return [word in phrase.lower() for phrase in phrases(bundled(text, top_k=None, **options))].index(True)

    assert rank("coffee", focus="food and drink") < rank("coffee")
    assert rank("parking", focus=["parking"]) == 0


def test_a_records_key_is_its_phrases(extract):
    records = extract("Colour-blind drivers and U.S. workers' rights", top_k=None)
    assert [record["key"] for record in records] == [phrase_key(phrase) for phrase in phrases(records)]


def test_explanations_are_the_parts_of_the_logits(extract):
    text = "Wild yeast likes wild yeast, and jazz."
    records = extract(text, explain=True, top_k=None)
    parts = np.array([list(record["explanation"].values()) for record in records])
    assert (parts.std(0) > 1e-4).all()
    # A new model's score is a phrase's share, taken as odds.
    log_odds = np.log([record["score"] / (1 - record["score"]) for record in records])
    assert np.diff(parts.sum(1)) == pytest.approx(np.diff(log_odds), abs=0.01)
