"""Markov chains: what can reach what, and the linear system (I − P) v = r."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

DENSE_STATES = 200  # below this NumPy is quicker than SciPy, and spares its import
LEAK = 2e-15  # added to the diagonal, so that a near-endless loop cannot make it singular


def search_back(marked: Flags, source: Indices, target: Indices) -> Indices:
    """For each state, an edge that begins a shortest way to a marked one; −1 if it has none."""
    via = [-1] * len(marked)
    if marked.all() or not marked.any():
        return np.array(via)
    edges_into: list[list[int]] = [[] for _ in marked]
    for edge, state in enumerate(target.tolist()):
        edges_into[state].append(edge)
    found, queue, sources = marked.tolist(), np.flatnonzero(marked).tolist(), source.tolist()
    for state in queue:
        for edge in edges_into[state]:
            earlier = sources[edge]
            if not found[earlier]:
                found[earlier], via[earlier] = True, edge
                queue.append(earlier)
    return np.array(via)


def leading_to(marked: Flags, source: Indices, target: Indices) -> Flags:
    """The marked states, and all from which the edges lead to one."""
    return marked | (search_back(marked, source, target) >= 0)


def solve(source: Indices, target: Indices, flow: Floats, income: Floats) -> Floats:
    """Each state's total income, where `flow` goes along each edge."""
    size = len(income)
    solution: Callable[[Floats], Floats]
    if size <= DENSE_STATES:
        matrix = np.bincount(source * size + target, -flow, size * size).astype(float, copy=False)
        matrix[:: size + 1] += 1 + LEAK
        solution = partial(np.linalg.solve, matrix.reshape(size, size))
    else:
        from scipy.sparse import csc_matrix, identity
        from scipy.sparse.linalg import splu

        moves = csc_matrix((flow, (source, target)), shape=(size, size))
        solution = splu(identity(size, format="csc") * (1 + LEAK) - moves).solve
    rough = solution(income)
    return rough + solution(LEAK * rough)  # give back what leaked
