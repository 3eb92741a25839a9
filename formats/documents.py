"""The text of a file that is one document: plain text, Markdown, HTML or PDF."""

import io
import logging
import re
import warnings
from collections.abc import Callable

import lxml.html
import pypdf
from markdown_it import MarkdownIt

from .text import NOT_TEXT, InputError, decode

with warnings.catch_warnings(action="ignore"):  # of SOCKS proxies, for downloads that it never makes here
    import trafilatura

CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1a]")
NOT_IN_MARKUP = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
MAX_CONTROL_SHARE = 0.01
FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*?\n---\n", re.DOTALL)
WRAPPED_WORD = re.compile(r"\b([A-Za-z][a-z]+)-\n([a-z]+)")
BLOCK_TAGS = "br div h1 h2 h3 h4 h5 h6 li p summary td th".split()

# They log each flaw that they get past. What they can't get past, we report.
for library in ("pypdf", "trafilatura"):
    logging.getLogger(library).setLevel(logging.CRITICAL)


def plain_text(data: bytes) -> str:
    text = decode(data)
    if CONTROL_CHARACTER.subn("", text)[1] > MAX_CONTROL_SHARE * len(text):
        raise InputError(NOT_TEXT)
    return text


def markdown_text(data: bytes) -> str:
    """The prose, a paragraph for each block, without link targets, images and code blocks."""
    source = NOT_IN_MARKUP.sub(" ", FRONT_MATTER.sub("", plain_text(data)))
    markup = f"<div>{MarkdownIt().enable('table').render(source)}</div>"
    page = lxml.html.fragment_fromstring(markup, create_parent=True)
    for element in list(page.iter("pre", "script", "style")):
        element.drop_tree()
    for element in page.iter(*BLOCK_TAGS):
        element.text, element.tail = f"\n\n{element.text or ''}", f"\n\n{element.tail or ''}"
    return re.sub(r"\n\s*\n", "\n\n", page.text_content()).strip()


def html_text(data: bytes) -> str:
    """The page's title and main content, without its menus, footers and comments."""
    markup = plain_text(data)
    page = markup if re.search("<html", markup, re.IGNORECASE) else f"<html><body>{markup}</body></html>"
    content = trafilatura.extract(page, include_comments=False)
    if not content:
        raise InputError("the page has no main text; one that JavaScript fills in must be saved from a browser")
    title = trafilatura.extract_metadata(page, extensive=False).title
    blocks = content.splitlines()
    return "\n\n".join([title, *blocks] if title and title not in blocks[0] else blocks)


def pdf_text(data: bytes) -> str:
    try:
        text = "\n\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages)
    except pypdf.errors.FileNotDecryptedError as error:
        raise InputError("the PDF needs a password") from error
    except Exception as error:  # a damaged PDF makes pypdf raise almost anything
        raise InputError(f"the PDF is damaged ({error})") from error
    if not text.strip():
        raise InputError("the PDF has no text; if it is a scan, run OCR on it first")
    # A hyphen at a line's end is the typesetter's, unless the word has it elsewhere too.
    compounds = set(re.findall(r"\b\w+-\w+", text))
    return WRAPPED_WORD.sub(
        lambda word: ("-" if "-".join(word.groups()) in compounds else "").join(word.groups()), text
    )


DOCUMENT_READERS: dict[str, Callable[[bytes], str]] = {
    ".txt": plain_text,
    ".text": plain_text,
    ".rst": plain_text,
    ".md": markdown_text,
    ".markdown": markdown_text,
    ".html": html_text,
    ".htm": html_text,
    ".xhtml": html_text,
    ".pdf": pdf_text,
}
