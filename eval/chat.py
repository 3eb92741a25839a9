"""Ask an OpenAI-compatible endpoint many things, paying for each only once."""

import json
import logging
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass
from hashlib import sha256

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


def ask_all(endpoint: Endpoint, prompts: list[str]) -> list[str | None]:
    """A reply for each prompt, or `None` where that one was refused. Replies are stored under a hash of the request."""
    import openai

    secret = os.environ.get(KEY_VARIABLE)
    # A redirect would send the text somewhere that the user never named.
    transport = openai.DefaultHttpxClient(follow_redirects=False)
    client = openai.OpenAI(
        base_url=endpoint.url,
        api_key=secret or "none",
        timeout=endpoint.timeout,
        max_retries=endpoint.retries,
        http_client=transport,
    )

    def hidden(text: object) -> str:
        return str(text).replace(secret, "***") if secret else str(text)  # servers echo a key that they refuse

    def ask(prompt: str) -> str:
        messages: list = [{"role": "user", "content": prompt}]
        reply = client.chat.completions.create(
            model=endpoint.model, messages=messages, temperature=0, max_tokens=endpoint.max_tokens
        )
        if not getattr(reply, "choices", None):
            raise openai.OpenAIError("its answer is not a chat completion")
        content = reply.choices[0].message.content or ""
        return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)

    keys = [
        sha256(json.dumps([endpoint.url, endpoint.model, endpoint.max_tokens, p]).encode()).hexdigest() for p in prompts
    ]
    with closing(_open_cache(endpoint)) as cache, client:

        def stored(key: str) -> str | None:
            row = cache.execute("SELECT reply FROM replies WHERE key = ?", [key]).fetchone()
            return row and json.loads(row[0])

        missing = {key: prompt for key, prompt in zip(keys, prompts, strict=True) if stored(key) is None}
        pool, failure, refusal = ThreadPoolExecutor(endpoint.concurrency), None, None
        futures = {pool.submit(ask, prompt): key for key, prompt in missing.items()}
        try:
            for future in tqdm(as_completed(futures), "Asking", len(futures), leave=False, delay=2):
                if future.cancelled():
                    continue
                if getattr(future.exception(), "status_code", None) in REFUSALS:
                    refusal = future.exception()
                elif future.exception():  # ask nothing more, but keep what is already on its way
                    failure = failure or future.exception()
                    for other in futures:
                        other.cancel()
                else:
                    cache.execute("REPLACE INTO replies VALUES (?, ?)", [futures[future], json.dumps(future.result())])
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        if failure:
            raise InputError(
                f"The endpoint failed: {hidden(failure)}. Its replies so far are kept; run again to go on."
            )
        replies = [stored(key) for key in keys]
        if refusal and not any(replies):
            raise InputError(f"The endpoint refused every request: {hidden(refusal)}")
        if refusal:
            logger.warning("The endpoint refused %d requests: %r", replies.count(None), hidden(refusal))
        return replies


def _open_cache(endpoint: Endpoint) -> sqlite3.Connection:
    path = endpoint.cache or cached_assets_path("hybridmatch", "llm") / "replies.sqlite"
    try:
        cache = sqlite3.connect(path, isolation_level=None)
        cache.execute("CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT)")
    except sqlite3.Error as error:
        raise InputError(f"Can't keep replies in {path}: {error}") from error
    return cache
