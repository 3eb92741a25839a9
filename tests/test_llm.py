import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from servers import serve
from tiny import read_lines, write_lines

from hybridmatch.eval.llm import fill, opening, parse_keyphrases, parse_rating

KEY = "sk-stand-in-secret"


def say(request, content, finish_reason="stop"):
    message = {"role": "assistant", "content": content}
    request.reply({"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})


@pytest.fixture
def ask(command, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    write_lines(
        Path("data.jsonl"), [{"id": w, "text": f"about {w}", "keyphrases": [w]} for w in ("jazz", "reef", "yeast")]
    )
    endpoint = ["--llm-model", "m", "--llm-cache", "cache.sqlite", "--llm-concurrency", "1"]
    return lambda name, url, *more: command(name, "data.jsonl", "--llm-url", url, *endpoint, *more)


@pytest.mark.parametrize(
    "reply",
    ['["a b", "c"]', 'Sure:\n```json\n["a b", "c"]\n```', "1. a b\n2. **c**: why", "- a b\n- c", "Keywords: a b, c.",
     "1. These are the best:\n- a b\n- c", "1. **a b** - why\n2. c", '["a b", "c"]\n- a note',
     '<think>["x"]</think>["a b", "c"]', 'Perhaps ["x"].\n</think>\n\n- a b\n- c'],
)  # fmt: skip
def test_replies_that_parse(reply):
    assert parse_keyphrases(reply) == ["a b", "c"]


@pytest.mark.parametrize(
    "reply", ["", "Sorry, I can't help.", "No idea", "Sadly, the text is empty.", '["a b", "c', "[1, 2]", "word " * 20]
)
def test_replies_that_do_not(reply):
    assert parse_keyphrases(reply) is None


@pytest.mark.parametrize(
    ("reply", "rating"),
    [("Fine. Rating: 7", 7), ("**Rating:** [[10]]", 10), ("8", 8), ("Rating (1-10): 8", 8),
     ("Rating: 6/10", 6), ("Rating: 4/5", None), ("Rating: 3? No.</think>9", 9),
     ("Rating: 11", None), ("Rating: 7.5", None), ("3 of them are good", None)],
)  # fmt: skip
def test_ratings(reply, rating):
    assert parse_rating(reply) == rating


def test_prompts_take_any_text():
    assert fill('{"a": {k}} {document}', k=5, document="{k} \\1") == '{"a": 5} {k} \\1'
    assert (opening("a b\nc d ", 3), opening("a b", 3)) == ("a b\nc", "a b")


def test_limits_and_time_outs_are_retried_and_junk_is_counted(ask):
    seen = []

    def respond(request):
        seen.append(request.headers["Authorization"])
        if len(seen) == 1:
            return request.reply({}, 429, Retry_After_Ms=1)
        if len(seen) == 2:
            return time.sleep(3)
        say(request, '["jazz"]' if b"jazz" in request.body else "I would rather not")

    with serve(respond) as url:
        _, out, err = ask("benchmark", url, "--systems", "llm", "--format", "jsonl", "--llm-timeout", "1")
    row = json.loads(out)
    assert (row["f1@1"], row["unparsed"]) == (pytest.approx(1 / 3), 2)
    assert "2 of 3 replies could not be parsed" in err
    assert seen == [f"Bearer {KEY}"] * 5


def test_a_broken_audit_resumes_without_paying_twice_or_showing_the_key(ask):
    paid, broken = [], [True]

    def respond(request):
        if broken and b"yeast" in request.body:
            return request.reply({"error": {"message": f"Bad key {KEY}"}}, 401)
        paid.append(request.body)
        say(request, "Rating: 2" if b"reef" in request.body else "Rating: 9")

    with serve(respond) as url:
        status, _, err = ask("audit", url)
        assert (status, KEY in err, "Bad key" in err) == (2, False, True)
        broken.clear()
        assert [row["rating"] for row in read_lines(ask("audit", url, "--format", "jsonl")[1])] == [9, 2, 9]
        assert ask("audit", url, "--worst", "1", "--plot", "a.png")[1].splitlines()[-1].startswith("reef")
    assert len(paid) == 3
    assert KEY.encode() not in Path("cache.sqlite").read_bytes()


def test_a_redirect_is_not_followed(ask):
    elsewhere = []
    with serve(elsewhere.append) as other, serve(lambda request: request.reply({}, 307, Location=other)) as url:
        assert ask("audit", url)[0] == 2
    assert elsewhere == []


def test_one_refused_document_does_not_stop_the_rest(ask):
    with serve(lambda r: r.reply({}, 400) if b"reef" in r.body else say(r, [{"text": "Rating: 9"}])) as url:
        assert [row["rating"] for row in read_lines(ask("audit", url, "--format", "jsonl")[1])] == [9, None, 9]


def test_a_reply_that_was_cut_off_is_neither_scored_nor_kept(ask, caplog):
    reasons = {b"reef": "length"}

    def ratings():
        return [row["rating"] for row in read_lines(ask("audit", url, "--format", "jsonl")[1])]

    with serve(lambda r: say(r, "Rating: 1", reasons.get(b"reef") if b"reef" in r.body else "stop")) as url:
        assert ratings() == [1, None, 1]
        assert "Raise --llm-max-tokens" in caplog.text
        reasons.clear()
        assert ratings() == [1, 1, 1]

        with closing(sqlite3.connect("cache.sqlite", isolation_level=None)) as cache:  # as 0.2.0 stored replies
            for number, reply in enumerate(["Rating: 7", "word " * 510 + "Rating: 7", ""], 1):
                cache.execute("UPDATE replies SET reply = ? WHERE rowid = ?", [json.dumps(reply), number])
        assert sorted(ratings()) == [1, 1, 7]


def test_parameters_that_an_endpoint_refuses_are_changed_once(ask):
    asked = []

    def respond(request):
        asked.append(json.loads(request.body))
        if refused := {"max_tokens", "temperature"} & asked[-1].keys():
            return request.reply({"error": {"message": f"Unsupported parameter: '{min(refused)}'"}}, 400)
        say(request, "Rating: 9")

    with serve(respond) as url:
        assert [row["rating"] for row in read_lines(ask("audit", url, "--format", "jsonl")[1])] == [9, 9, 9]
    assert [body.get("max_completion_tokens") for body in asked] == [None, 512, 512, 512, 512]
