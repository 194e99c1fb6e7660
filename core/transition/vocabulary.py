"""Text as T5 tokens, with no symbol lost."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Any

PAD, END = 0, 1
_SPECIAL = 3


class Vocabulary:
    """ByT5's bytes, or a tokenizer's pieces and then 256 bytes, for what it lacks, such as `⊢`."""

    def __init__(self, tokenizer: Any = None) -> None:
        self.tokenizer = tokenizer
        self._first_byte: int = _SPECIAL if tokenizer is None else len(tokenizer)
        self.size = self._first_byte + 256
        self._has = cache(
            lambda character: character == " " or self._text(self._pieces(character)) == character
        )

    def _pieces(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _text(self, pieces: list[int]) -> str:
        return str(self.tokenizer.decode(pieces, skip_special_tokens=True))

    def _bytes(self, text: str) -> list[int]:
        first = self._first_byte
        return [first + byte for byte in text.encode()]

    def encode(self, text: str) -> list[int]:
        if self.tokenizer is None:
            return self._bytes(text)
        runs = ((known, "".join(run)) for known, run in groupby(text, self._has))
        return [token for known, run in runs for token in (self._pieces if known else self._bytes)(run)]

    def decode(self, tokens: Sequence[int]) -> str:
        """Spaces around bytes are as the tokenizer normalises them."""
        first = self._first_byte
        runs = groupby(
            (token for token in tokens if _SPECIAL <= token < self.size), lambda token: token >= first
        )
        return " ".join(
            bytes(token - first for token in run).decode(errors="replace") if raw else self._text(list(run))
            for raw, run in runs
        )
