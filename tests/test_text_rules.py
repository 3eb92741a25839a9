"""Lines, stops, names and variants in English."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import FILLER, candidates, phrases, ranked_as, words

from hybridmatch import phrase_key

PROSE = (
    "The harbour authority will dredge the northern channel next spring, because container ships now run aground at "
    "low tide. Fishing crews fear that the work will bury the oyster beds, and have asked Margaret Whitlock of the "
    "Coastal Trust to speak for them at the inquiry."
)


@pytest.mark.parametrize(
    "text",
    [
        "Tools\nVersion control\nRust\nLoad testing\nTechnical writing",
        "oat milk\nbrown bread\nolive oil",
        "Faster start on older Android phones\nFixed a crash with attachments\nAdded a dark theme to the settings",
        "Quarterly sales review\nRevenue grew in every region, and the new warehouse halved our delivery times.",
        "The parcel came today.\nKind regards\nDana Whitlock\nOffice Manager\nHarbour Supplies",
        "agent: thanks for holding, how can we help with your broadband order\ncaller: the router never came.",
        "Part\tUnit price\nBrass hinge\tfour pounds",
    ],
    ids=["list", "lower case", "long items", "heading", "signature", "chat", "table"],
)
def test_a_line_ends_a_phrase_outside_prose(text):
    assert [phrase for phrase in candidates(text) if "\n" in phrase or "\t" in phrase] == []


@pytest.mark.parametrize("width", range(24, 130, 7))
def test_wrapping_prose_changes_no_candidate(width):
    assert {" ".join(phrase.split()) for phrase in candidates(textwrap.fill(PROSE, width))} == candidates(PROSE)


def test_a_heading_stays_apart_from_wrapped_prose():
    assert "plans\nThe harbour" not in candidates(f"Port dredging plans\n{textwrap.fill(PROSE, 60)}")


@pytest.mark.parametrize(
    "text", ["nice pool.noisy street", "nice pool.Noisy street", "NICE POOL.NOISY STREET", "1.noisy"]
)
def test_a_stop_without_a_space_ends_a_phrase(text):
    assert [phrase for phrase in candidates(text) if "." in phrase] == []


@pytest.mark.parametrize(
    "word", "Vue.js Booking.com config.yaml en.wikipedia.org H.264 802.11ac 3.x 403(b) 501(c)(3) NATO-Russia".split()
)
def test_stays_one_word(word):
    assert words(f"like {word} here") == ["like", word, "here"]


@pytest.mark.parametrize("prefix", ["EXCLUSIVE-", "UPDATE 2-", "REFILE-FACTBOX-", "Analysis-"])
def test_a_wire_prefix_is_no_part_of_a_word(prefix):
    assert words(f"{prefix}Miners strike") == ["Miners", "strike"]


@pytest.mark.parametrize(
    "phrase",
    ["Royal Society for the Protection of Birds", "Office of the Comptroller of the Currency", "Barnes & Noble",
     "sign in", "logged on", "no hot water", "not dishwasher safe"],
)  # fmt: skip
def test_is_whole(phrase):
    assert phrase in candidates(f"So, {phrase}.")


@pytest.mark.parametrize(
    ("text", "piece"),
    [
        ("We met Barnes & Noble staff", "Barnes"),
        ("We met Barnes & Noble staff", "Noble staff"),
        ("I can't sign in today", "sign"),
        ("the parcel that never came", "parcel that never came"),
        ("one two three four five six seven", "one two three four five six"),
        ("on the New Madrid Fault", "Madrid Fault"),
    ],
)
def test_is_no_candidate(text, piece):
    assert piece not in candidates(text)


@pytest.mark.parametrize(
    "pair",
    "colour:color neighbourhoods:neighborhood organisation:organization analyse:analyze centres:center "
    "anaemia:anemia oesophagus:esophagus catalogue:catalog licence:license modelling:modeling tyres:tire "
    "paediatric:pediatric ﬁlter:filter œstrogen:estrogen VPN:vpn e-mail:email aid:aids ＡＢＣ:ABC".split(),
)
def test_variants_share_a_key(pair):
    assert len(set(map(phrase_key, pair.split(":")))) == 1


@pytest.mark.parametrize(
    "pair",
    ["AIDS:aids", "SAD:sad", "AIDS programme:aid programme", "four:for", "prise:prize", "filled:filed", "shoe:she"],
)
def test_other_words_do_not(pair):
    assert len(set(map(phrase_key, pair.split(":")))) == 2


@given(st.lists(st.sampled_from(FILLER), min_size=1, max_size=4), st.sampled_from([str.upper, str.title]))
def test_case_and_hyphens_never_change_a_key(parts, recase):
    assert phrase_key(recase("-".join(parts))) == phrase_key(" ".join(parts))


@pytest.mark.parametrize(
    ("text", "long_form", "acronym"),
    [
        ("Our content delivery networks (CDNs) failed, so one CDN was added.", "content delivery networks", "CDN"),
        ("The MRI (magnetic resonance imaging) was clear. No second MRI.", "magnetic resonance imaging", "MRI"),
        ("Ask the Food and Drug Administration (FDA). The FDA knows.", "Food and Drug Administration", "FDA"),
    ],
)
def test_a_defined_acronym_is_one_phrase_with_its_long_form(text, long_form, acronym):
    (record,) = ranked_as(text, [acronym, long_form], gap=0)
    assert (record["keyphrase"], record["key"], len(record["mentions"])) == (long_form, phrase_key(long_form), 3)
    (short,) = ranked_as(text, [acronym], max_words=1)
    assert (short["keyphrase"].rstrip("s"), short["key"]) == (acronym, record["key"])
    assert ranked_as(text, [long_form], exclude=[acronym], threshold=0.5) == []


def test_a_bracket_that_defines_nothing_joins_nothing():
    assert phrases(ranked_as("Our new offices (UK) open soon.", ["new offices", "UK"])) == ["new offices", "UK"]
