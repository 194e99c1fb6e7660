"""Everything that the worker says. Positions are byte offsets into the text that it was given.

A request is one JSON line with a `request` field. The answer is any number of `part` lines, then one
`done` or `error` line. `lean_source/Prover3D/Serve.lean` is the other side.

A *path* spells a term in prefix order, as `name/arity` symbols that each end in a tab. A hypothesis is
`#index/arity`, and `*/0` is a bound variable or something left out.
"""

from typing import Literal

from msgspec import Raw, Struct


class Line(Struct):
    part: Raw = Raw()
    done: Raw = Raw()
    error: str | None = None


class Row(Struct, frozen=True, array_like=True, gc=False):
    """Sent as an array of its fields."""


class HoleRow(Row, frozen=True):
    start: int
    stop: int
    kind: Literal["tactic", "term", "data", "unused", "exited"]
    """Lean never runs an `unused` one, as in `first | rfl | sorry`. An `exited` one follows `#exit`."""
    theorem: str | None
    command: int
    """The number of its command in the file."""


class Command(Row, frozen=True):
    start: int
    names: tuple[str, ...]
    """The full names that its text declares."""
    is_theorem: bool


class Unfinished(Row, frozen=True):
    """A command in which Lean finds a `sorry`."""

    command: int
    offset: int
    is_stop: bool


class TheoremRow(Row, frozen=True):
    name: str
    start: int
    stop: int


class Diagnostic(Row, frozen=True):
    offset: int
    is_error: bool
    text: str


class Fingerprint(Row, frozen=True):
    """Hashes that leave every proof out."""

    name: str
    type: int
    value: int | None
    """None for a theorem or an example."""


class Declared(Row, frozen=True):
    """All that one command declares."""

    rests_on: tuple[str, ...]
    """Unproved lemmas, axioms that are not allowed, and `sorryAx` for a `sorry` of its own."""
    allowed: tuple[str, ...]
    """The axioms of `--allow-axiom` that it uses."""
    fingerprints: tuple[Fingerprint, ...]


class View(Row, frozen=True):
    handle: int
    digest: str
    text: str
    goals: int


class Root(Row, frozen=True):
    view: View
    broken: bool
    """The goal holds the remains of an elaboration error."""
    siblings: int
    """Goals after this one, which a script must leave alone."""
    settled: str | None
    """The goal once later lines have assigned its metavariables."""
    namespace: str
    untaken: tuple[str, ...]
    """Section hypotheses that were cleared from the goal, since the declaration does not take them."""


class Entered(Row, frozen=True):
    roots: list[Root]
    diagnostics: list[Diagnostic]
    start: int
    stop: int
    commands_before: int
    declared: Declared
    nanoseconds: int
    """How long the command takes to elaborate, with `sorry` in the hole."""


class RunRow(Row, frozen=True):
    status: Literal["solved", "progress", "error", "timeout", "refused"]
    tactic: str
    nanoseconds: int
    states: list[View]
    message: str
    rests_on: tuple[str, ...]
    recursive: bool


class Audit(Row, frozen=True):
    rests_on: tuple[str, ...]
    allowed: tuple[str, ...]
    recursive: bool
    incomplete: bool


class CheckRow(Row, frozen=True):
    stop: int
    diagnostics: list[Diagnostic]
    reports: list[Audit | None]
    """None each time that Lean entered the script, an audit each time that it reached its end."""
    excuses_recursion: bool
    declared: Declared


class Statement(Row, frozen=True):
    conclusion: str
    premises: tuple[str, ...]
    variables: int
    """How many explicit arguments are not premises."""


class Hypothesis(Row, frozen=True):
    index: int
    name: str
    visible: bool
    """Whether the name can be typed."""
    role: Literal["proof", "data", "function", "type", "instance"]
    head: str
    """The constant at the head of its type, `∀`, `Prop`, or nothing."""
    statement: Statement | None
    constants: tuple[str, ...]


class Shape(Row, frozen=True):
    """The structure of a goal, which printing hides."""

    hypotheses: tuple[Hypothesis, ...] = ()
    target: str = "*/0\t"
    binders: tuple[str, ...] = ()
    """The names that `intro` would meet; empty for a proof."""
    constants: tuple[str, ...] = ()
    scrutinees: tuple[tuple[str, str], ...] = ()
    """Printed subterms of the target that are worth a case split, each with its type's name."""


class StepRow(Row, frozen=True):
    start: int
    stop: int
    is_term: bool
    shape: Shape


class Lemma(Row, frozen=True):
    name: str
    statement: Statement
    constants: tuple[str, ...]
    simp: bool
    protected: bool
    line: int
    """Where it is declared, if in the open file; else 0."""


class Constant(Row, frozen=True):
    name: str
    kind: Literal["definition", "recursive", "inductive", "other"]
    local: bool
    """Declared in this file."""
    protected: bool
    uses: tuple[str, ...]
    """The constants in a definition's body. For an imported one, only its own helpers, such as `f.go`."""
    constructors: tuple[tuple[str, tuple[tuple[str, Literal["data", "proof", "recursive"]], ...]], ...]
    written: str
    """For a definition, the shortest name that means it alone at the hole."""
