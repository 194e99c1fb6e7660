"""Every request to the worker, and every reply. Positions are byte offsets into the text that it was given.

A request is one JSON line, whose `request` field names its class. The answer is any number of `part` lines,
then one `done` or `error` line. `lean_source/Prover3D/Protocol.lean` is the other side, with the same names.

A *key* is what lemmas and earlier proofs are looked up by. It spells a term in prefix order, as `name/arity`
symbols that each end in a tab. A hypothesis is `#index/arity`, and `*/0` is a bound variable or left out.
"""

import functools
from typing import Any, Generic, Literal, TypeVar, get_args

from msgspec import Raw, Struct, json

from prover3d.core.lean.terms import BLANK, Term

T = TypeVar("T")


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


class Module(Row, frozen=True):
    name: str
    size: int
    """How many constants it has."""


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
    """Whether the term uses the declaration that it is part of."""
    incomplete: bool
    """Whether the term still has metavariables that the goal did not bring."""


class CheckRow(Row, frozen=True):
    stop: int
    diagnostics: list[Diagnostic]
    reports: list[Audit | None]
    """None each time that Lean entered the script, an audit each time that it reached its end."""
    excuses_recursion: bool
    declared: Declared


class Statement(Row, frozen=True):
    """The keys of a proposition."""

    conclusion: str
    premises: tuple[str, ...]
    variables: int
    """How many explicit arguments are not premises."""


class Local(Row, frozen=True):
    name: str
    visible: bool
    """Whether the goal has it under a name that can be typed."""
    role: Literal["proof", "data", "function", "type", "instance"]
    head: str
    """The constant at the head of its type, `∀`, `Prop`, or nothing."""
    statement: Statement | None

    @property
    def plain(self) -> bool:
        """Whether it is a proof that takes no arguments."""
        return self.statement is not None and not self.statement.premises and not self.statement.variables


class Hypothesis(Local, frozen=True):
    """If it is not `visible`, its name is a fresh one, which `rename_i` must give it."""

    type: Term
    value: Term | None
    """If it comes from a `let`."""
    constants: tuple[str, ...]


class Shape(Row, frozen=True):
    """The structure of a goal, which printing hides."""

    hypotheses: tuple[Hypothesis, ...] = ()
    target: Term = BLANK
    key: str = "*/0\t"
    """The target's."""
    binders: tuple[str, ...] = ()
    """The names that `intro` would meet; empty for a proof."""
    constants: tuple[str, ...] = ()
    scrutinees: tuple[tuple[str, str], ...] = ()
    """Printed subterms of the target that are worth a case split, each with its type's name."""


class Outline(Row, frozen=True):
    """As much of a goal as it takes to find similar ones."""

    locals: tuple[Local, ...]
    key: str


class StepRow(Row, frozen=True):
    start: int
    stop: int
    is_term: bool
    goal: Outline


class Lemma(Row, frozen=True):
    name: str
    statement: Statement
    constants: tuple[str, ...]
    simp: bool
    protected: bool
    line: int
    """Where it is declared, if in the open file; else 0."""


class Field(Row, frozen=True):
    name: str
    role: Literal["data", "proof", "recursive"]


class Constructor(Row, frozen=True):
    name: str
    """Its last component."""
    fields: tuple[Field, ...]
    """The explicit ones."""


class Constant(Row, frozen=True):
    name: str
    kind: Literal["definition", "recursive", "inductive", "other"]
    local: bool
    """Declared in this file."""
    protected: bool
    uses: tuple[str, ...]
    """The constants in a definition's body. For an imported one, only its own helpers, such as `f.go`."""
    constructors: tuple[Constructor, ...]
    written: str
    """For a definition, the shortest name that means it alone at the hole."""


class Definition(Row, frozen=True):
    """A constant, as terms."""

    type: Term
    body: Term | None
    """None if it has none that the file can see, or is recursive."""
    equations: tuple[Term, ...]
    """Those that `simp` would unfold it with, each closed by `∀`."""
    constructors: tuple[tuple[str, Term], ...]
    """For an inductive type, the full name and the type of each."""


class Request(Struct, Generic[T], frozen=True, tag=True, tag_field="request"):
    """`T` is the type of its reply."""

    def read_reply(self, data: Raw) -> T:
        reply: T = _decoder(type(self)).decode(data)
        return reply


@functools.cache
def _decoder(kind: Any) -> json.Decoder[Any]:
    return json.Decoder(get_args(kind.__orig_bases__[0])[0])


# The open file


class OpenFile(Request[bool], frozen=True):
    """False if its header is not the one that this worker has imported."""

    text: str
    path: str
    module: str
    package: str | None
    options: dict[str, Any]
    dynlibs: tuple[str, ...]
    plugins: tuple[str, ...]


class FindHoles(Request[list[HoleRow]], frozen=True):
    """Those of the commands that touch this range."""

    start: int
    stop: int


class FindUnfinished(Request[list[Unfinished]], frozen=True):
    """Among the first `count` commands."""

    count: int


class TryReplacing(Request[Declared], frozen=True):
    """What the command around this range would declare, with `text` in its place."""

    start: int
    stop: int
    text: str
    allowed: tuple[str, ...]


class ListCommands(Request[list[Command]], frozen=True):
    pass


class ListTheorems(Request[list[TheoremRow]], frozen=True):
    """Those proved with `by`."""


class ListDiagnostics(Request[list[list[Diagnostic]]], frozen=True):
    """Those of each command in the whole file."""


class ListModules(Request[list[Module]], frozen=True):
    """Every imported one, each after its own imports."""


class FindHeaderEnd(Request[int], frozen=True):
    pass


# Running tactics


class EnterHole(Request[Entered], frozen=True):
    start: int
    stop: int
    hidden: bool
    """Whether the range holds a proof, which is to be taken for a `sorry`."""
    allowed: tuple[str, ...]


class RunTactics(Request[None], frozen=True):
    """Each tactic is answered by a `part` with a `RunRow`. It ends after one that closes the state."""

    state: int
    tactics: tuple[str, ...]
    job: int
    """The number by which the first tactic can be cancelled. The others count on from it."""
    heartbeats: int
    trusted: bool
    whole: bool
    """Whether a tactic's goals stay one state."""


class CheckScript(Request[CheckRow], frozen=True):
    start: int
    stop: int
    text: str
    job: int


# Questions about the environment at a hole


class Question(Request[T], frozen=True):
    """A request that changes nothing, so that a generator may make it."""


class DescribeGoal(Request[Shape], frozen=True):
    state: int


class PrintTerm(Request[str | None], frozen=True):
    """None if the term is ill typed at the state's first goal, or no text gives it back."""

    state: int
    term: Term
    typed: bool
    """Whether the text will stand where Lean knows what type to expect."""


class ReadDefinition(Question[Definition | None], frozen=True):
    """None if there is no such constant."""

    name: str


class DescribeConstants(Question[list[Constant]], frozen=True):
    names: list[str]


class ListSteps(Question[list[list[StepRow]]], frozen=True):
    """The steps of the proofs in each of these commands, by their numbers."""

    start: int
    stop: int


class ListCommandEnds(Question[list[int]], frozen=True):
    """Of the commands that have been elaborated."""


class TryParsing(Question[list[bool]], frozen=True):
    texts: list[str]


class FindLocalNames(Question[list[tuple[str, ...] | None]], frozen=True):
    """For each tactic, its identifiers that name no constant; or None if it does not parse."""

    texts: list[str]


class HaveFields(Question[list[bool]], frozen=True):
    """For each type and name, whether `x.name` could mean something."""

    pairs: list[tuple[str, str]]


class GrindTakes(Question[list[bool]], frozen=True):
    """For each name, whether `grind` accepts it as a parameter."""

    names: list[str]


class FindModules(Question[list[str]], frozen=True):
    """The module of each of these constants."""

    names: list[str]


class ListLocalKeys(Question[list[int]], frozen=True):
    """A hash of the name and type of each constant that the file declares before the hole."""


class ListLemmas(Question[list[tuple[int, Lemma]]], frozen=True):
    """Those of the module with this number, or else the file's own with these keys. Each has its key."""

    module: int | None = None
    keys: tuple[int, ...] = ()


class ListStatements(Question[list[tuple[str, str]]], frozen=True):
    """The same lemmas as for `ListLemmas`, each as its name and its printed statement."""

    module: int | None = None
    keys: tuple[int, ...] = ()
