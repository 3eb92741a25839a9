"""Ask an OpenAI-compatible endpoint many things, paying for each only once."""

import json
import logging
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from huggingface_hub import cached_assets_path
from tqdm.auto import tqdm

from ..formats.text import InputError

KEY_VARIABLE = "OPENAI_API_KEY"
# These answer one request, such as a text that is too long, and say nothing of the next.
REFUSALS = (400, 413, 422)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    timeout: float = 120
    retries: int = 6
    concurrency: int = 4
    max_tokens: int = 512
    cache: str | None = None


class CutOffError(Exception):
    """A reply ran into the token limit."""


def ask_all(endpoint: Endpoint, prompts: list[str]) -> list[str | None]:
    """A reply for each prompt, or `None` where it was refused or cut off. Whole replies are stored, and reused."""
    keys = [
        sha256(json.dumps([endpoint.url, endpoint.model, endpoint.max_tokens, p]).encode()).hexdigest() for p in prompts
    ]
    with closing(_open_cache(endpoint)) as cache, closing(Chat(endpoint)) as chat:

        def stored(key: str) -> str | None:
            row = cache.execute("SELECT reply FROM replies WHERE key = ?", [key]).fetchone()
            entry = row and json.loads(row[0])
            if isinstance(entry, str):  # from 0.2.0, which stored cut-off replies too: only a short one can't be one
                return entry if 0 < len(entry) < endpoint.max_tokens else None
            return entry and entry["whole"]

        missing = {key: prompt for key, prompt in zip(keys, prompts, strict=True) if stored(key) is None}
        pool, failure = ThreadPoolExecutor(endpoint.concurrency), None
        futures = {pool.submit(chat.ask, prompt): key for key, prompt in missing.items()}
        losses: dict[str, list[BaseException]] = {}
        try:
            for future in tqdm(as_completed(futures), "Asking", len(futures), leave=False, delay=2):
                if future.cancelled():
                    continue
                if (error := future.exception()) is None:
                    entry = json.dumps({"whole": future.result()})
                    cache.execute("REPLACE INTO replies VALUES (?, ?)", [futures[future], entry])
                elif isinstance(error, CutOffError) or getattr(error, "status_code", None) in REFUSALS:
                    losses.setdefault("cut off" if isinstance(error, CutOffError) else "refused", []).append(error)
                else:  # ask nothing more, but keep what is already on its way
                    failure = failure or error
                    for other in futures:
                        other.cancel()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        if failure:
            raise InputError(
                f"The endpoint failed: {_hidden(failure)}. Its replies so far are kept; run again to go on."
            )
        replies = [stored(key) for key in keys]
    for verb, errors in losses.items():
        if verb == "refused" and not any(replies):
            raise InputError(f"The endpoint refused every request: {_hidden(errors[0])}")
        logger.warning("The endpoint %s %d requests: %r", verb, len(errors), _hidden(errors[0]))
    return replies


class Chat:
    """An endpoint's client, which learns what parameters it takes."""

    def __init__(self, endpoint: Endpoint) -> None:
        import openai

        self.endpoint = endpoint
        self.parameters: dict[str, Any] = {"temperature": 0, "max_tokens": endpoint.max_tokens}
        self.client = openai.OpenAI(
            base_url=endpoint.url,
            api_key=os.environ.get(KEY_VARIABLE) or "none",
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,
            # A redirect would send the text somewhere that the user never named.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def ask(self, prompt: str) -> str:
        reply = self._complete([{"role": "user", "content": prompt}], self.parameters)
        if not getattr(reply, "choices", None):
            raise ValueError("its answer is not a chat completion")
        if reply.choices[0].finish_reason == "length":
            raise CutOffError(f"the reply passed {self.endpoint.max_tokens} tokens. Raise --llm-max-tokens.")
        content = reply.choices[0].message.content or ""
        return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)

    def close(self) -> None:
        self.client.close()

    def _complete(self, messages: list[Any], parameters: dict[str, Any]) -> Any:
        """Reasoning models take no `temperature`, and want `max_completion_tokens` in place of `max_tokens`."""
        try:
            reply = self.client.chat.completions.create(model=self.endpoint.model, messages=messages, **parameters)
        except Exception as error:
            refused = [name for name in parameters if name in str(error) and name != "max_completion_tokens"]
            if getattr(error, "status_code", None) not in REFUSALS or not refused:
                raise
            kept = {name: value for name, value in parameters.items() if name not in refused}
            renamed = {"max_completion_tokens": self.endpoint.max_tokens} if "max_tokens" in refused else {}
            return self._complete(messages, kept | renamed)
        self.parameters = parameters
        return reply


def _hidden(error: object) -> str:
    """Servers echo a key that they refuse."""
    secret = os.environ.get(KEY_VARIABLE)
    return str(error).replace(secret, "***") if secret else str(error)


def _open_cache(endpoint: Endpoint) -> sqlite3.Connection:
    path = endpoint.cache or cached_assets_path("hybridmatch", "llm") / "replies.sqlite"
    try:
        cache = sqlite3.connect(path, isolation_level=None)
        cache.execute("CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT)")
    except sqlite3.Error as error:
        raise InputError(f"Can't keep replies in {path}: {error}") from error
    return cache
