"""The exact k-DPP (Kulesza and Taskar, 2011), and each item's exact chance of being drawn.

With qualities q and similarities S, a set A of k items has probability proportional to det(L_A),
where L = diag(q) S diag(q). Qualities and eigenvalues travel as logarithms, so that no spread overflows.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

RIDGE = 1e-6
"""The share of identity in the similarities. It gives L full rank, whatever the embeddings."""

# In nats from the k-th best quality. Beyond _CERTAIN, an item is in or out to within float64's precision.
_CERTAIN = 40.0
_NARROW = 4.0


@dataclass(frozen=True)
class KDpp:
    """A k-DPP in the form that both sampling and the selection probabilities need."""

    k: int
    vectors: Floats  # (N, N), the eigenvectors of L as columns
    log_values: Floats  # (N,), its eigenvalues, up to a common factor
    log_before: Floats  # (k + 1, N + 1), at [j, n] the symmetric polynomial e_j of the eigenvalues below n
    log_after: Floats  # (k + 1, N + 1), the same for the eigenvalues from n on


def cosines(embeddings: Floats, given: int = 0, ridge: float = RIDGE) -> Floats:
    """Similarities (N, N) from unit rows (given + N, d), conditioned on the first `given` being drawn."""
    rows = np.asarray(embeddings, np.float64)
    similarity: Floats = rows @ rows.T
    similarity *= 1 - ridge
    similarity.flat[:: len(rows) + 1] += ridge
    if given == 0:
        return similarity
    # The Schur complement. The given items' qualities cancel in it.
    across = similarity[:given, given:]
    return similarity[given:, given:] - across.T @ np.linalg.solve(similarity[:given, :given], across)


def k_dpp(log_quality: Floats, similarity: Floats, k: int) -> KDpp:
    """`similarity` is positive definite. With k above N, the one possible draw is all N."""
    n = len(log_quality)
    k = min(k, n)
    if 0 < k < n:
        log_values, vectors = _spectrum(log_quality, similarity, k)
    else:
        log_values, vectors = np.zeros(n), np.eye(n)

    # e_j(first n) = Σ_{m < n} λ_m e_{j-1}(first m): one running sum for each j, taken from both ends at once.
    both_ways = np.array([log_values, log_values[::-1]])
    table = np.full((k + 1, 2, n + 1), -np.inf)
    table[0] = 0.0
    for fewer, sums in zip(table[:-1, :, :-1], table[1:, :, 1:], strict=True):
        np.logaddexp.accumulate(both_ways + fewer, axis=1, out=sums)
    return KDpp(k, vectors, log_values, table[:, 0], table[:, 1, ::-1])


def selection_probabilities(dpp: KDpp) -> Floats:
    """P(i ∈ A) = Σₙ vₙ(i)² λₙ e_{k-1}(λ without n) / e_k(λ). They add up to k."""
    k = dpp.k
    # Row j counts the sets in which j of the other k - 1 eigenvalues lie below n.
    log_terms = dpp.log_before[:k, :-1] + dpp.log_after[:k, 1:][::-1]
    kept = np.exp(log_terms + (dpp.log_values - dpp.log_before[k, -1])).sum(axis=0)
    probabilities: Floats = np.minimum(np.square(dpp.vectors) @ kept, 1.0)
    return probabilities


def sample(dpp: KDpp, rng: np.random.Generator) -> list[int]:
    """The k distinct items of one draw, in no useful order."""
    kept = []
    end = len(dpp.log_values)
    for row, minus_log_chance in zip(dpp.log_before[:0:-1], rng.standard_exponential(dpp.k), strict=True):
        # With j eigenvectors to keep below `end`, the last lies below n with probability e_j(n) / e_j(end).
        end = int(row.searchsorted(row[end] - minus_log_chance)) - 1
        kept.append(end)
    return _sample_projection(dpp.vectors.take(kept, axis=1), rng)


def _sample_projection(vectors: Floats, rng: np.random.Generator) -> list[int]:
    """Pick rows of (N, k) by their squared length, projecting each one's direction out of the others."""
    n, k = vectors.shape
    kernel = vectors.dot(vectors.T)
    lengths = kernel.diagonal().copy()
    along = np.empty((k, n))  # every row's component along each direction projected out so far
    picked = []
    # The largest of weight / exponential noise falls on each item in proportion to its weight.
    for step, noise in enumerate(rng.standard_exponential((k, n))):
        item = int((lengths / noise).argmax())
        picked.append(item)
        if step == k - 1:
            break
        earlier, part = along[:step], along[step]
        np.divide(kernel[item] - earlier[:, item].dot(earlier), math.sqrt(lengths[item]), out=part)
        lengths -= part * part
        lengths[item] = 0.0
    return picked


def _spectrum(log_quality: Floats, similarity: Floats, k: int) -> tuple[Floats, Floats]:
    """The log-eigenvalues and eigenvectors of L, scaled so that its k-th largest diagonal entry is 1."""
    lengths = np.sqrt(similarity.diagonal())
    log_size = np.maximum(log_quality, -1e12) + np.log(lengths)  # the floor keeps a quality of 0 finite
    log_size -= np.sort(log_size)[-k]
    quality = np.exp(np.minimum(np.maximum(log_size, -_CERTAIN), _CERTAIN)) / lengths
    kernel = quality[:, None] * similarity * quality
    if log_size.max() <= _NARROW:
        values, vectors = np.linalg.eigh(kernel)
        return np.log(np.maximum(values, 1e-30)), vectors

    # eigh is accurate only relative to the largest eigenvalue, and the draw turns on those near the k-th.
    # (L + I)⁻¹ has the same eigenvectors and eigenvalues 1 / (λ + 1), among which those stand out.
    # Scaled to a unit diagonal, L + I inverts accurately whatever the spread.
    kernel.flat[:: len(kernel) + 1] += 1.0
    scale = kernel.diagonal() ** -0.5
    scale = scale[:, None] * scale
    inverses, vectors = np.linalg.eigh(np.linalg.inv(kernel * scale) * scale)
    return np.log(np.maximum(1 - inverses, 1e-30) / np.maximum(inverses, 1e-30)), vectors
