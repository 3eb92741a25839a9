"""Fetch a URL, within a time and a size."""

import time
from http.client import HTTPException
from urllib.parse import quote
from urllib.request import Request, urlopen

from hybridmatch.formats.text import InputError

CHUNK_BYTES = 1 << 16


def download(url: str, timeout: float, max_megabytes: float) -> tuple[bytes, str]:
    """The body and its media type."""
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
            return bytes(body), response.headers.get_content_type()
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(getattr(error, "reason", error), TimeoutError):
            raise InputError(f"it timed out after {timeout:g} seconds; --timeout allows longer") from error
        raise InputError(str(error)) from error
