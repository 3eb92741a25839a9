"""What is shared text, and what is many people saying the same."""

import textwrap

import pytest
from collections_of_texts import about, counted, finder, prose
from hypothesis import given
from hypothesis import strategies as st

from hybridmatch.themes import find_themes, repeats

NAMES = ["Ann Lee", "Bob", "Carla de Souza", "Dev Patel", "Eve Marie Wong", "Farid", "Gus Berg"]
DISCLAIMER = "This message from Acme is confidential and is meant only for the person to whom it was addressed."
# Each holds "Acme".
FOOTERS = [
    DISCLAIMER,
    DISCLAIMER.upper().replace("ACME", "Acme"),
    "This message from {name} at Acme is confidential and is meant for {other} alone, under case {number}.",
    "Best regards,\n{name}\nSenior Account Manager\nAcme Corporation\n+1 555 {number}",
    "Best regards, {name}, Senior Account Manager, Acme Corporation, +1 555 {number}",
    "Regards, {name}, Support Engineer, Acme Corporation.",
    "{name} | Customer Care | Acme | www.example.org/{number}",
    "Sent from my Acme",
    "Thanks for choosing Acme. We value your custom. Have a nice day.",
    "On 3 May, {name} wrote:\n> Thank you for writing to Acme.\n> We will answer ticket {number} soon.",
    "Diese Nachricht von Acme ist vertraulich und nur für den genannten Empfänger {name} bestimmt.",
    "本邮件由Acme发送，内容保密，仅供指定收件人使用，如果您不是收件人请立即删除。",
]


def filled(template, i):
    return template.format(name=NAMES[i % 7], other=NAMES[i % 5], number=1000 + 37 * i)


@pytest.mark.parametrize("joint", ["\n\n", "\n", " ", "one line"])
@pytest.mark.parametrize("footer", FOOTERS)
def test_a_footer_is_no_theme_and_hides_none(footer, joint):
    bodies = about("battery", 30) + about("Acme", 4) + about("nothing", 26)
    texts = [f"{body}{joint}{filled(footer, i)}" for i, body in enumerate(bodies)]
    if joint == "one line":
        texts = [" ".join(text.replace(joint, " ").split()) for text in texts]
    assert counted(texts, "battery", "Acme") == {"battery": 30, "Acme": 4}
    assert counted(texts, *NAMES) == {}


@pytest.mark.parametrize(
    "footer", [DISCLAIMER, FOOTERS[4], "Sent from my Acme", "Please think of the Acme trees before printing."]
)
def test_a_footer_that_runs_on_from_the_last_word(footer):
    texts = [f"{prose(i)} {'battery' if i % 3 else 'screen'} {filled(footer, i)}" for i in range(45)]
    texts += [f"{prose(-i)} {filled(footer, i)}" for i in range(1, 40)]
    assert counted(texts, "battery", "screen", "Acme") == {"battery": 30, "screen": 15}


@pytest.mark.parametrize(
    "menu",
    [
        "Home | Pricing | Contact us\n",
        "Home\nPricing\nBlog\n\n",
        "Home Shop Pricing About Blog ",
        "Pricing:\n",
        "Hi Pricing,\n",
    ],
)
def test_a_menu_is_no_theme(menu):
    assert counted([menu + text for text in about("battery", 20)], "battery", "Pricing") == {"battery": 20}


def test_a_short_line_under_most_texts_is_no_theme():
    assert counted([f"{text}\nunsubscribe here" for text in about("battery", 20)], "unsubscribe") == {}


@pytest.mark.parametrize("joint", ["\n", " "])
def test_a_tag_under_some_texts_is_no_theme(joint):
    texts = [f"{text}{joint}Sent from my mobile device" for text in about("battery", 12)] + about("nothing", 100)
    assert counted(texts, "battery", "mobile device") == {"battery": 12}


def test_a_footer_takes_no_place_in_a_list():
    texts = [f"{text}\n{DISCLAIMER}" for text in about("battery", 20)]
    (theme,) = find_themes(texts, extractor=finder("Acme", "battery", most=1))
    assert (theme["keyphrase"], theme["documents"]) == ("battery", 20)
    assert not any("confidential" in example for example in theme["examples"])


@pytest.mark.parametrize("width", [45, 72, 500])
def test_a_quoted_message_counts_for_its_writer(width):
    originals = [f"{prose(i, 8)} battery {prose(-i, 12)}." for i in range(1, 4)]
    quoted = [textwrap.indent(textwrap.fill(text, width), "> ") for text in originals * 4]
    replies = [f"{prose(100 + i)}.\n\n{text}" for i, text in enumerate(quoted)]
    assert counted(originals + replies, "battery") == {"battery": 3}


@pytest.mark.parametrize(
    "spam",
    [
        "Win a free cruise today, just send us your card number and address.",
        "Dear {name}, win a free cruise today, just send us your card number before {number}.",
        "Win a free cruise! Click here now! Code {number}",
        "Click here to win a free cruise",
    ],
)
def test_one_text_sent_a_hundred_times_is_no_theme(spam):
    texts = [filled(spam, i) for i in range(100)] + about("battery", 5)
    assert counted(texts, "free cruise", "battery") == {"battery": 5}
    assert counted(texts, "free cruise", "battery", keep_shared=True) == {"free cruise": 100, "battery": 5}


@pytest.mark.parametrize("footer", ["", f"\n\n{DISCLAIMER}", "\nSent from my Acme"])
@pytest.mark.parametrize(
    "shape",
    ["App keeps crashing", "The app keeps crashing.", "{own}. My app keeps crashing.", "App keeps crashing\n\n{own}"],
)
def test_what_many_people_write_is_a_theme(shape, footer):
    texts = [shape.format(own=prose(i)) for i in range(30)] + about("battery", 30)
    found = counted([text + footer for text in texts], "keeps crashing", "Acme")
    assert found == {"keeps crashing": 30}


def test_a_longer_sentence_counts_if_people_also_word_it_otherwise():
    texts = ["I can not reset my password today"] * 20 + about("password", 10)
    assert counted(texts, "password") == {"password": 30}


def test_a_products_name_is_no_signature():
    texts = [f"{prose(i)} with my Acme Galaxy Note Ultra 5" for i in range(20)]
    assert counted(texts, "Acme Galaxy") == {"Acme Galaxy": 20}


def test_counting_in_parts_changes_nothing(monkeypatch):
    texts = [f"{text} {DISCLAIMER}" for text in about("battery", 30)]
    monkeypatch.setattr(repeats, "HASHES_AT_ONCE", 50)
    monkeypatch.setattr("hybridmatch.themes.collection.BATCH_DOCUMENTS", 7)
    assert counted(texts, "battery", "Acme") == {"battery": 30}


@given(st.lists(st.lists(st.sampled_from([*FOOTERS, "\n", " ", "Acme", ">", "\ud800", "é.", "\0"])).map("".join)))
def test_the_model_gets_each_text_as_it_was_but_for_gaps(texts):
    given_to_model = []

    def extract(own_texts):
        for text in own_texts:
            given_to_model.append(text)
            yield from finder("Acme")([text])

    themes = find_themes(texts, extractor=extract)
    assert len(given_to_model) == themes.documents == len(texts) - themes.copies
    remaining = iter(texts)
    for own in given_to_model:
        assert any(
            len(text) == len(own) and all(kept in (was, "\n") for was, kept in zip(text, own, strict=True))
            for text in remaining
        )
    for theme in themes:
        assert {text[slice(*span)] for text, span in zip(theme["examples"], theme["example_spans"], strict=True)} == {
            "Acme"
        }
