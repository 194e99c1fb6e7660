"""Reading the worker's report on a script as a verdict."""

import re
from collections import Counter

from prover3d.core.lean.protocol import CheckRow, Complaint, Entered
from prover3d.core.lean.types import Verdict


def gist(complaint: Complaint) -> str:
    """What stays the same of a message when the text around it moves."""
    return re.sub(r"\d+", "", complaint.text.partition("\n")[0])


def judge(report: CheckRow, baseline: Entered, start: int, proof: str) -> Verdict:
    """`baseline` is the same command with `sorry` at byte `start`, where `report` has `proof`."""
    written = proof.encode()
    shift = len(written) - len("sorry")

    def line(complaint: Complaint) -> int | None:
        inside = start <= complaint.offset < start + len(written)
        return written.count(b"\n", 0, complaint.offset - start) - proof.startswith("\n") if inside else None

    old = Counter(
        (error.offset + shift * (error.offset > start), gist(error))
        for error in baseline.complaints
        if error.is_error
    )
    had_errors = bool(old)
    for error in report.complaints:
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

    rests_on = tuple(
        dict.fromkeys("sorry" if name == "sorryAx" else name for audit in audits for name in audit.rests_on)
    )
    warnings = [warning for warning in report.complaints if line(warning) is not None]
    remarks = [f"rests on {', '.join(rests_on)}"] if rests_on else []
    if inherited := [name for name in dict.fromkeys(baseline.inherited) if name not in rests_on]:
        remarks.append(f"the text before this hole rests on {', '.join(inherited)}")
    errors = [error for error in report.complaints if error.is_error]
    for opening, complaints in ("the declaration still has an error", errors), ("Lean warns", warnings):
        remarks += [f"{opening}: {each.text.splitlines()[0]}" for each in complaints[:1]]
    return Verdict(
        "conditional" if rests_on else "proved",
        proof,
        "; ".join(remarks),
        rests_on,
        tuple(warning.text for warning in warnings),
        line(warnings[0]) if warnings else None,
    )
