"""Other languages: detection, routing, words and variants."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import candidates, phrases, words
from transformers import pipeline

from hybridmatch import MULTILINGUAL_CHECKPOINT, Extractor, phrase_key, text_detection
from hybridmatch.checkpoint import Checkpoint

# A text in each language, and a phrase that any list of it should have.
TEXTS = {
    "en": ("The washing machine has been leaking water since Monday.", "washing machine"),
    "de": ("Die Waschmaschine verliert seit Montag Wasser.", "Waschmaschine"),
    "fr": ("L'imprimante du bureau ne fonctionne plus depuis lundi.", "imprimante"),
    "es": ("La lavadora pierde agua desde el lunes por la mañana.", "lavadora"),
    "pt": ("A geladeira não está gelando desde segunda-feira.", "geladeira"),
    "it": ("L'ascensore è guasto da lunedì e nessuno lo ripara.", "ascensore"),
    "nl": ("De wasmachine lekt sinds maandag en niemand komt kijken.", "wasmachine"),
    "pl": ("Pralka przecieka od poniedziałku i nikt nie przyszedł.", "Pralka"),
    "ru": ("Стиральная машина протекает с понедельника.", "Стиральная машина"),
    "tr": ("Çamaşır makinesi pazartesiden beri su sızdırıyor.", "Çamaşır makinesi"),
    "ar": ("الغسالة تسرب الماء منذ يوم الاثنين ولم يأت أحد.", "الغسالة"),
    "hi": ("वॉशिंग मशीन से सोमवार से पानी टपक रहा है।", "वॉशिंग मशीन"),
    "zh": ("洗衣机从星期一开始漏水，没有人来修。", "洗衣机"),
    "ja": ("洗濯機が月曜日から水漏れしています。", "洗濯機"),
    "ko": ("세탁기가 월요일부터 물이 새고 있습니다.", "세탁기"),
}
SCRAPS = st.sampled_from(
    [" ", "\n", "。", "l'", "İ", "'da", "を", "가", "ＡＢ", "\u0301", "ภาษา", "😀", "\ud83d", "・"]
)
MIXED = st.lists(SCRAPS | st.sampled_from([text[:9] for text, _ in TEXTS.values()]), max_size=12).map("".join)


@pytest.fixture(scope="module")
def default():
    return Extractor()


@pytest.fixture(scope="module")
def builder():
    return Checkpoint("multilingual").builder


def test_a_mixed_list_comes_back_in_order_each_in_its_language(default):
    results = default.with_languages([text for text, _ in TEXTS.values()])
    for (code, (_, wanted)), (language, records) in zip(TEXTS.items(), results, strict=True):
        assert language == code
        assert any(phrase.startswith(wanted) for phrase in phrases(records)), records


def test_only_the_installed_english_and_fast_checkpoints_pass_texts_on(default, bundled, extract):
    text = TEXTS["es"][0]
    assert default(text) == Extractor("fast")(text) == Extractor("multilingual")(text) != default(text, language="en")
    assert bundled(text) == pipeline("keyphrase-extraction", MULTILINGUAL_CHECKPOINT, dtype="float32")(text)
    assert [language for language, _ in extract.extractor.with_languages([text])] == ["en"]


def test_english_needs_neither_the_detector_nor_the_second_model(monkeypatch):
    monkeypatch.setattr(text_detection, "_detector", lambda: pytest.fail("the detector was loaded"))
    extract = Extractor("fast")
    extract([TEXTS["en"][0], "printer error", "Refund the money that you took twice at the café", "", "42"])
    assert extract.other_reader._runner is None


def test_english_sent_the_wrong_way_still_gets_a_good_list(default):
    assert phrases(default(TEXTS["en"][0], language="de"))[0] == "washing machine"


def test_loanwords_do_not_make_a_text_foreign(default):
    assert default.language_of("Her café serves crème brûlée and pâté with the entrée.") == "en"


def test_an_unknown_code_is_named(default):
    assert default(TEXTS["pt"][0], language="pt-BR") == default(TEXTS["pt"][0])
    with pytest.raises(ValueError, match="ISO 639-1 code, not 'jp'"):
        default("text", language="jp")


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("fr", "l’eau d'Évian aujourd'hui", "l’ eau d' Évian aujourd'hui"),
        ("it", "dell'acqua", "dell' acqua"),
        ("tr", "Ankara'da O'Brien", "Ankara O'Brien"),
        ("ar", "والمدرسة كِتَابٌ", "و المدرسة كِتَابٌ"),
        ("hi", "हिन्दी किताबें।", "हिन्दी किताबें"),
        ("ko", "강아지가 학교에서 전문가 민주주의 iPhone을", "강아지 가 학교 에서 전문가 민주주의 iPhone 을"),
        ("ja", "コンピューターの問題", "コンピューター の 問題"),
    ],
)
def test_words(builder, language, text, expected):
    assert words(text, language, builder) == expected.split()


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("zh", "价格，质量、服务。 市场 经济"),
        ("hi", "पानी। बिजली"),
        ("ar", "ماء، خبز؟ زيت"),
        ("es", "agua ¿pan? «sal»"),
    ],
)
def test_each_scripts_punctuation_ends_a_phrase(builder, language, text):
    assert all(not set(phrase) & set("，、。।،؟¿?«» ") for phrase in candidates(text, language, builder))


@pytest.mark.parametrize(
    ("language", "pair"),
    [
        ("es", "salario mínimo:salarios mínimos"),
        ("es", "préstamo:préstamos"),
        ("pt", "empréstimo:empréstimos"),
        ("es", "ciudad:ciudades"),
        ("pt", "cartão:cartões"),
        ("ru", "железная дорога:железной дороги"),
        ("pl", "karta kredytowa:karty kredytowej"),
        ("de", "Straße:STRASSE"),
        ("tr", "İstanbul:istanbul"),
        ("tr", "IŞIK:ışık"),
        ("ja", "ＩＴ企業:IT企業"),
        ("ko", "인공 지능:인공지능"),
    ],
)
def test_variants_share_a_key(language, pair):
    assert len({phrase_key(phrase, language) for phrase in pair.split(":")}) == 1


@given(MIXED)
def test_offsets_are_exact_in_any_script(default, text):
    for record in default(text, top_k=10, language="ko") + default(text, top_k=10):
        assert text[record["start"] : record["end"]] == record["keyphrase"] == record["keyphrase"].strip()


def test_the_text_rules_run_without_the_detector_and_the_stemmer():
    code = """
import sys; sys.modules["Stemmer"] = sys.modules["py3langid"] = None
from hybridmatch import Extractor
print(Extractor("multilingual")(sys.argv[1])[0]["keyphrase"])"""
    printed = subprocess.run([sys.executable, "-c", code, TEXTS["fr"][0]], capture_output=True, text=True, check=True)
    assert printed.stdout.startswith("imprimante")
