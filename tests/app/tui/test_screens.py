"""What the screens show and how they answer keys, on records written here."""

import random

import msgspec
import pytest
from textual import events
from textual.color import Color

from prover3d.app.tui import keys
from prover3d.app.tui.dialogs import Confirmation
from prover3d.app.tui.outline import Outline, above, goal_item, step_item
from prover3d.core.generate.types import Candidate
from prover3d.core.lean.types import Hole, Verdict
from prover3d.core.search.events import (
    Checked,
    Deriving,
    Drawn,
    Idle,
    NodeAdded,
    NodeChanged,
    Predicted,
    Proposed,
    Ran,
    Running,
    Started,
)
from prover3d.core.settings import Settings
from prover3d.sessions.engine.protocol import Reviewed, Usage
from prover3d.sessions.records import RecordWriter
from prover3d.sessions.records.attempt import Attempt
from prover3d.sessions.records.replay import Replay
from prover3d.sessions.runs.folder import Row
from prover3d.themes.palettes import THEMES
from prover3d.themes.roles import Roles

HOSTILE = "[foo] xs[i] [/x] :a: \x1b[31m"
SHOWN = "[foo] xs[i] [/x] :a: \\x1b[31m"


def started(name="t", workers=1):
    return Started(0, Hole("T.lean", 2, 2, 2, 7, name, "tactic"), Settings(workers=workers), "4.33.0", "")


def ran(edge, node, tactic, children=(), status=None, candidate=None, message=""):
    status = status or ("progress" if children else "solved")
    return Ran(0, edge, node, candidate, tactic, status, 0.003, tuple(children), message, (), False)


def story(text="x"):
    """A split, a proved branch, a merge and a failure."""
    tactics = (f"simp {text}", "cases n", "omega", "rfl")
    # The last lies next to the first.
    embeddings = bytes([127, 0, 0, 0, 127, 0, 0, 0, 127, 120, 40, 0])
    predicted = Predicted([0.21, 0.1, 0.58, 0.9], [0.004] * 4, [0.3] * 4, embeddings)
    return [
        started(text),
        NodeAdded(0, 0, 0, f"h : {text}\n⊢ a + b = c", 1),
        Proposed(0, 0, tuple(Candidate(t, -i, text) for i, t in enumerate(tactics)), predicted, 0.009, 0.003),
        Drawn(0, 0, (0, 1), [0.71, 0.66, 0.39, 0.24], 0.001),
        Running(0, 0, tactics[:2]),
        ran(0, 0, tactics[0], status="error", candidate=0, message=f"no: {text}"),
        NodeAdded(0, 1, 1, f"case zero\nh : {text}\n⊢ a + 0 = c", 1),
        NodeAdded(0, 2, 1, f"case succ\n⊢ {text}", 1),
        ran(1, 0, "cases n", (1, 2), candidate=1),
        Running(0, 1, ("rfl",)),
        ran(2, 1, f"rfl {text}"),
        NodeChanged(0, 1, "proved", 2),
        Running(0, 0, ("skip",)),
        ran(3, 0, "skip", (2,)),
        Checked(0, Verdict("rejected", "", text), 0.1),
    ]


@pytest.fixture
def record(tmp_path):
    def record(happened):
        with RecordWriter(tmp_path / "attempt.jsonl.gz") as write:
            for event in happened:
                write(event)
        return Replay(tmp_path / "attempt.jsonl.gz")

    return record


def at_once():
    """Two workers at one goal, and a third at a slow rule, which adds a candidate."""
    _, root, proposed, drawn, *_ = story()
    more = Predicted([0.5] * 5, [0.004] * 5, [0.3] * 5, proposed.predicted.embeddings + bytes([0, 90, 90]))
    return [
        started(workers=4),
        root,
        proposed,
        drawn,
        Running(0, 0, ("simp x", "cases n"), 0),
        Deriving(0, 0, HOSTILE, 2),
        Drawn(0, 0, (2,), [0, 0, 0.6, 0.4], 0.001),
        Running(0, 0, ("omega",), 1),
        Proposed(0, 0, (*proposed.candidates, Candidate("late", -9, "rule")), more, 0.5, 0.003),
        Idle(0, 2),
        Running(0, 0, ("rfl",), 3),
        msgspec.structs.replace(ran(0, 0, "omega", status="error", candidate=2), worker=1),
        Idle(0, 1),
        ran(1, 0, "simp x", status="error", candidate=0),
    ]


async def test_each_worker_is_shown_with_its_goal_and_its_tactic_or_rule(explore, record):
    def row(text):
        return next(line for line in user.screen.split("\n")[5:] if f"{text}  " in line and "%" in line)

    async with explore(record(at_once()), size=(160, 50)) as user:
        assert "worker 1 ● #0 cases n" in user.screen and "worker 4 ● #0 rfl" in user.screen
        assert "worker 2 idle" in user.screen and "worker 3 idle" in user.screen
        await user.press("b", "b", "3", "j")
        assert "worker 1 ● #0 simp x" in user.screen and "worker 2 ● #0 omega" in user.screen
        assert "worker 3 ● #0 rule [foo] xs[i]" in user.screen and "late" not in user.screen
        assert "running" in row("simp x") and "running" in row("omega") and "queued" in row("cases n")
        assert "0.71" in row("simp x"), "it keeps the chance of the draw that picked it"
        await user.press("n", "3", "G")
        assert "▌" in row("late") and "–" in row("late") and "worker 3 idle" in user.screen


async def test_workers_that_do_not_fit_are_counted(explore, record):
    happened = [started(workers=64), story()[1], *(Running(0, 0, ("rfl",), w) for w in range(0, 64, 2))]
    async with explore(record(happened), size=(80, 24)) as user:
        assert "worker 1 ● #0 rfl" in user.screen and "59 more, 29 busy" in user.screen


def test_a_worker_is_free_after_its_tactics_though_no_event_says_so():
    attempt = Attempt(started(), story()[1:6])
    assert attempt.queues(attempt.roots[0]) == [("cases n",)]
    assert Attempt(started(), story()[1:9]).busy == {}


async def test_text_stays_text_in_every_widget(explore, record):
    async with explore(record(story(HOSTILE)), size=(240, 50)) as user:
        screen = user.app.screen
        await user.press("3", "/", *"simp", "enter")
        await user.press("1", "j", "j", "j", "3")
        await user.press("u", "u", "3")
        for pane in (screen.headline, *screen.panes.by_number.values()):
            if pane is screen.panes.script:
                continue
            text = " ".join(pane.render_line(y).text.strip() for y in range(pane.size.height))
            assert (SHOWN[:9] if pane is screen.panes.map else SHOWN) in text, pane
        await user.press("1", "j", "j")
        assert f"rfl {SHOWN}" in screen.panes.script.render_line(1).text

        screen.tell(f"told {HOSTILE}")
        await user.see(f"told {SHOWN}", patience=5)
        await user.press("/")
        screen.prompt.input.post_message(events.Paste(f"{HOSTILE}\nmore"))
        await user.see(f"find>  {SHOWN}⏎more", patience=5)
        assert "\x1b" not in user.screen

        review = Reviewed((), Verdict("conditional", "", HOSTILE), f"--- a\n+++ a\n+{HOSTILE}")
        await user.app.push_screen(Confirmation(HOSTILE, review))
        await user.until(lambda: user.screen.count(SHOWN) >= 3, patience=5)
        assert f"Write {SHOWN}?" in user.screen
        assert f"+ {SHOWN}" in user.screen


async def test_the_panes_explain_the_search(explore, record):
    async with explore(record(story())) as user:
        rows = [" ".join(row.split()) for row in user.screen.split("\n")]
        assert any("● simp x 0.0 21% 4ms ━━━╸─ 0.71 ✗ error 3ms" in row for row in rows)
        assert any("↪ skip = #2" in row for row in rows)
        assert "▸ ✗ 1 failed" in user.screen

        await user.press("3", "G")
        assert "not picked, with a chance of 0.24" in user.screen
        assert "most like simp x  picked, cosine 0.95" in user.screen
        await user.press("g")
        assert "Lean      no: x" in user.screen
        await user.press(">", ">", ">", ">")
        assert user.app.screen.panes.candidates.order == [1, 0, 2, 3]
        await user.press("6")
        assert "◆ cases n" in user.screen or "cases n ◆" in user.screen

        await user.press("1", "j", "j", "F")
        assert "- ⊢ a + b = c" in user.screen
        assert "+ ⊢ a + 0 = c" in user.screen
        assert "✗ simp x" in user.screen
        await user.press("d")
        assert "⊢ a + b = c" not in user.screen
        await user.press("/", *"skip", "enter")
        await user.press("enter")
        assert user.app.screen.panes.tree_pane.selected.key == ("goal", 2)

        user.app.screen.status.measure(Usage("cuda:0", "H100, 63% load, 3.1 of 80.0 GiB", 63, 2**29))
        user.app.screen.show_bars()
        await user.see("model on cuda:0 │ H100, 63% load, 3.1 of 80.0 GiB ▆", patience=5)
        assert "generate 9ms, filter 4ms" in user.screen


async def test_a_small_terminal_keeps_the_goal_and_no_key_breaks_it(explore, record):
    async with explore(record(story()), size=(80, 24)) as user:
        for number in "134567":
            await user.press(number)
            assert "⊢ a + b = c" in user.screen
        groups = [keys.MOVING, keys.TREE, keys.CANDIDATES, keys.VIEW, keys.REPLAY, keys.PANES]
        known = [binding.key.partition(",")[0] for group in groups for binding in group]
        rng = random.Random(0)
        for size in ((200, 50), (20, 6), (110, 32)):
            await user.pilot.resize_terminal(*size)
            for _ in range(8):
                await user.press(*rng.choices([key for key in known if key != "slash"], k=12), "tab")
        await user.press("escape", "?")
        await user.see("Go on live from the end", patience=5)


def test_every_row_of_a_random_graph_can_be_reached():
    rng = random.Random(1)
    attempt = Attempt(started(), [NodeAdded(0, 0, 0, "⊢ a", 1)])
    steps = []
    for edge in range(150):
        node, children = rng.randrange(len(attempt.goals)), []
        for _ in range(rng.choice((0, 1, 1, 2, 3))):
            if rng.random() < 0.7:
                attempt.apply(NodeAdded(0, len(attempt.goals), attempt.goals[node].depth + 1, "⊢ b", 1))
                children.append(len(attempt.goals) - 1)
            else:
                children.append(rng.randrange(len(attempt.goals)))
        step = ran(edge, node, "t", children, None if children else "error")
        steps.append(msgspec.structs.replace(step, by_hand=rng.random() < 0.3))
        attempt.apply(steps[-1])
        if children and rng.random() < 0.1:
            attempt.apply(NodeChanged(0, node, "conditional", edge))
    for item in [*map(goal_item, attempt.goals.values()), *(step_item(attempt, step) for step in steps)]:
        shown = [row.item for row in Outline().rows(attempt, item)]
        assert item in shown
        assert all(holder in shown for holder in above(attempt, item))
        assert attempt.scripts(item.goal)


async def test_a_long_list_scrolls_and_the_mouse_selects(explore, record):
    many = tuple(Candidate(f"exact lemma_{i}", -i) for i in range(100))
    happened = [*story()[:2], Proposed(0, 0, many, None, 0, 0), Drawn(0, 0, (0,), [1.0] + [0.0] * 99, 0)]
    async with explore(record(happened)) as user:
        pane = user.app.screen.panes.candidates
        await user.press("3", "G")
        assert "▌  exact lemma_99" in user.screen
        assert "P(pick)" in user.screen
        assert (pane.show_vertical_scrollbar, pane.vertical_scrollbar.window_virtual_size) == (True, 101)
        await user.pilot.click(pane, offset=(8, pane.size.height - 1))
        assert pane.candidate == 98
        await user.pilot.click(pane, offset=(8, 1))
        assert pane.column == "tactic"
        await user.pilot.click(user.app.screen.panes.detail, offset=(16, 0))
        await user.see("No embeddings", patience=5)


async def test_the_winning_path_is_shown_whole_through_a_merged_goal(explore, record):
    happened = [
        started(),
        NodeAdded(0, 0, 0, "⊢ a", 1),
        NodeAdded(0, 1, 1, "⊢ b", 1),
        NodeAdded(0, 2, 1, "⊢ c", 1),
    ]
    happened += [ran(0, 0, "split", (1, 2)), ran(1, 0, "simp", (2,)), ran(2, 2, "omega")]
    happened += [NodeChanged(0, 2, "proved", 2), NodeChanged(0, 0, "proved", 1)]
    async with explore(record([*happened, Checked(0, Verdict("proved", "simp\n  omega"), 0)])) as user:
        for row in ("┣━▾ ✓ simp", "│ ┗━━ ✓ omega", "╰─▸ … 1 other step", "PROVED"):
            assert row in user.screen


async def test_a_theme_from_the_palette_is_remembered(explore, record):
    async with explore(record(story())) as user:
        await user.press("ctrl+p")
        await user.press(*"theme high")
        await user.see("Theme: high-contrast", patience=5)
        await user.until(lambda: "Theme: light" not in user.screen, patience=5)
        await user.press("enter")
        await user.until(lambda: user.app.theme == "high-contrast", patience=5)
        for theme in user.app.available_themes.values():
            assert Roles(theme.to_color_system().generate() | theme.variables)["good cursor"].bgcolor
    async with explore(None) as user:
        assert user.app.theme == "high-contrast"
        assert user.app.screen.styles.background == Color(0, 0, 0)
        assert "No attempt is saved yet" in user.screen


@pytest.mark.parametrize("theme", THEMES, ids=lambda theme: theme.name)
def test_text_stands_out_from_its_background(theme):
    def luminance(colour):
        parts = [
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4
            for c in Color.parse(colour).normalized
        ]
        return 0.05 + 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2]

    texts = [theme.foreground, *(value for name, value in theme.variables.items() if "border" not in name)]
    for text in texts:
        for back in (theme.background, theme.panel):
            low, high = sorted((luminance(text), luminance(back)))
            assert high / low >= (7 if theme.name == "high-contrast" else 4.5), text


async def test_a_run_is_browsed_and_its_attempts_open(explore, record, tmp_path):
    name = record(story()).path.name
    rows = [
        Row(file="T.lean", line=2, column=2, theorem=HOSTILE, status="failed", record=name),
        Row(file="T.lean", line=9, column=2, theorem="broken", status="error", reason="Bad row", problem=1),
    ]
    (tmp_path / "manifest.json").write_text("{}")
    (tmp_path / "results.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(rows))
    async with explore(tmp_path) as user:
        assert SHOWN in user.screen
        await user.press("enter")
        await user.see("REPLAY", patience=5)
        await user.press("L")
        await user.see("cannot go on live", patience=5)
        await user.press("escape")
        await user.press("/", *"error")
        assert "1 of 2 rows" in user.screen
        await user.press("enter")
        await user.see("never started: Bad row", patience=5)
