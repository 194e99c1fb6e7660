import functools
import random

import pytest

from prover3d.app.tui.abbreviations import ABBREVIATIONS, finish, typed
from prover3d.app.tui.lines import fit, flat, lean, tactic, width, wrap
from prover3d.app.tui.panes.goal import compare


def type_in(keys):
    return finish(functools.reduce(typed, keys, ""))


def text_of(line):
    return "".join(text for text, _ in line)


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        (r"p \to q", "p → q"),
        (r"\top", "⊤"),
        (r"rw [\l h, \le]", "rw [← h, ≤]"),
        (r"exact \<h\1, h\2\>", "exact ⟨h₁, h₂⟩"),
        (r"\a\b", "αβ"),
        (r"\alp ", "α "),
        (r"s \ t", r"s \ t"),
        (r"\jjj", "⊔jj"),
        (r"\%", r"\%"),
    ],
)
def test_abbreviations_turn_into_signs(keys, text):
    assert type_in(keys) == text


def test_every_abbreviation_can_be_typed():
    assert {name: type_in(f"\\{name} ") for name in ABBREVIATIONS} == {
        name: f"{sign} " for name, sign in ABBREVIATIONS.items()
    }


def test_highlighting_wrapping_and_comparing_lose_no_character():
    rng = random.Random(0)
    pieces = [
        "simp",
        " ",
        "  ",
        "[",
        "/-",
        '"',
        "«",
        "⊢",
        "漢字",
        "𝓝",
        "\t",
        "\x1b",
        "x" * 30,
        " : ",
        "sorry",
        "\r",
    ]
    for _ in range(300):
        text, other = ("".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(2))
        room = rng.randrange(4, 40)
        assert text_of(lean(text)) == text_of(tactic(text)) == text
        assert text_of(list(compare(other, text))[-1])[2:] == text
        assert width(fit(lean(text), room)) == room
        rows = list(wrap(list(lean(text)), room, 4))
        assert all(width(row) <= room for row in rows)
        assert "".join(map(text_of, rows)).replace(" ", "") == flat(text).replace(" ", "")
