"""What the splitter asks of a language: the parts that its words play, where they come apart, and how they fold."""

import importlib
import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import pairwise

from .text_english import (
    ABBREVIATIONS,
    LETTERED_NOUNS,
    LINKING_WORDS,
    NAME_OPENERS,
    PARTICLE_VERBS,
    PARTICLES,
    fold,
    is_function_word,
    verb_forms,
)
from .text_english import NEGATORS as ENGLISH_NEGATORS
from .text_function_words import FUNCTION_WORDS, NEGATORS
from .text_traits import Trait

ENGLISH = "en"
UNKNOWN = "und"
# No other of our languages has their scripts, so their function words hold in any text.
OWN_SCRIPT = ("zh", "ja", "ko", "ar", "hi", "ru")
# Any text may quote English, and a short English one may be taken for another language.
BORROWED = frozenset("& and are for from has have in is my of that the this to was with".split())
STEMMED = frozenset("ar ca cs da de el es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr sv ta tr".split())
# Snowball would part these from their singulars: it takes "mínimos" for a verb in -imos.
PLURALS = {
    "es": [("os", "o"), ("as", "a"), ("dades", "dad")],
    "pt": [("os", "o"), ("as", "a"), ("ões", "ão"), ("ais", "al")],
}
TITLES = frozenset("Av Dott Dr Dra Hr Mme Mr Mrs Prof Sig Sr Sra St Ste".split())

# The first group is parted from the rest: l'eau, dell'acqua, and the Arabic "and" or "in" before the article.
ELIDED = re.compile(r"(?i)((?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|un|quest|(?:a|da|de|ne|su|que)ll)['’])(.+)")
PREFIXES = dict.fromkeys(["fr", "it", "ca", UNKNOWN], ELIDED) | {"ar": re.compile(r"([وبفك])(ال\w{3,})")}
TURKISH_ENDING = re.compile(r"(.+)(['’][a-zçğıöşü]+)")  # Fransa'da, but not O'Brien

KOREAN_ENDING = re.compile(
    """들?(?:
        [은는이가을를의와과로만도들] | 으로(?:는|도|서|써|의|부터)? | 로(?:는|서|써|의|부터)
      | 에(?:서|게)?(?:는|도|의|만|서)? | [와과][는의도] | (?:까지|부터|보다|처럼|마다|조차|한테|께서?)[는도의]?
      | 이?(?:라는|라고|라며|랑) | 이(?:다|며|고|자|나|니까|에요|었.*|지만|라.*) | 입니.* | 인(?:데.*|가요|지)
      | 예요 | 였.* | 적(?:인|으로) | [하되][는고다며여기게지면였었어도겠려자나던세시실신거].* | [했됐합됩].*
      | [한할된될해돼] | 해[서요야주도].* | 시[키켰킨].*
    )""",
    re.VERBOSE,
)
# A particle's form follows the sound before it, so the 가 of 전문가 is no particle.
AFTER_CONSONANT, AFTER_VOWEL = set("이은을과"), set("가는를와")
# Hardly any noun ends in one of these, so they come off even where the tokenizer knows the whole.
SURE_KOREAN_ENDING = re.compile("들?(?:[은는을를에]|에서.?|에게.?|으로.?)")
KOREAN_NOUN_ENDS = tuple(
    """
    팡이 잡이 걸이 볶이 숭이 놀이 둥이 꽂이 주의 회의 강의 도로 프로 크로 결과 학과 성과 마을 가을
    제한 피해 권한 기한 역할 재해
    """.split()
)

# Tokenizers often glue a particle to the Chinese or Japanese word beside it.
HAN = r"\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
GLUED_PARTICLE = re.compile(
    rf"(?<=^[のをはがにでとも])(?=[{HAN}])|(?<=^的)(?![确確士])|(?<=^了)(?![解])"
    rf"|(?<=[{HAN}])(?=(?:[のをはがにでとへも]|から|[にでと][はのも])$)|(?<![目标標])(?=的$)"
)

Segment = tuple[str, int]  # a part of a word, and the traits that it gets by being cut off


class Language:
    """Any language but English. One that we have no lists for is left to the model and to its stemmer."""

    def __init__(self, code: str) -> None:
        self.code = code
        function_words = BORROWED.union(*(FUNCTION_WORDS.get(other, ()) for other in (code, *OWN_SCRIPT)))
        self.roles = dict.fromkeys(function_words, Trait.FUNCTION_WORD)
        self.roles |= dict.fromkeys(NEGATORS.get(code, ()), Trait.FUNCTION_WORD | Trait.NEGATOR)
        self.stem = _stemmer(code)

    def role_of(self, word: str) -> int:
        if 1 < len(word) < 5 and word.isupper() and word.isalpha():  # the EU is not the Portuguese "eu"
            return 0
        return self.roles.get(self._lower(word).replace("’", "'"), 0) | Trait.ABBREVIATION * (word in TITLES)

    def segments(self, word: str) -> list[Segment]:
        if self.code in PREFIXES and (parts := PREFIXES[self.code].fullmatch(word)):
            return [(parts[1], Trait.FUNCTION_WORD), (parts[2], 0)]
        if self.code == "tr" and (parts := TURKISH_ENDING.fullmatch(word)):
            return [(parts[1], 0), (parts[2], Trait.BRIDGE)]
        return [(word, 0)]

    def fold(self, word: str) -> str:
        """What a word shares with its variants. The dotless i and the Hindi nukta are often typed otherwise."""
        word = self._lower(word).replace("\u093c", "")
        for plural, singular in PLURALS.get(self.code, ()):
            if word.endswith(plural) and len(word) > 4:
                word = word.removesuffix(plural) + singular
        return self.stem(word).casefold().replace("ı", "i")

    def _lower(self, word: str) -> str:
        return (word.replace("I", "ı") if self.code == "tr" else word).replace("İ", "i").lower()


class English(Language):
    """It keeps lighter rules than a stemmer's: a university is not a universe."""

    def __init__(self) -> None:
        self.code = ENGLISH
        verbs = {form for verb in PARTICLE_VERBS for form in (verb, f"{verb}s", *verb_forms(verb))}
        self.roles = _roles(
            (LETTERED_NOUNS, Trait.LETTERED_NOUN),
            (ENGLISH_NEGATORS, Trait.NEGATOR),
            (verbs, Trait.PARTICLE_VERB),
            (PARTICLES, Trait.PARTICLE),
        )
        self.roles_as_spelled = _roles((ABBREVIATIONS, Trait.ABBREVIATION), (NAME_OPENERS, Trait.NAME_OPENER))

    def role_of(self, word: str) -> int:
        role = self.roles.get(word.lower(), 0) | self.roles_as_spelled.get(word, 0)
        if is_function_word(word):
            role |= Trait.FUNCTION_WORD | Trait.CLAUSE_WORD * (word.islower() and word not in LINKING_WORDS)
        return role

    def segments(self, word: str) -> list[Segment]:
        return [(word, 0)]

    fold = staticmethod(fold)


@cache
def get_language(code: str) -> Language:
    return English() if code == ENGLISH else Language(code)


def cut_unspaced(run: str, token_starts: set[int]) -> list[Segment]:
    """The words of a run of Chinese, Japanese or Thai: its tokens, with their particles set apart."""
    cuts = sorted({0, *(start for start in token_starts if run[start : start + 1].isalnum()), len(run)})
    tokens = (run[start:end] for start, end in pairwise(cuts))
    return [(word, 0) for token in tokens for word in GLUED_PARTICLE.split(token) if word]


def cut_korean(word: str, token_starts: set[int]) -> list[Segment]:
    """A Korean noun, and its particles or the ending that makes it a verb."""
    for cut in range(1, len(word) - word.endswith(KOREAN_NOUN_ENDS)):
        last, ending = word[cut - 1], word[cut:]
        is_likely = cut in token_starts or (cut > 1 and len(token_starts) > 1) or SURE_KOREAN_ENDING.fullmatch(ending)
        if not (is_likely and KOREAN_ENDING.fullmatch(ending)):
            continue
        is_syllable = "가" <= last <= "힣"
        if not is_syllable or ending not in (AFTER_VOWEL if (ord(last) - ord("가")) % 28 else AFTER_CONSONANT):
            # 도 is "also", but it ends many nouns too, so the model decides.
            return [(word[:cut], 0), (ending, Trait.FUNCTION_WORD * (ending != "도"))]
    return [(word, 0)]


def _roles(*lists: tuple[Iterable[str], int]) -> dict[str, int]:
    return {word: role for words, role in lists for word in words}


def _stemmer(code: str) -> Callable[[str], str]:
    """Snowball's. Remote code may lack it, and then only case makes no difference."""
    try:
        return importlib.import_module("Stemmer").Stemmer(code, 0).stemWord if code in STEMMED else str
    except ImportError:
        return str
