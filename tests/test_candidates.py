import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import tiny_model, tiny_tokenizer

from hybridmatch import CandidateBuilder
from hybridmatch.english import fold

BUILDER = CandidateBuilder(tiny_tokenizer(), tiny_model().config)


def words(text):
    document = BUILDER.build(text)
    return [text[start:end] for start, end in zip(document.word_starts, document.word_ends, strict=True)]


def candidates(text):
    d = BUILDER.build(text)
    ends = d.word_ends[d.mention_starts + d.mention_lengths - 1]
    return {text[start:end] for start, end in zip(d.word_starts[d.mention_starts], ends, strict=True)}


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
    wrapped, plain = BUILDER.build(f"wild{gap}yeast"), BUILDER.build("wild yeast")
    assert wrapped.phrase_keys.tolist() == plain.phrase_keys.tolist()
    assert wrapped.word_traits.tolist()[0] == plain.word_traits.tolist()[0]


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
    assert candidates("The cost of it in 2024, 10,000 or so, https://example.org/a-b, me@example.org") == {
        "cost",
        "cost of it in 2024",
    }


def test_a_script_without_spaces_is_not_one_word():
    assert words("用Python写") == ["用", "Python", "写"]
    assert len(words("ภาษาไทย")) > 1


@pytest.mark.parametrize(
    "pair",
    "network:Networks study:studies movie:movies cache:caches church:churches virus:viruses class:classes box:boxes "
    "analysis:analyses child:children CD:CDs GPU:GPUs API:APIs house:houses menu:menus tie:ties lens:lenses".split(),
)
def test_case_and_plural_share_a_key(pair):
    assert len(set(map(fold, pair.split(":")))) == 1


@pytest.mark.parametrize(
    "pair", "universe:university general:generation new:news aid:AIDS HTTP:HTTPS organ:organization Mary:Marie".split()
)
def test_different_words_stay_apart(pair):
    assert len(set(map(fold, pair.split(":")))) == 2


def test_hyphens_and_composed_accents_make_no_difference():
    assert len(set(BUILDER.vocabulary(["public-key café", "Public key cafe\u0301s"]).keys)) == 1


@pytest.mark.parametrize("encoder", ["bert", "roberta"])
def test_control_tokens_in_a_text_are_text(encoder):
    tokenizer = tiny_tokenizer(encoder)
    document = CandidateBuilder(tokenizer, tiny_model().config).build("a [SEP] b </s> c [CLS] <s>")
    assert not {tokenizer.sep_token_id, tokenizer.cls_token_id} & set(document.token_ids)


def test_the_builder_survives_pickling():
    assert pickle.loads(pickle.dumps(BUILDER)).build("jazz").token_ids == BUILDER.build("jazz").token_ids


@given(st.lists(st.text(max_size=30) | st.sampled_from([". ", " ", "\n\n", "x" * 99]), max_size=60).map("".join))
def test_windows_fit_and_hold_every_word_whole(text):
    document = BUILDER.build(text)
    windows = np.split(document.token_words, document.window_ends)
    assert all(len(window) <= BUILDER.window_size - 2 for window in windows)
    assert len(windows[-1]) == 0
    assert [word for window in windows for word in np.unique(window) if word >= 0] == list(range(len(words(text))))


def test_a_phrase_may_span_two_windows():
    text = " ".join(["wild yeast jazz"] * 50)
    document = BUILDER.build(text)
    assert len(document.window_ends) > 2
    assert (document.mention_lengths == 5).sum() == 150 - 4
