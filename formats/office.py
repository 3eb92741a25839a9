"""Word and PowerPoint. Their libraries' own `text` skips tables, text boxes and tracked insertions."""

import io
from collections.abc import Iterable

from .documents import MAX_UNPACKED_BYTES, File
from .streams import check_archive
from .text import InputError

WORD_RUN = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}r"
# A text box is stored twice, the second time for old programs. Moved text stays at its old place too.
WORD_COPIES = ("{*}Fallback", "{*}moveFrom", "{*}del")
SLIDE_PARAGRAPHS = './/a:p[not(ancestor::p:sp//p:ph[@type="ftr" or @type="dt" or @type="sldNum" or @type="hdr"])]'


def word_text(file: File) -> str:
    """The body, then the footnotes and endnotes."""
    import docx
    from docx.oxml import parse_xml
    from lxml.etree import strip_elements

    document = docx.Document(_checked(file))
    notes = [link for link in document.part.rels.values() if link.reltype.endswith(("/footnotes", "/endnotes"))]
    paragraphs: list[str] = []
    for root in [document.element, *(parse_xml(link.target_part.blob) for link in notes)]:
        strip_elements(root, *WORD_COPIES)
        runs: dict[object, list[str]] = {}
        for run in root.iter(WORD_RUN):
            runs.setdefault(next(run.iterancestors("{*}p"), None), []).append(run.text)
        paragraphs += map("".join, runs.values())
    return _joined(paragraphs)


def slides_text(file: File) -> str:
    """Each slide, then its speaker's notes."""
    import pptx

    paragraphs = []
    for slide in pptx.Presentation(_checked(file)).slides:
        for part in [slide, slide.notes_slide] if slide.has_notes_slide else [slide]:
            paragraphs += [paragraph.text.replace("\v", "\n") for paragraph in part.element.xpath(SLIDE_PARAGRAPHS)]
    return _joined(paragraphs)


def _checked(file: File) -> io.BytesIO:
    if file.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it needs a password, or it is in Office's old format; save it again")
    check_archive(archive := io.BytesIO(file.data), MAX_UNPACKED_BYTES)
    return archive


def _joined(paragraphs: Iterable[str]) -> str:
    if text := "\n\n".join(filter(None, map(str.strip, paragraphs))):
        return text
    raise InputError("it has no text; if it holds scans, run OCR on it first")
