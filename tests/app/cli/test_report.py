import json
from html.parser import HTMLParser

import pytest
from typer.testing import CliRunner

from prover3d.app.cli.commands import command_line
from prover3d.core.errors import Prover3DError
from prover3d.core.settings import Settings
from prover3d.sessions.runs import folder as disk
from prover3d.sessions.runs.manifest import Manifest, Problem, Selection
from prover3d.sessions.runs.measures import Bin, Measures
from prover3d.sessions.runs.provenance import stored_settings

STATUSES = {"p": "proved", "f": "failed", "e": "error", "c": "conditional"}
HOSTILE = "[/x][bold]</pre><script>alert(1)</script>\x1b[31m"


def make_run(folder, *attempts, prefix="t", checkout="/a", **settings):
    """Each attempt is a string with a letter for each problem, and a dot for one still to be made."""
    problems = tuple(
        Problem(f"{checkout}/A.lean", at + 1, f"{prefix}{at}", f"hash{at}") for at in range(len(attempts[0]))
    )
    manifest = Manifest(
        created="",
        settings=stored_settings(Settings(**{"time": 10} | settings)),
        seeds=tuple(range(len(attempts))),
        selection=Selection(()),
        versions={},
        toolchains=(),
        models={},
        sources={},
        problems=problems,
    )
    folder.mkdir(parents=True)
    disk.prepare(folder, manifest)
    for attempt, letters in enumerate(attempts):
        for at, letter in enumerate(letters):
            if letter != ".":
                row = disk.Row(
                    file=problems[at].file,
                    line=at + 1,
                    column=0,
                    theorem=problems[at].theorem,
                    status=STATUSES[letter],
                    proof=f"exact {prefix}" if letter == "p" else None,
                    reason=f"because {prefix}",
                    seconds=at + 0.5,
                    steps=at + 1,
                    tactics_run=10,
                    tactic_seconds=0.25,
                    problem=at,
                    attempt=attempt,
                    measures=Measures(2, 1, 0.5, 0.75, 1.5, (Bin(8, 10, 8.5, 7),), (Bin(-4, 10, -20, -30),)),
                )
                disk.append(folder, row, None)
    return folder


def report(*arguments):
    done = CliRunner().invoke(command_line(), ["report", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0
    return json.loads(done.stdout) if "--json" in arguments else done.stdout


def test_errors_conditional_and_pending_attempts_stay_in_the_denominator(tmp_path):
    run = make_run(tmp_path / "run", "ppfec", "pf.e.")
    (summary,) = report(run, "--json")["runs"]
    assert summary["statuses"] == {"proved": 3, "conditional": 1, "failed": 2, "error": 2, "pending": 2}
    assert {k: rate["value"] for k, rate in summary["pass_at"].items()} == {"1": 0.3, "2": 0.4}
    assert [error["line"] for error in summary["errors"]] == [4]
    shown = report(run)
    assert "30.0%" in shown and "Unfinished" in shown and "A.lean:4: because" in shown


def test_times_measures_and_predictions_are_summed_up(tmp_path):
    (summary,) = report(make_run(tmp_path / "run", "ppfp", "pfff"), "--json")["runs"]
    curve = dict(map(tuple, summary["curve"]))
    assert [curve[seconds] for seconds in (0.4, 0.5, 2, 10)] == [0, 1, 1.5, 2]
    assert (summary["seconds"]["tactics"], summary["seconds"]["other"]) == (2, 14)
    names = ("tactic_success", "tactic_seconds", "unique_subgoals", "unique_responses", "proof_length")
    assert [summary[name] for name in names] == [0.25, 0.025, 0.75, 0.75, 2]
    assert summary["calibration_error"] == pytest.approx(0.15)
    assert summary["time_calibration"] == [{"tactics": 80, "predicted": 0.01, "observed": 0.001}]


def test_runs_from_different_checkouts_are_paired_on_what_both_have_finished(tmp_path):
    first = make_run(tmp_path / "first", "ppppppfpp", "fffffffff")
    second = make_run(tmp_path / "second", "fffffep.", checkout="/b")
    (pair,) = report(first, second, "--json")["comparisons"]
    assert [pair[name] for name in ("shared", "attempts", "wins", "losses")] == [7, 1, 6, 1]
    assert pair["p_value"] == pytest.approx(2 * 8 / 2**7)
    assert "second beats first on\n  t6" in report(first, second)


def test_a_grid_gives_the_table_of_filters_by_k(tmp_path):
    make_run(tmp_path / "none", "ppff", filter="none")
    for name, k, letters in [
        ("topk", 8, "pfff"),
        ("topk", 16, "ffff"),
        ("dpp", 8, "pppf"),
        ("dpp", 16, "pppp"),
    ]:
        make_run(tmp_path / f"{name}-k{k}", letters, filter=name, k=k)
    lines = [line.split() for line in report(tmp_path).splitlines()]
    start = lines.index(["K", "none", "topk", "dpp"])
    assert lines[start + 2 : start + 4] == [
        ["8", "50.0%", "25.0%", "75.0%"],
        ["16", "50.0%", "0.0%", "100.0%"],
    ]
    pairs = [line[:2] for line in lines]
    assert (
        ["dpp-k8", "topk-k8"] in pairs
        and ["dpp-k16", "none"] in pairs
        and ["dpp-k8", "topk-k16"] not in pairs
    )


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_lean_text_stays_text_and_the_page_loads_nothing(tmp_path):
    runs = [
        make_run(tmp_path / name, letters, prefix=HOSTILE) for name, letters in [("a", "pe"), ("b", "ff")]
    ]
    shown = report(*runs, "--html", tmp_path / "report.html")
    page, escaped = Page(tmp_path / "report.html"), HOSTILE.replace("\x1b", "\\x1b")
    assert escaped in shown and "\x1b" not in shown
    assert f"exact {escaped}" in page.text and f"because {escaped}" in page.text
    assert page.tags.count("figure") == 3 and "script" not in page.tags
    assert not page.attributes & {"src", "href"}


def test_a_run_with_no_result_yet_has_a_report(tmp_path):
    shown = report(make_run(tmp_path / "run", "..", time=0.001), "--html", tmp_path / "report.html")
    assert "0.0%" in shown and Page(tmp_path / "report.html").tags.count("figure") == 1


def test_what_is_no_run_and_a_page_over_data_are_refused(tmp_path):
    with pytest.raises(Prover3DError, match="holds no run"):
        report(tmp_path)
    run = make_run(tmp_path / "run", "p")
    with pytest.raises(Prover3DError, match="not a page"):
        report(run, "--html", run / disk.RESULTS)
    (run / disk.RESULTS).write_bytes((run / disk.RESULTS).read_bytes() * 2)
    with pytest.raises(Prover3DError, match="twice"):
        report(run)
