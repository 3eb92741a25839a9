"""The pattern that cuts a text into pieces: words, runs of an unspaced script, and punctuation."""

import re
import unicodedata

from .text_english import WIRE_LABELS
from .text_language import HAN

# After a full stop, these continue a name (Node.js, Booking.com). None of them is likely to start a sentence.
SUFFIXES = """
    ai app apk au bat bz2 ca cfg cn co com conf config cpp cs css csv db de dev dll doc docx edu env eu exe fm fr gg
    gif gov gz html info ini io ipynb jar java jp jpeg jpg js json jsx kt lock log ly md mod mp3 mp4 msi net nl org pdf
    php pl png ppt pptx ps1 py rb rs ru sh sql svg tar tex toml ts tsv tsx tv txt uk vue wav xls xlsx xml xyz xz yaml
    yml zip
    """.split()

_HAN_OR_HIRAGANA = rf"{HAN}\u3041-\u3096\u309d\u309e"
_KATAKANA = r"\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_SOUTH_EAST_ASIAN = r"\u0e00-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Myanmar and Khmer
_UNSPACED = _HAN_OR_HIRAGANA + _KATAKANA + _SOUTH_EAST_ASIAN
# `\w` leaves out combining accents, the soft hyphen and the joiners, all of which sit inside words.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x10000)) if unicodedata.category(c)[0] == "M") + "\xad\u200c\u200d"
_LETTER = rf"[^\W_{_UNSPACED}]"
_LETTERS = rf"{_LETTER}++(?:[{_MARKS}]++{_LETTER}*+)*+"
_INNER_STOP = rf"""
      (?<=\d\.)(?=[\dx])                                                  # 3.5
    | (?<=\b[A-Za-z]\.)(?=[a-z\d]) | (?<=Ph\.)(?=D)                       # e.coli, H.264
    | (?=(?:[\w-]{{1,30}}\.){{0,3}}(?:{"|".join(SUFFIXES)}|NET|COM|AI|IO|JS|PDF)\b)
    | (?=[\w.]{{1,40}}(?:\(|_\w|@))                                       # os.path.join(), first.last@
"""
_JOINT = rf"""
      [-‐‑_&] | @(?:[\w-]{{1,64}}\.(?=[a-z])){{0,4}}
    | ['’](?![sS](?!{_LETTER}))                   # O'Brien, but not a possessive
    | \.(?=\w)(?:{_INNER_STOP})
    | (?<=[A-Z\d])/(?=[A-Z\d])                    # TCP/IP
    | (?<=\d)(?:,(?=\d)|:(?=\d))                  # 10,000 and 9:30
"""
_WORD = rf"""
    (?:(?:[A-Za-z]\.){{2,}}+(?![a-z]) | \.NET\b | {_LETTERS})
    (?:(?:{_JOINT}){_LETTERS})*+
    (?: (?<=[A-Za-z])(?:\+\+\d*|[+\#])(?!{_LETTER}) | (?<=\d)(?:\([A-Za-z]\)(?:\(\w{{1,3}}\))*+) )?  # C++, 401(k)
    | [{_KATAKANA}][{_KATAKANA}\u3099\u309a]*+
    | (?:[{_HAN_OR_HIRAGANA}][{_MARKS}]*+){{1,64}}
    | (?:(?=\w)[{_SOUTH_EAST_ASIAN}][{_MARKS}]*+){{1,64}}
"""
_PLAIN_WORD = r"[A-Za-z][a-z]*+(?=[ \n]|,\s)"  # most pieces are one, and this spares them the other patterns
_POSSESSIVE = rf"(?<=[\w.])['’][sS](?!{_LETTER})"
_LINK = r"(?:https?://|www\.)[!-~]*[\w/]"
_WIRE_PREFIX = rf"(?:(?:{'|'.join(WIRE_LABELS)})(?:\ \d)?|Analysis|Exclusive|Explainer|Factbox)-(?=[A-Z'\"‘“])"

# A piece owns the white space before it, so the pieces' lengths add up to offsets.
PIECE = re.compile(
    rf"\s*+(?: {_PLAIN_WORD} | [,;()] | \.(?=\s) | {_LINK} | {_POSSESSIVE} | {_WIRE_PREFIX}"
    rf" | {_WORD} | [-=_*.]++ | \S )",
    re.VERBOSE,
)
_WORD_START = re.compile(r"[^\W_]|&|\.NET")
UNSPACED = re.compile(f"[{_UNSPACED}]")
CUT_BY_TOKENS = re.compile(f"[{_HAN_OR_HIRAGANA}{_SOUTH_EAST_ASIAN}]")
HYPHEN = re.compile("[-‐‑]")


def is_word(piece: str) -> bool:
    return piece.isalnum() or (bool(_WORD_START.match(piece)) and not piece.endswith("-"))
