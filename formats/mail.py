"""E-mail: one message is a document, and a mailbox is a table with a row for each."""

import email
import email.policy
import mailbox
from collections.abc import Iterator
from contextlib import closing
from email.message import EmailMessage, MIMEPart
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from .columns import Header
from .documents import File, plain_text
from .rows import Row, TableOptions
from .streams import GZIP_SIGNATURE, MAX_GROWTH, read_blocks
from .text import InputError, Notify, blamed_on_the_file

FIELDS = ("Message-ID", "Date", "From", "To", "Subject")
HEADER = Header([*FIELDS, "text"])


def mail_text(file: File) -> str:
    return _text(_parse(file.data), file.encoding, file.notify)


def read_mailbox(path: Path, options: TableOptions, notify: Notify) -> Iterator[Row]:
    with path.open("rb") as file, TemporaryDirectory() as folder:
        if file.peek().startswith(GZIP_SIGNATURE):  # `mailbox` takes only a path
            path = Path(folder, "unpacked")
            with path.open("wb") as unpacked:
                unpacked.writelines(read_blocks(file, growth=MAX_GROWTH))
        with closing(mailbox.mbox(path, create=False)) as box:
            if not len(box) and path.stat().st_size:
                raise InputError('this is not a mailbox: no line starts with "From "')
            for number, key in enumerate(box.iterkeys(), 1):
                yield _row(number, box.get_bytes(key), options, notify)


def _row(number: int, data: bytes, options: TableOptions, notify: Notify) -> Row:
    try:
        with blamed_on_the_file():
            message = _parse(data)
            # Each is a string or None, but a well-formed date comes parsed.
            fields = [getattr(field, "datetime", None) or (field and str(field)) for field in map(message.get, FIELDS)]
            return Row(number, [*fields, _text(message, options.encoding, notify)], HEADER)
    except InputError as error:
        return Row(number, problem=str(error))


def _parse(data: bytes) -> EmailMessage:
    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)


def _text(message: EmailMessage, encoding: str | None, notify: Notify) -> str:
    """The subject and the body."""
    subject, bodies = message.get("Subject", ""), _bodies(message, encoding, notify)
    if not bodies:
        notify(f"the message {subject[:40]!r} has no body in text; is it encrypted, or only attachments?")
    blocks = [subject, *bodies]
    return "\n\n".join(filter(None, map(str.strip, blocks)))


def _bodies(part: MIMEPart, encoding: str | None, notify: Notify) -> list[str]:
    """A body may come in pieces, between images, and may hold a forwarded message."""
    if part.is_multipart():
        parts = [_bodies(inner, encoding, notify) for inner in part.iter_parts() if not inner.is_attachment()]
        texts = [text for texts in parts for text in texts if text.strip()]
        return texts[:1] if part.get_content_subtype() == "alternative" else texts
    if part.get_content_type() not in ("text/plain", "text/html"):
        return []
    text = plain_text(File(cast(bytes, part.get_payload(decode=True)), notify, encoding, part.get_content_charset()))
    if part.get_content_subtype() == "plain":
        return [text]
    from .markup import all_text, parse_html

    return [all_text(parse_html(text))]
