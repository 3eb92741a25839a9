"""`find_themes`: its inputs, its groups and its dates."""

import math
import random
from datetime import date, datetime

import pandas as pd
import pytest
from collections_of_texts import about, counted, finder, prose
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from hybridmatch import phrase_key
from hybridmatch.themes import find_themes
from hybridmatch.themes.evidence import surprise
from hybridmatch.themes.groups import Groups


def record(phrase, language="en", **more):
    return {"keyphrase": phrase, "key": phrase_key(phrase, language), "score": 0.5, **more}


def grouped(values, **options):
    groups = Groups(**options)
    for value in values:
        groups.add(value)
    groups.settle()
    return [[*groups.names, None][groups.of(document)] for document in range(len(values))]


def test_variants_are_one_theme_under_their_commonest_spelling():
    texts = about("heat pumps", 3) + about("Heat-pump", 2) + about("boiler", 1)
    (theme,) = find_themes(iter(texts), ids=iter("abcdef"), extractor=finder("heat.pumps?", "boiler"))
    assert (theme["keyphrase"], theme["documents"], theme["score"], theme["share"]) == ("heat pumps", 5, 2.5, 0.8333)
    assert theme["examples"] == texts[:3]
    assert theme["example_ids"] == ["a", "b", "c"]


def test_the_bundled_model():
    texts = [
        "Our heat pump is noisy at night.",
        "Which heat pumps suit an old house?",
        "The installer never came to fit the heat pump.",
    ]
    assert find_themes(texts, top_k=3)[0]["key"] == "heatpump"
    (theme,) = find_themes(pd.Series([*texts[:2], None]), candidates={"Heating": ["heat pump"]})
    assert (theme["keyphrase"], theme["documents"]) == ("Heating", 2)


def test_a_pipeline_can_be_the_extractor(extract):
    themes = find_themes(iter(about("wild yeast", 3)), extractor=extract, candidates=["wild yeast"])
    assert [(theme["keyphrase"], theme["documents"]) for theme in themes] == [("wild yeast", 3)]


def test_records_without_texts_or_keys():
    old = [[{"keyphrase": phrase, "score": 0.5, "start": 0}] for phrase in ("tyres", "tyre", "tyre")]
    copies = [[record("free cruise", start=6), record("card", start=40)]] * 50
    assert [(t["keyphrase"], t["documents"], t["examples"]) for t in find_themes(old + copies)] == [("tyre", 3, [])]


def test_a_name_is_one_theme_in_all_languages():
    assert phrase_key("iPhone", "de") != phrase_key("iPhone")
    lists = [[record("iPhone", language)] for language in ("en", "en", "de", "fr")]
    assert [theme["documents"] for theme in find_themes(lists)] == [4]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("one text", {}, "a list or one column"),
        (pd.DataFrame({"text": ["a"]}), {}, "one column"),
        (["a", 3], {"extractor": finder()}, "position 1"),
        ([{"text": "a"}], {}, "neither a text nor"),
        ([[], []], {"groups": ["a"]}, "as many groups"),
        ([[]], {"groups": "product"}, "groups must be"),
        ([[]], {"top_k": 3}, "top_k is no option"),
        ([[]], {"period": "month"}, "need groups"),
        ([[]], {"groups": ["a"], "period": "monthly"}, "period must be one of"),
        ([[]], {"groups": ["phone"], "period": "month"}, "such as 'phone'"),
        ([[]], {"max_themes": 0}, "max_themes must be"),
    ],
)
def test_mistakes_are_named(texts, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        find_themes(texts, **options)


def test_no_texts_have_no_themes():
    assert counted([], "a") == counted(["", "?"], "a", groups=[1, 2]) == {}


def test_a_group_shows_what_sets_it_apart_and_a_tiny_one_nothing():
    texts = about("battery", 30) + about("price", 70) + about("strap", 20) + about("price", 50, "w") + about("odd", 2)
    groups = ["phone"] * 100 + ["watch"] * 70 + ["tiny"] * 2
    themes = find_themes(texts, groups=groups, extractor=finder("battery", "price", "strap", "odd"))
    assert {(t["group"], t["keyphrase"], t["documents"]) for t in themes} == {
        ("phone", "battery", 30),
        ("watch", "strap", 20),
    }
    assert themes.overall[0]["keyphrase"] == "price"
    assert themes.groups == {"phone": 100, "tiny": 2, "watch": 70}


def test_chance_sets_hardly_any_group_apart():
    rng, fooled = random.Random(0), 0
    lists = [[record(prose(int(rng.paretovariate(0.4)), 1))] for _ in range(600)]
    for _ in range(40):
        fooled += bool(find_themes(lists, groups=rng.choices(range(6), [1, 2, 5, 20, 50, 100], k=len(lists))))
    assert fooled <= 4


@given(st.integers(3, 40), st.integers(0, 60), st.integers(0, 40), st.integers(1, 3000))
def test_the_score_is_fishers(count, rest, other_count, other_rest):
    if score := surprise(count, count + rest, other_count, other_count + other_rest):
        exact = fisher_exact([[count, rest], [other_count, other_rest]], alternative="greater").pvalue
        assert score == pytest.approx(-math.log10(exact), abs=1e-6)


def test_rising_is_a_growing_share_and_neither_a_busy_month_nor_a_past_spike():
    texts, days = [], []
    for month in range(1, 9):
        counts = {"login": month**2 // 2, "price": 10 * month, "other": 30 * month, "outage": 60 * (month == 5)}
        own = [text for phrase, count in counts.items() for text in about(phrase, count, month)]
        texts, days = texts + own, days + [date(2025, month, 9)] * len(own)
    themes = find_themes(texts, groups=days, extractor=finder("login", "price", "outage"))
    assert [theme["keyphrase"] for theme in themes.rising] == ["login"]
    assert list(themes.rising[0]["trend"].values()) == [0, 2, 4, 8, 12, 18, 24, 32]
    assert {(t["group"], t["keyphrase"], t["rising"]) for t in themes} == {
        ("2025-05", "outage", False),
        ("2025-08", "login", True),
    }


def test_values_that_differ_in_case_spaces_or_type_are_one_group():
    values = ["Phone", "phone ", "Phone", 5, 5.0, "5", None, " ", math.nan, "1.2.10"]
    assert grouped(values) == ["Phone"] * 3 + ["5"] * 3 + ["(blank)"] * 3 + ["1.2.10"]


@pytest.mark.parametrize("values", [["1.2.10", "1.2.11"], [2023, 2024], ["Office 2019", "Windows 11"], ["May", "Mark"]])
def test_what_only_looks_like_a_date_is_none(values):
    assert grouped(values) == list(map(str, values))


@pytest.mark.parametrize(
    "value",
    [
        *(date(2025, 3, 14), datetime(2025, 3, 14, 23), pd.Timestamp("2025-03-14"), 45730, 1741950000, 1741950000000),
        *("2025-03-14T23:59:00-08:00", "2025/3/14", "20250314", "14/03/2025 09:30", "3/14/25 9:30 PM", "14.03.2025"),
        *("14-Mar-25", "March 14, 2025 at 9:30", "Fri, 14 Mar 2025 09:30:00 +0100", "Fri Mar 14 09:30:00 +0000 2025"),
        *("14. März 2025", "14 de marzo de 2025", "2025年3月14日", "14/Mar/25 9:30 AM"),
    ],
)
def test_dates_as_people_save_them(value):
    assert grouped([value, "", "n/a"], period="day") == ["2025-03-14", None, None]


def test_the_column_settles_day_and_month():
    assert grouped(["03/04/2025", "25/04/2025"], period="month") == ["2025-04", "2025-04"]
    assert grouped(["03/04/2025", "04/25/2025"], period="month") == ["2025-03", "2025-04"]
    assert grouped(["03/04/2025"], period="month", date_order="month-first") == ["2025-03"]
    assert grouped(["03.04.2025"], period="month") == ["2025-04"]
    assert grouped(["03.04.2025", "04.25.2025"], period="month") == ["2025-03", "2025-04"]
    assert grouped(["03/04/2025"], period="year") == ["2025"]
    for values in (["03/04/2025", "05/06/2025"], ["03/04/2025", "25/04/2025", "04/25/2025"]):
        with pytest.raises(ValueError, match=r"03/04/2025.*--date-order"):
            grouped(values)


def test_the_period_suits_the_dates():
    assert grouped(["2025-01-01", "2025-01-02"]) == ["2025-01-01", "2025-01-02"]
    assert grouped(["2024-12-30", "2025-01-08", "2025-01-15"])[0] == "2025-W01"
    assert grouped([date(2020 + i // 12, i % 12 + 1, 1) for i in range(48)])[-1] == "2023-Q4"
