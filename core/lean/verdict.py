"""Reading the worker's report on a script as a verdict."""

import re
from collections import Counter
from collections.abc import Iterable

from prover3d.core.lean.protocol import CheckRow, Declared, Diagnostic, Entered
from prover3d.core.lean.types import Verdict


def gist(diagnostic: Diagnostic) -> str:
    """What stays the same of a message when the text around it moves."""
    return re.sub(r"\d+", "", _first_line(diagnostic))


def change(old: Declared, new: Declared) -> str | None:
    """What is different, apart from proofs."""
    now = {each.name: each for each in new.fingerprints}
    for was in old.fingerprints:
        if was.name not in now or now[was.name].type != was.type:
            return f"the type of {was.name}, which does not take all that the proof uses as its arguments"
    changed = (was.name for was in old.fingerprints if now[was.name].value != was.value)
    return next((f"the value of {name}" for name in changed), None)


def judge(report: CheckRow, baseline: Entered, start: int, proof: str) -> Verdict:
    """`baseline` is the same command with `sorry` at byte `start`, where `report` has `proof`."""
    written = proof.encode()
    shift = len(written) - len("sorry")

    def line(diagnostic: Diagnostic) -> int | None:
        inside = start <= diagnostic.offset < start + len(written)
        return written.count(b"\n", 0, diagnostic.offset - start) - proof.startswith("\n") if inside else None

    old = Counter(
        (error.offset + shift * (error.offset > start), gist(error))
        for error in baseline.diagnostics
        if error.is_error
    )
    had_errors = bool(old)
    for error in report.diagnostics:
        if error.is_error:
            old[error.offset, gist(error)] -= 1
            if old[error.offset, gist(error)] < 0:
                return Verdict("rejected", proof, error.text, line=line(error))

    audits = [audit for audit in report.reports if audit]
    if report.stop != baseline.stop + shift or not audits or 2 * len(audits) != len(report.reports):
        return Verdict("rejected", proof, "In its place, the script does not read as one block of tactics.")
    if any(audit.incomplete for audit in audits):
        return Verdict("rejected", proof, "The script leaves part of the goal open.")
    if any(audit.recursive for audit in audits) and (had_errors or report.excuses_recursion):
        return Verdict(
            "rejected",
            proof,
            "The script uses the declaration itself, and Lean cannot check here that this ends.",
        )
    if changed := change(baseline.declared, report.declared):
        return Verdict("rejected", proof, f"The script would change {changed}.")

    declared = report.declared
    errors = [error for error in report.diagnostics if error.is_error and error.offset >= baseline.start]
    warnings = [warning for warning in report.diagnostics if line(warning) is not None]
    rests_on = _distinct(name for audit in audits for name in audit.rests_on)
    others = _distinct(name for name in declared.rests_on if _plain(name) not in rests_on)
    theorem_proved = bool(declared.fingerprints) and not (rests_on or others or errors)
    allowed = declared.allowed if theorem_proved else _distinct(n for audit in audits for n in audit.allowed)

    remarks = [f"rests on {', '.join(rests_on)}"] if rests_on else []
    if allowed:
        remarks.append(f"uses the allowed {'axioms' if allowed[1:] else 'axiom'} {', '.join(allowed)}")
    if errors:
        remarks.append(f"the declaration still has an error: {_first_line(errors[0])}")
    elif others:
        named = ", ".join("another sorry" if name == "sorry" else name for name in others)
        remarks.append(f"the theorem is not proved yet: it rests on {named}")
    elif not declared.fingerprints:
        remarks.append("the hole is in no declaration")
    remarks += [f"Lean warns: {_first_line(warning)}" for warning in warnings[:1]]
    return Verdict(
        "conditional" if rests_on else "proved",
        proof,
        "; ".join(remarks),
        rests_on + allowed,
        tuple(warning.text for warning in warnings),
        line(warnings[0]) if warnings else None,
        theorem_proved,
        rests_on + others + declared.allowed,
    )


def _plain(name: str) -> str:
    return "sorry" if name == "sorryAx" else name


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_plain, names)))


def _first_line(diagnostic: Diagnostic) -> str:
    return diagnostic.text.partition("\n")[0]
