"""All that is known at one hole, in one place."""

from collections.abc import Iterable

from prover3d.core.lean.protocol import Shape
from prover3d.core.lean.types import Environment, State
from prover3d.core.library.imported import imported_steps
from prover3d.core.library.lemmas import Library
from prover3d.core.library.matches import Matcher
from prover3d.core.library.nearby import NearbyProofs
from prover3d.core.library.relevance import Relevance
from prover3d.core.library.scope import Scope
from prover3d.core.library.steps import AdaptedStep, reused
from prover3d.core.library.well_formed import well_formed


class Knowledge:
    def __init__(
        self,
        environment: Environment,
        theorem: str | None,
        root: State,
        library: Library,
        nearby: NearbyProofs,
    ) -> None:
        """`library` and `nearby` go on from hole to hole, and are brought to this one."""
        library.prepare(environment)
        nearby.prepare(environment, theorem)
        self.environment, self.library, self._nearby = environment, library, nearby
        self.scope = Scope(environment, theorem, library)
        self.relevance = Relevance(library, theorem)
        self.matcher = Matcher(library, self.relevance)
        self._imported = imported_steps(environment, theorem, root, library, self.scope)

    def steps(self, shape: Shape, closers: Iterable[str]) -> list[AdaptedStep]:
        """The steps of other proofs that could be taken at this goal."""
        steps = self._nearby.near(shape, self.scope) + self._imported + reused(closers)
        return well_formed(steps, shape, self.scope)
