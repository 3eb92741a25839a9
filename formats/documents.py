"""The files that are one document. A format's library is imported when the format is met."""

import codecs
import re
from dataclasses import dataclass
from importlib import import_module

import webencodings

from .streams import GZIP_SIGNATURE, MB, unpack
from .text import NOT_TEXT, InputError, Notify, blamed_on_the_file, decode

MAX_UNPACKED_BYTES = 50 * MB
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1a]")
MAX_CONTROL_SHARE = 0.01

# A suffix, and the module and function that read it.
DOCUMENT_READERS = {
    **dict.fromkeys([".txt", ".text", ".rst"], ("documents", "plain_text")),
    **dict.fromkeys([".md", ".markdown"], ("markdown", "markdown_text")),
    **dict.fromkeys([".html", ".htm", ".xhtml"], ("pages", "page_text")),
    ".pdf": ("pdf", "pdf_text"),
    ".docx": ("office", "word_text"),
    ".pptx": ("office", "slides_text"),
    ".eml": ("mail", "mail_text"),
    **dict.fromkeys([".srt", ".vtt", ".ass", ".ssa"], ("subtitles", "subtitle_text")),
}
# What an input is by how it starts, where its name says nothing or says only that it is text.
SIGNATURES = {
    ".pdf": rb"%PDF-",
    ".html": rb"\s*(?:<\?xml[^>]*>\s*)?(?i:<!doctype html|<html)",
    ".jsonl": rb'\s*(?:\[\s*)?\{\s*"',
    ".rtf": rb"\{\\rtf",
    ".xml": rb"\s*<\?xml",
    ".tex": rb"\s*\\documentclass",
    ".ps": rb"%!PS",
    ".zip": rb"PK\x03\x04",
    ".png": rb"\x89PNG",
    ".jpg": rb"\xff\xd8\xff",
}
REFUSED_KINDS = {
    "RTF": ".rtf",
    "old Word": ".doc",
    "old PowerPoint": ".ppt",
    "binary Excel": ".xlsb",
    "OpenDocument": ".odt .odp",
    "iWork": ".pages .numbers .key",
    "Outlook": ".msg .pst",
    "e-book": ".epub .mobi",
    "web archive": ".mht .mhtml .webarchive",
    "XML": ".xml .rss .atom",
    "LaTeX": ".tex",
    "PostScript": ".ps .eps",
    "Jupyter": ".ipynb",
    "archive": ".zip .tar .tgz .7z .rar .bz2 .xz .zst",
    "database": ".sqlite .db .arrow .feather .pkl",
    "image": ".png .jpg .jpeg .gif .webp .tif .tiff .bmp .heic .svg",
    "audio or video": ".mp3 .wav .m4a .flac .ogg .mp4 .mov .mkv .webm",
}
REFUSED = {suffix: kind for kind, suffixes in REFUSED_KINDS.items() for suffix in suffixes.split()}


@dataclass
class File:
    """What a document's reader is given."""

    data: bytes
    notify: Notify
    encoding: str | None = None  # as the user named it
    served_charset: str | None = None


def sniff(start: bytes) -> str:
    start = start.removeprefix(b"\xef\xbb\xbf")
    return next((suffix for suffix, signature in SIGNATURES.items() if re.match(signature, start)), ".txt")


def read_document(file: File, suffix: str, trust_suffix: bool = False) -> str:
    with blamed_on_the_file():
        file.data = unpack(file.data, MAX_UNPACKED_BYTES)
        if not trust_suffix and suffix not in REFUSED and (suffix == ".txt" or suffix not in DOCUMENT_READERS):
            suffix = sniff(file.data)
        if suffix in REFUSED:
            raise InputError(
                f"{REFUSED[suffix]} files ({suffix}) can't be read; convert it to a format that can, such as text"
            )
        module, function = DOCUMENT_READERS.get(suffix, DOCUMENT_READERS[".txt"])
        return getattr(import_module(f".{module}", __package__), function)(file)


def plain_text(file: File) -> str:
    text = decode(file.data, file.encoding or declared_encoding(file.data, file.served_charset))
    if CONTROL_CHARACTER.subn("", text)[1] > MAX_CONTROL_SHARE * len(text):
        raise InputError(NOT_TEXT)
    return text


def declared_encoding(data: bytes, label: str | None) -> str | None:
    """The codec that browsers use for a label. Where the bytes prove to be Unicode, the label is stale."""
    if not label or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, GZIP_SIGNATURE)):
        return None
    declared = webencodings.lookup(label)
    is_utf_8 = not data.isascii() and data.decode(errors="ignore").encode() == data
    return None if not declared or declared.name.startswith("utf") or is_utf_8 else declared.codec_info.name
