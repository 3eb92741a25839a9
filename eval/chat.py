"""Ask an OpenAI-compatible endpoint many things, paying for each only once."""

import json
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


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    timeout: float = 120
    retries: int = 6
    concurrency: int = 4
    max_tokens: int = 512
    cache: str | None = None


def ask_all(endpoint: Endpoint, prompts: list[str]) -> list[str]:
    """A reply for each prompt. Replies are stored as they come, under a hash of the request."""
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
        return reply.choices[0].message.content or ""

    keys = [
        sha256(json.dumps([endpoint.url, endpoint.model, endpoint.max_tokens, p]).encode()).hexdigest() for p in prompts
    ]
    path = endpoint.cache or cached_assets_path("hybridmatch", "llm") / "replies.sqlite"
    with closing(sqlite3.connect(path, isolation_level=None)) as cache, client:
        cache.execute("CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT)")

        def stored(key: str) -> str | None:
            row = cache.execute("SELECT reply FROM replies WHERE key = ?", [key]).fetchone()
            return row and json.loads(row[0])

        missing = {key: prompt for key, prompt in zip(keys, prompts, strict=True) if stored(key) is None}
        pool, failure = ThreadPoolExecutor(endpoint.concurrency), None
        futures = {pool.submit(ask, prompt): key for key, prompt in missing.items()}
        try:
            for future in tqdm(as_completed(futures), "Asking", len(futures), leave=False, delay=2):
                if future.cancelled():
                    continue
                if future.exception():  # ask nothing more, but keep what is already on its way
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
        return [stored(key) or "" for key in keys]
