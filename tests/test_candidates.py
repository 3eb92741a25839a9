import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import EVERYDAY, candidates, tiny_builder, tiny_model, words

from hybridmatch import CandidateBuilder, phrase_key

BUILDER = tiny_builder(**EVERYDAY)


@pytest.mark.parametrize(
    "word",
    "Node.js COVID-19 C# C++ U.S. O'Brien O’Brien .NET ASP.NET TCP/IP AT&T 3.5 U.S.-led cafe\u0301 हिन्दी".split(),
)
def test_stays_whole(word):
    assert words(f"like {word} here") == ["like", word, "here"]


@pytest.mark.parametrize("gap", [". ", ".", ", ", "! ", "; ", ": ", "\n\n", "\r\n\r\n", "\n \t\n", " (", " - ", "。"])
def test_no_phrase_crosses(gap):
    assert candidates(f"red fox{gap}Blue jay") == {"red", "fox", "red fox", "Blue", "jay", "Blue jay"}


@pytest.mark.parametrize("gap", ["\n", "\r\n", " \n ", "\xa0"])
def test_a_wrapped_line_is_a_space(gap):
    wrapped, plain = (BUILDER.build([f"Our old bakery keeps its wild{g}yeast in a jar."]) for g in (gap, " "))
    assert wrapped.phrase_keys.tolist() == plain.phrase_keys.tolist()
    assert (wrapped.words.traits % 2**12).tolist() == (plain.words.traits % 2**12).tolist()


@pytest.mark.parametrize(
    "phrase",
    ["John F. Kennedy", "St. Louis", "E. coli", "U.S. Senate", "Alzheimer's disease", "workers' rights", "vitamin A",
     "Bank of England", "Theresa May", "WHO"],
)  # fmt: skip
def test_is_a_candidate(phrase):
    assert phrase in candidates(f"They spoke of {phrase} again.")


@pytest.mark.parametrize("text", ["Take vitamin C. Doctors agree", "Made in the U.S. The doctors agree"])
def test_a_sentence_can_end_like_an_abbreviation(text):
    assert not [phrase for phrase in candidates(text) if ". " in phrase]


def test_leaves_out_dangling_words_numbers_and_links():
    assert candidates(
        "The cost of it in 2024, 10,000 or so, https://example.org/a-b, first.last@example.community",
        builder=tiny_builder(),
    ) == {
        "cost",
        "cost of it in 2024",
    }


def test_a_script_without_spaces_is_not_one_word():
    assert words("用Python写") == ["用", "Python", "写"]


@pytest.mark.parametrize(
    "pair",
    "network:Networks study:studies movie:movies cache:caches church:churches virus:viruses class:classes box:boxes "
    "analysis:analyses child:children CD:CDs GPU:GPUs API:APIs house:houses menu:menus tie:ties lens:lenses".split(),
)
def test_case_and_plural_share_a_key(pair):
    assert len(set(map(phrase_key, pair.split(":")))) == 1


@pytest.mark.parametrize(
    "pair", "universe:university general:generation new:news aid:AIDS HTTP:HTTPS organ:organization Mary:Marie".split()
)
def test_different_words_stay_apart(pair):
    assert len(set(map(phrase_key, pair.split(":")))) == 2


def test_hyphens_and_composed_accents_make_no_difference():
    assert phrase_key("public-key café") == phrase_key("Public key cafe\u0301s")


@pytest.mark.parametrize("encoder", ["bert", "roberta"])
def test_control_tokens_in_a_text_are_text(encoder):
    model = tiny_model(encoder)
    batch = CandidateBuilder.for_model(model).build(["a [SEP] b </s> c [CLS] <s>"])
    assert not {model.tokenizer.sep_token_id, model.tokenizer.cls_token_id} & set(batch.words.token_ids[1:-1])


def test_the_builder_survives_pickling():
    copied, original = (b.build(["jazz"]).words.token_ids for b in (pickle.loads(pickle.dumps(BUILDER)), BUILDER))
    assert copied.tolist() == original.tolist()


@given(st.lists(st.text(max_size=30) | st.sampled_from([". ", " ", "\n\n", "x" * 99]), max_size=60).map("".join))
def test_windows_fit_and_hold_every_word_whole(text):
    found = BUILDER.build([text, "", text]).words
    edges, windows = (np.split(tokens, found.window_bounds[1:-1]) for tokens in (found.token_ids, found.token_words))
    assert all(len(window) <= BUILDER.splitter.window_size for window in windows)
    assert {(window[0], window[-1]) for window in edges} == {
        (BUILDER.splitter.tokenizer.cls_id, BUILDER.splitter.tokenizer.sep_id)
    }
    assert [word for window in windows for word in np.unique(window) if word >= 0] == list(range(2 * len(words(text))))


def test_a_phrase_may_span_two_windows():
    batch = BUILDER.build([" ".join(["wild yeast jazz"] * 50)])
    assert len(batch.words.window_bounds) > 3
    assert (batch.mentions.lengths == 5).sum() == 150 - 4
