import json
import math
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from prover3d.core.errors import Prover3DError
from prover3d.core.generate.llm.server import ServerGenerator
from prover3d.core.generate.types import Query
from prover3d.core.lean.types import State
from prover3d.core.settings import Settings


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body | {"key": self.headers["Authorization"], "path": self.path})
        if answer := self.server.answer(body):
            self.reply(*answer)

    def reply(self, status, value):
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("PROVER3D_API_KEY", raising=False)
    monkeypatch.setattr("urllib3.Retry.sleep", lambda *_: None)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.models, mock.requests, mock.url = ["llmstep"], [], f"http://127.0.0.1:{mock.server_port}"
        threading.Thread(target=mock.serve_forever, args=(0.01,)).start()
        yield mock
        mock.shutdown()


def propose(url, n=2, **options):
    found = ServerGenerator(url, Settings(), **options).propose(Query(State("", "⊢ p"), n))
    return [(candidate.tactic, candidate.logp) for candidate in found]


def choices(*texts, logprobs=None, reason="stop"):
    return 200, {"choices": [{"text": text, "finish_reason": reason, "logprobs": logprobs} for text in texts]}


@pytest.mark.parametrize(
    "logprobs", [{"token_logprobs": [-1, -0.5]}, {"content": [{"logprob": -1}, {"logprob": -0.5}]}]
)
@pytest.mark.parametrize("path", ["", "/v1/", "/v1/completions"])
def test_both_shapes_of_log_probabilities_are_summed(server, logprobs, path):
    server.answer = lambda _: choices("simp", "rfl", logprobs=logprobs)
    assert propose(server.url + path) == [("simp", -1.5), ("rfl", -1.5)]
    (request,) = server.requests
    assert (request["path"], request["prompt"]) == ("/v1/completions", "[GOAL]⊢ p[PROOFSTEP]")
    assert (request["n"], request["max_tokens"], request["key"]) == (2, 256, None)


def test_a_server_that_gives_one_bare_choice_is_asked_again(server):
    texts = iter(["simp", "rfl", "simp", "simp"])
    server.answer = lambda _: choices(next(texts))
    assert propose(server.url, 4) == [("simp", math.log(0.75)), ("rfl", math.log(0.25))]
    assert len({request["seed"] for request in server.requests}) == 4


def test_a_server_with_few_slots_gets_smaller_requests(server):
    server.answer = lambda body: (400, {}) if body["n"] > 2 else choices(*["simp"] * body["n"])
    assert propose(server.url, 8) == [("simp", 0)]
    assert [request["n"] for request in server.requests] == [8, 4, 2, 2, 2, 2]


def test_answers_that_were_cut_off_are_dropped(server):
    server.answer = lambda _: choices("simp [foo,", "rw [", reason="length")
    assert propose(server.url) == []


def test_a_busy_server_is_tried_again_but_not_for_ever(server):
    server.answer = lambda _: (503, {}) if len(server.requests) != 3 else choices("rfl")
    assert propose(server.url, 1) == [("rfl", 0)]
    with pytest.raises(Prover3DError, match="503"):
        propose(server.url, 1)
    assert len(server.requests) == 3 + 4


def test_a_silent_server_times_out(server):
    done = threading.Event()
    server.answer = lambda _: not done.wait()
    try:
        with pytest.raises(Prover3DError, match="timed out"):
            propose(server.url + "#llmstep", timeout=0.05)
    finally:
        done.set()


@pytest.mark.parametrize("status", [307, 401, 404])
def test_the_key_is_sent_once_and_shown_in_no_error(server, monkeypatch, status):
    monkeypatch.setenv("PROVER3D_API_KEY", "sesame\n")
    server.answer = lambda _: (status, {"error": "bad key sesame"})
    with pytest.raises(Prover3DError, match=str(status)) as caught:
        propose(server.url)
    assert [request["key"] for request in server.requests] == ["Bearer sesame"]
    assert "sesame" not in str(caught.value)


def test_an_address_with_a_secret_is_refused(server):
    for url in (server.url.replace("//", "//me:sesame@"), server.url + "?key=sesame"):
        with pytest.raises(Prover3DError, match="PROVER3D_API_KEY") as caught:
            propose(url)
        assert "sesame" not in str(caught.value)


def test_one_of_several_models_must_be_named(server):
    server.models, server.answer = ["a", "b"], lambda _: choices("rfl")
    with pytest.raises(Prover3DError, match="#a"):
        propose(server.url)
    propose(server.url + "#internlm/internlm2_5-step-prover", 1)
    (request,) = server.requests
    assert request["model"] == "internlm/internlm2_5-step-prover"
    assert request["prompt"].endswith("TACTIC: <|im_end|>\n<|im_start|>assistant\n")


def test_another_kind_of_server_is_recognised(server):
    server.answer = lambda _: (200, {"response": "simp"})
    with pytest.raises(Prover3DError, match="no OpenAI-compatible"):
        propose(server.url)
