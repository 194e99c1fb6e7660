"""Lean's terms as values, for `match` to take apart and for rules to build. The worker reads and prints them.

`a + 1` is `App("HAdd.hAdd", (Var("a"), Num(1)))`. A term that is read from Lean also has its types and other
implicit arguments, though no instances. In a term that you build, Lean fills in whatever you leave out.

Variables go by name. The worker gives each a name that no hypothesis and no binder around it has.
"""

from typing import Literal, TypeAlias

from msgspec import Struct

Style = Literal["explicit", "implicit", "strict", "instance"]
"""The brackets of a binder: `()`, `{}`, `⦃⦄` or `[]`."""


class _Node(Struct, frozen=True, array_like=True, tag=True, tag_field="node", cache_hash=True, gc=False):
    pass


class Blank(_Node, frozen=True):
    """`_`, for Lean to fill in. Lean sends it for an instance, a metavariable, or the end of a vast term."""


BLANK = Blank()


class Var(_Node, frozen=True):
    """A hypothesis or a bound variable."""

    name: str


class Num(_Node, frozen=True):
    """A numeral. It is never negative: `-3` is `Neg.neg` of one."""

    value: int
    type: "Term" = BLANK


class Str(_Node, frozen=True):
    value: str


class Sort(_Node, frozen=True):
    """`Sort (universe + level)`. `Prop` is `Sort("", 0)`, and `Type u` is `Sort("u", 1)`."""

    universe: str
    level: int


class App(_Node, frozen=True):
    """A constant with its explicit arguments, if it has any."""

    head: str
    args: tuple["Term", ...] = ()
    hidden: tuple["Term", ...] = ()
    """Its other arguments, in order."""


class Call(_Node, frozen=True):
    """Anything but a constant, such as a hypothesis, with all its arguments."""

    function: "Term"
    args: tuple["Term", ...]


class Arrow(_Node, frozen=True):
    premise: "Term"
    conclusion: "Term"


class Forall(_Node, frozen=True):
    name: str
    type: "Term"
    body: "Term"
    style: Style = "explicit"


class Fun(_Node, frozen=True):
    name: str
    type: "Term"
    body: "Term"
    style: Style = "explicit"


class Let(_Node, frozen=True):
    name: str
    type: "Term"
    value: "Term"
    body: "Term"
    opaque: bool = False
    """Whether it is a `have`, whose body may not look into the value."""


class ProofArg(_Node, frozen=True, eq=False):
    """An argument that is a proof. As in Lean, any two are equal. A long one is blank, and found by `by`."""

    term: "Term" = BLANK

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ProofArg)

    def __hash__(self) -> int:
        return 0


Term: TypeAlias = Blank | Var | Num | Str | Sort | App | Call | Arrow | Forall | Fun | Let | ProofArg
