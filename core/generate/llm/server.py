"""`server:URL`: tactics from an OpenAI-compatible completion server."""

import os
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import msgspec
import urllib3
from msgspec import Struct

from prover3d.core.errors import Prover3DError
from prover3d.core.extras import needs_extra
from prover3d.core.generate.llm.prompts import Completion, candidates, choose_format, render
from prover3d.core.generate.types import Candidate, Query
from prover3d.core.lean.types import TacticRunner
from prover3d.core.settings import Settings

KEY = "PROVER3D_API_KEY"
_RETRIES = urllib3.Retry(
    total=3,
    status_forcelist=(408, 429, 502, 503, 504),
    allowed_methods=None,
    backoff_factor=0.25,
    respect_retry_after_header=False,  # It may ask for hours.
    raise_on_status=False,
)
# The completions endpoint applies no chat template. This is InternLM's.
_TURN, _END_OF_TURN = "<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n", "<|im_end|>"

Reply = TypeVar("Reply")


class _Token(Struct):
    logprob: float | None = None


class _Logprobs(Struct):
    token_logprobs: list[float | None] | None = None  # vLLM and OpenAI
    content: list[_Token] | None = None  # llama.cpp


class _Choice(Struct):
    text: str
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    def completion(self) -> Completion:
        given = self.logprobs or _Logprobs()
        values = given.token_logprobs or [token.logprob for token in given.content or ()]
        known = [value for value in values if value is not None]
        return Completion(self.text, sum(known) if known else None, len(known))


class _Choices(Struct):
    choices: list[_Choice]


class _Model(Struct):
    id: str


class _Models(Struct):
    data: list[_Model]


class _BadRequest(Prover3DError):
    """The server understood, and said no."""


def _address(url: str) -> tuple[str, str]:
    """The API's root, and the model named after `#`."""
    example = "Give one such as server:http://localhost:8000/v1#MODEL."
    try:
        parts = urlsplit(url)
    except ValueError:
        raise Prover3DError(f"The server's address is no URL. {example}") from None
    if "@" in url.partition("#")[0] or parts.query:
        # Records store the settings, and with them this address.
        raise Prover3DError(f"A server's address may hold no password or query. Put the key in {KEY}.")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise Prover3DError(f"'{url}' is no server's address. {example}")
    path = parts.path.rstrip("/").removesuffix("/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc}{path}", unquote(parts.fragment)


class ServerGenerator:
    slow = True

    def __init__(
        self,
        url: str,
        settings: Settings,
        notify: Callable[[str], None] | None = None,
        *,
        timeout: float = 60,
    ) -> None:
        self._root, model = _address(url)
        self._key = os.environ.get(KEY, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise Prover3DError(f"{KEY} holds characters that no key has. Set it again.")
        self._http = urllib3.PoolManager(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=urllib3.Timeout(connect=min(timeout, 5), read=timeout),
            retries=_RETRIES,
        )
        self._model = model or self._only_model()
        self._format = form = choose_format(self._model, settings)
        if settings.temperature == 0:
            raise Prover3DError("A server cannot search with beams. Give a --temperature above 0.")
        self._seconds = settings.time
        self._at_once = 128
        self._retriever = None
        if form.retriever:
            with needs_extra("torch", "A retriever"):
                from prover3d.core.generate.llm.retriever import Retriever

            self._retriever = Retriever(form.retriever, settings, notify)

    def _only_model(self) -> str:
        names = [model.id for model in self._ask("models", None, _Models).data]
        if len(names) != 1:
            raise Prover3DError(
                f"{self._root} serves {len(names)} models. "
                f"Name one, as in server:{self._root}#{names[0] if names else 'MODEL'}."
            )
        return names[0]

    def prepare(self, runner: TacticRunner) -> None:
        if self._retriever:
            self._retriever.prepare(runner)

    def propose(self, query: Query) -> Sequence[Candidate]:
        form, deadline = self._format, time.monotonic() + self._seconds
        prompt = render(form, query, self._retriever.premises(query.state.text) if self._retriever else [])
        body = {
            "model": self._model,
            "prompt": _TURN.format(prompt) if form.chat else prompt,
            "max_tokens": form.max_tokens,
            "temperature": form.temperature or 1.0,
            "logprobs": 1,
        }
        if stops := ["\n"] * form.one_line + [_END_OF_TURN] * form.chat:
            body["stop"] = stops
        choices: list[_Choice] = []
        while len(choices) < query.n and not (choices and time.monotonic() > deadline):
            seed = (query.seed * 4096 + len(choices)) % (1 << 31)
            choices += self._complete(body | {"seed": seed}, query.n - len(choices))
        finished = [choice.completion() for choice in choices if choice.finish_reason != "length"]
        return candidates(form, finished, f"server:{self._model}")

    def _complete(self, body: dict[str, Any], wanted: int) -> list[_Choice]:
        """At least one choice. llama.cpp refuses more than it has slots, and Ollama gives one regardless."""
        n = first = min(wanted, self._at_once)
        while True:
            try:
                choices = self._ask("completions", body | {"n": n}, _Choices).choices
                break
            except _BadRequest:
                if n == 1:
                    raise
                n //= 2
        if n < first:
            self._at_once = n
        if not choices:
            raise Prover3DError(f"{self._root} answered with no completion. Look at the server's log.")
        return choices[:n]

    def _ask(self, path: str, body: dict[str, Any] | None, kind: type[Reply]) -> Reply:
        url = f"{self._root}/{path}"
        try:
            # No redirects: the goal and the key go only where the user sent them.
            response = self._http.request("GET" if body is None else "POST", url, json=body, redirect=False)
        except urllib3.exceptions.HTTPError as error:
            cause = self._scrubbed(str(getattr(error, "reason", error)))
            raise Prover3DError(f"No answer from {url}: {cause}. Check that the server is running.") from None
        if response.status in (401, 403):
            raise Prover3DError(
                f"{url} refused the key ({response.status}). Set {KEY} to one that it accepts."
            )
        if response.status != 200:
            failure = _BadRequest if response.status in (400, 422, 500) else Prover3DError
            said = self._scrubbed(response.data.decode(errors="replace"))
            model = "the model's name" if body else "name the model after a # in it"
            raise failure(f"{url} answered {response.status}: {said}. Check the address, and {model}.")
        try:
            return msgspec.json.decode(response.data, type=kind)
        except msgspec.DecodeError as error:
            raise Prover3DError(f"{url} is no OpenAI-compatible API: {error}. Check the address.") from None

    def _scrubbed(self, text: str) -> str:
        """Servers quote keys back, and errors end up in records."""
        return " ".join((text.replace(self._key, "[key]") if self._key else text).split())[:300]
