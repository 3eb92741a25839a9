import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
from threading import Event, Semaphore

import pytest
from hypothesis import given
from hypothesis import strategies as st
from serving import Client, reply, running
from tiny import phrases

from hybridmatch import Extractor
from hybridmatch.eval.serve_load import send_load
from hybridmatch.serve import bodies
from hybridmatch.serve.lane import WORKERS, Lane
from hybridmatch.serve.schema import Keyphrase
from hybridmatch.text_options import OPTION_NAMES

TEXT = "😀 People talk about wild yeast near old towns. A solar panel and some wild yeast."
SECRET = "my diagnosis is a private matter, and nobody else may read it"
LONG = " " * 60_000
VOCABULARY = [f"phrase number {number}" for number in range(200)]


@pytest.fixture(scope="module")
def library(checkpoint):
    return Extractor(checkpoint, dtype="float32")


@pytest.fixture(scope="module")
def client(library):
    with running(library) as client:
        yield client


@pytest.fixture
def model(monkeypatch):
    """Notes each call. A text that says "hold" waits for `release`, and one that says "fail" raises."""

    class Model:
        def __init__(self):
            self.calls, self.held, self.release = [], Semaphore(0), Event()

    def call(extractor, texts):
        model.calls.append(texts)
        if any("hold" in text for text in texts):
            model.held.release()
            assert model.release.wait(60)
        if any("fail" in text for text in texts):
            raise KeyError(texts)
        return original(extractor, texts)

    model, original = Model(), Extractor.__call__
    monkeypatch.setattr(Extractor, "__call__", call)
    yield model
    model.release.set()


def hold(client, model, text="hold"):
    connection = client.send({"inputs": text})
    assert model.held.acquire(timeout=60)
    return connection


def assert_same(served, expected):
    assert served == [record | {"score": pytest.approx(record["score"], abs=2e-4)} for record in expected]


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"top_k": None, "threshold": 0, "min_words": 2, "max_words": 3, "style": "balanced", "language": "en"},
        {"candidates": {"food": ["wild yeast"]}, "explain": True},
        {"candidates": [*VOCABULARY, "solar panel"]},
        {"focus": ["solar"], "exclude": ["wild yeast"], "stop_words": ["towns"], "diversity": 0.5, "batch_size": 1},
    ],
)
def test_it_returns_what_the_library_does(client, library, parameters):
    status, records = client({"inputs": TEXT, "parameters": parameters})
    assert status == 200
    assert records
    assert records == library(TEXT, **parameters)
    assert all(record.keys() <= Keyphrase.model_fields.keys() for record in records)


def test_lists_keep_their_order_across_turns_and_lanes(client, library):
    texts = [f"{TEXT} {number}" if number % 3 else None for number in range(70)]
    for inputs in ([], [""], texts, [TEXT, LONG + TEXT, "half an emoji \ud83d jazz"]):
        status, results = client({"inputs": inputs, "parameters": None})
        assert status == 200
        for served, expected in zip(results, library(inputs), strict=True):
            assert_same(served, expected)


def test_the_servers_options_are_defaults(checkpoint):
    with running(Extractor(checkpoint, dtype="float32", top_k=1, candidates=["wild yeast", "solar panel"])) as client:
        assert len(client({"inputs": TEXT})[1]) == 1
        assert set(phrases(client({"inputs": TEXT, "parameters": {"top_k": 9}})[1])) == {"wild yeast", "solar panel"}


def test_a_path_or_a_url_is_only_text(client, library, tmp_path):
    (tmp_path / "list.txt").write_text(TEXT)
    for name in (str(tmp_path / "list.txt"), f"{client.url}/health"):
        assert client({"inputs": name})[1] == library(name)
        assert client({"inputs": TEXT, "parameters": {"candidates": name}})[0] == 422


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        (f'{{"inputs": "{SECRET}'.encode(), 400, "Unterminated string starting at: line 1 column 12"),
        (f'{{"inputs": "é{SECRET}"}}'.encode("cp1252"), 400, "not UTF-8, at byte 12"),
        (b"[" * 100_000, 400, "nested too deeply"),
        ([SECRET], 422, 'The body must be {"inputs"'),
        ({"text": SECRET}, 422, "inputs: Field required"),
        ({"inputs": SECRET, "model": "other"}, 422, "It has 'model'"),
        ({"inputs": {SECRET: SECRET}}, 422, "inputs: Input should be a valid string"),
        ({"inputs": None}, 422, "inputs: Input should be a valid string"),
        ({"inputs": [SECRET, [SECRET]]}, 422, "inputs[1]: Input should be a valid string"),
        ({"inputs": [""] * 1001}, 422, "at most 1000 items"),
        ({"inputs": "", "parameters": SECRET}, 422, "parameters: Input should be an object"),
    ]
    + [
        ({"inputs": SECRET, "parameters": parameters}, 422, cause)
        for parameters, cause in [
            ({"topk": 3}, "Did you mean 'top_k'?"),
            ({"model": "other"}, "Unknown option 'model'"),
            ({SECRET: 1}, "Unknown option"),
            ({"top_k": SECRET}, "parameters.top_k: Input should be a valid integer"),
            ({"top_k": True}, "parameters.top_k: Input should be a valid integer"),
            ({"top_k": 0}, "top_k must be a whole number of 1 or more"),
            ({"top_k": 10**30}, "less than or equal to 1000000"),
            ({"threshold": float("nan")}, "threshold must be a number from 0 to 1"),
            ({"style": "short"}, "style must be one of"),
            ({"style": SECRET}, "at most 32 characters"),
            ({"language": "klingon"}, "language must be an ISO 639-1 code"),
            ({"candidates": {SECRET: SECRET}}, "parameters.candidates: Input should be a valid list"),
            ({"exclude": ["jazz", SECRET * 4]}, "parameters.exclude[1]: String should have at most 100"),
            ({"focus": SECRET * 20}, "focus has over 500 characters"),
            ({"candidates": VOCABULARY * 60}, "over 200,000 characters"),
        ]
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_gets_its_cause_and_none_of_its_text(client, body, status, cause):
    answer = client(body)
    assert answer[0] == status
    assert cause in answer[1]["error"]
    assert SECRET not in answer[1]["error"]


@pytest.mark.parametrize(
    "parameters",
    [
        {"exclude": ["x " * length for length in range(1, 50)]},
        {"candidates": ["x " * length for length in range(1, 50)]},
        {"candidates": {f"label {number}": ["x"] for number in range(1100)}},
    ],
)
def test_phrases_that_match_each_word_many_times_are_refused(client, parameters):
    assert client({"inputs": "x " * 10, "parameters": parameters})[0] == 200
    status, failure = client({"inputs": "x " * 1000, "parameters": parameters})
    assert status == 422
    assert "match over 1,000,000 words" in failure["error"]


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(exclude_categories=()))
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=4)


@given(st.dictionaries(st.sampled_from([*OPTION_NAMES, "\ud83d"]), VALUES, max_size=2))
def test_no_parameters_make_it_fail(client, parameters):
    assert client({"inputs": TEXT, "parameters": parameters})[0] in (200, 422)


def test_a_large_body_is_refused_before_it_is_read(client):
    refusal = (413, {"error": "The body is over the limit of 300,000 bytes."})
    assert client(b"", Content_Length=300_001) == refusal
    assert client(b" " * 5_000_000) == refusal
    assert client(b" " * 30_000_000, Connection="close") == refusal  # as urllib sends it
    assert client(iter([b" " * 100_001] * 3)) == refusal  # in chunks, with no length
    assert client(b'{"inputs": ""}'.ljust(300_000)) == (200, [])


def test_a_connection_outlives_a_refusal(client, monkeypatch):
    monkeypatch.setattr(bodies, "DISCARD_SECONDS", 600)
    connection = client.send(b"{")
    for body, status in ((b" " * 400_000, 400), (b"{}", 413), (b'{"inputs": ""}', 422)):
        response = connection.getresponse()
        assert (response.status, bool(response.read())) == (status, True)
        connection.request("POST", "/extract", body)
    assert reply(connection) == (200, [])


def test_a_stalled_body_gives_up_its_place(library, monkeypatch):
    monkeypatch.setattr(bodies, "BODY_SECONDS", 0.2)
    with running(library, max_queue=1) as client:
        assert client(b"{", Content_Length=9)[0] == 408
        assert client({"inputs": TEXT})[0] == 200


def test_the_token(library):
    with running(library, token="s3cret") as client:
        for wrong in ("", "s3cret", "Bearer", "Bearer s3cre", "Basic s3cret", "Bearer sécret"):
            assert client(b"", Content_Length=99, Authorization=wrong)[0] == 401
        assert client({"inputs": TEXT}, Authorization="bearer s3cret") == (200, library(TEXT))
        assert client(path="/health") == (200, {"status": "ok"})
        assert client(path="/openapi.json")[1]["paths"]["/extract"]["post"]["security"]


def test_the_openapi_document_has_every_option(client):
    document = client(path="/openapi.json")[1]
    assert list(document["components"]["schemas"]["Parameters"]["properties"]) == OPTION_NAMES
    assert "code points" in document["components"]["schemas"]["Keyphrase"]["description"]
    assert client(document["components"]["schemas"]["Extraction"]["examples"][0])[0] == 200


def test_a_full_queue_refuses_and_health_answers(library, model):
    with running(library, max_queue=2) as client:
        accepted = [hold(client, model), hold(client, model)]
        assert client({"inputs": TEXT}) == (503, {"error": "The queue is full: it holds 2 requests. Try again."})
        assert client(path="/health")[0] == 200
        model.release.set()
        assert [reply(connection)[0] for connection in accepted] == [200, 200]
        assert client({"inputs": TEXT})[0] == 200


def test_slow_requests_hold_up_no_others(library, model):
    with running(library, max_queue=8) as client:
        accepted = [hold(client, model, "hold" + LONG) for _ in range(WORKERS)]
        assert client({"inputs": LONG})[0] == 503
        assert client({"inputs": TEXT, "parameters": {"exclude": VOCABULARY}})[0] == 503
        assert client({"inputs": TEXT})[0] == 200
        model.release.set()
        assert [reply(connection)[0] for connection in accepted] == [200, 200]


def test_a_list_takes_turns_whatever_its_batch_size(client, model):
    assert client({"inputs": ["jazz"] * 130, "parameters": {"batch_size": 1000}})[0] == 200
    assert list(map(len, model.calls)) == [64, 64, 2]


def test_a_client_that_leaves_gives_up_its_place(library, model):
    with running(library, max_queue=1) as client:
        hold(client, model).close()
        assert any(client({"inputs": TEXT})[0] == 200 for _ in range(1000))
        model.release.set()


def test_turns_with_equal_options_go_together_and_fail_alone(library, model, monkeypatch):
    monkeypatch.setattr("hybridmatch.serve.lane.WORKERS", 1)
    lane = Lane(library)

    async def queue():
        def turn(text, **options):
            return asyncio.ensure_future(lane.extract([text], library.options_with(options)))

        first = turn("hold")
        await asyncio.to_thread(model.held.acquire)
        turns = [turn("jazz"), turn("tax law", top_k=5), turn("gone"), turn("fail"), turn("coral reef", top_k=5)]
        await asyncio.sleep(0)
        turns[2].cancel()
        await asyncio.sleep(0)
        model.release.set()
        return await asyncio.gather(first, *turns, return_exceptions=True)

    _, jazz, tax, _, failed, reef = asyncio.run(queue())
    assert model.calls[1:] == [["jazz", "fail"], ["jazz"], ["fail"], ["tax law", "coral reef"]]
    assert isinstance(failed, KeyError)
    for [served], text in ((jazz, "jazz"), (tax, "tax law"), (reef, "coral reef")):
        assert json.loads(served)[0]["keyphrase"] in text


def test_a_failure_is_logged_without_the_text(client, model, caplog):
    assert client({"inputs": f"fail {SECRET}"}) == (500, {"error": "Extraction failed with KeyError."})
    assert "KeyError" in caplog.text
    assert SECRET not in caplog.text


def test_under_load_each_client_gets_its_own_answer(client, library):
    texts = [f"{'old ' * number}towns and jazz" for number in range(20)]
    load = asyncio.run(send_load(client.port, texts, 16, 0.3))
    assert load.sent == len(load.latencies) >= 16
    expected = library(texts)
    for number, body in load.replies:
        assert_same(json.loads(body), expected[number])


def test_the_load_generator_counts_refusals_as_lost(library):
    with running(library, token="s3cret") as client:
        load = asyncio.run(send_load(client.port, [TEXT], 2, 0.2))
    assert load.sent
    assert not load.latencies


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_the_command_finishes_what_it_accepted_and_logs_no_text():
    command = [sys.executable, "-m", "hybridmatch_cli", "serve", "--port", "0", "--top-k", "2"]
    environment = os.environ | {"HYBRIDMATCH_TOKEN": "s3cret\n", "OMP_NUM_THREADS": "2"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as server:
        try:
            line = next(line for line in server.stdout if line.startswith("Serving"))
            assert line.startswith("Serving on http://127.0.0.1:")
            client = Client(int(line.rpartition(":")[2]))
            assert client({"inputs": SECRET}, "/extract?inputs=diagnosis")[0] == 401
            texts = [f"{SECRET}. Solar panels. " * 700] * 3 + [TEXT] * 3
            accepted = [client.send({"inputs": text}, Authorization="Bearer s3cret") for text in texts]
            assert client(path="/health")[0] == 200  # it came after them, so they are in
            server.send_signal(signal.SIGTERM)
            assert [(status, len(records)) for status, records in map(reply, accepted)] == [(200, 2)] * 6
            assert server.wait(60) == 0
            assert server.stdout.read() == ""
        finally:
            server.kill()


def test_the_command_says_why_it_cannot_start(command, checkpoint, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = ("serve", "--model", checkpoint, "--backend", "torch", "--port", taken.getsockname()[1])
        status, _, error = command(*arguments)
        assert status == 2
        assert "Can't listen on '127.0.0.1'" in error
        assert "--max-bytes can be at most" in command(*arguments, "--max-bytes", 10**8)[2]
        monkeypatch.setenv("HYBRIDMATCH_TOKEN", "")
        assert "HYBRIDMATCH_TOKEN is empty" in command(*arguments)[2]
