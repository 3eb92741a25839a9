"""Fetch a URL, within a time and a size."""

import time
from dataclasses import dataclass
from http.client import HTTPException
from urllib.parse import quote
from urllib.request import Request, urlopen

from hybridmatch.formats.streams import unpack
from hybridmatch.formats.text import InputError, blamed_on_the_file

CHUNK_BYTES = 1 << 16


@dataclass
class Reply:
    body: bytes
    media_type: str
    charset: str | None


def download(url: str, timeout: float, max_megabytes: float) -> Reply:
    deadline, max_bytes = time.monotonic() + timeout, max_megabytes * 1e6
    too_large = InputError(f"it is larger than {max_megabytes:g} MB; --max-download-mb raises the limit")
    body = bytearray()
    try:
        request = Request(quote(url, safe="%/:=&?~#+!$,;'@()*[]"), headers={"User-Agent": "hybridmatch"})
        with urlopen(request, timeout=timeout) as response:
            if (response.length or 0) > max_bytes:
                raise too_large
            while chunk := response.read1(CHUNK_BYTES):
                body += chunk
                if len(body) > max_bytes:
                    raise too_large
                if time.monotonic() > deadline:  # a trickle never trips the socket's own time-out
                    raise TimeoutError
            if response.length:
                raise InputError("the connection closed before the end")
        packing = response.headers.get("Content-Encoding", "").lower()
        if packing in ("br", "compress", "deflate", "zstd"):
            raise InputError(f"the server packed it with {packing}, which can't be read")
        with blamed_on_the_file():  # some servers send gzip unasked
            data = unpack(bytes(body), max_bytes) if "gzip" in packing else bytes(body)
        return Reply(data, response.headers.get_content_type(), response.headers.get_content_charset())
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(getattr(error, "reason", error), TimeoutError):
            raise InputError(f"it timed out after {timeout:g} seconds; --timeout allows longer") from error
        raise InputError(str(error)) from error
