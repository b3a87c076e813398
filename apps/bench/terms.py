"""Times SuperLU on advection, and Newton's method with SuperLU on a sink or on radiation. Prints one JSON object.

usage: terms.py FILE.npz

The file holds `k`, `source` and the prediction `u` on one grid, and the box's `size`. It may also hold:
  vx, vy                the velocity on the faces
  sink                  the coefficient of u^3
  emissivity, ambient   of the side y+; the other sides are then insulated, and else all are held at 0
Assembly is not timed. Newton's method starts from the prediction.
"""

import json
import sys
from collections.abc import Callable

import peers  # first, since it holds the libraries to one thread

# isort: split
import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg as spla

STEFAN_BOLTZMANN = 5.670374419e-8
# Newton's method stops after a step that is under this share of the field.
SETTLED = 1e-4

# From a field to what is drawn from each cell, and its slope.
Sink = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


def upwind(velocity: tuple[np.ndarray, np.ndarray], spacing: np.ndarray) -> sp.csr_matrix:
    """div(velocity u), where what enters brings 0."""
    shape = (velocity[1].shape[0], velocity[0].shape[1])
    size = np.prod(shape)
    # The places beyond the walls are one more cell, which is cut off.
    cell = np.pad(np.arange(size).reshape(shape), 1, constant_values=size)
    i = np.r_[cell[:-1, 1:-1].ravel(), cell[1:-1, :-1].ravel()]
    j = np.r_[cell[1:, 1:-1].ravel(), cell[1:-1, 1:].ravel()]
    flux = np.r_[velocity[0].ravel() * spacing[1], velocity[1].ravel() * spacing[0]]
    giver = np.where(flux > 0, i, j)
    return sp.csr_matrix((np.r_[flux, -flux], (np.r_[i, j], np.r_[giver, giver])), (size + 1,) * 2)[:-1, :-1]


def radiation(k: np.ndarray, spacing: np.ndarray, glow: np.ndarray, ambient: np.ndarray) -> Sink:
    """What the side y+ draws from each cell, and its slope."""
    resistance = spacing[1] / 2 / k[:, -1]

    def sink(u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        inner = u.reshape(k.shape)[:, -1]
        wall = inner.copy()
        for _ in range(8):
            wall -= (wall - inner + resistance * glow * (wall**4 - ambient**4)) / (1 + 4 * resistance * glow * wall**3)
        drawn, slope = np.zeros((2, *k.shape))
        drawn[:, -1] = spacing[0] * glow * (wall**4 - ambient**4)
        slope[:, -1] = spacing[0] / (resistance + 1 / (4 * glow * wall**3))
        return drawn.ravel(), slope.ravel()

    return sink


def cubic(coefficient: np.ndarray) -> Sink:
    return lambda u: (coefficient * u * u * u, 3 * coefficient * u * u)


def superlu(matrix: sp.csc_matrix, b: np.ndarray) -> np.ndarray:
    return spla.splu(matrix, permc_spec="MMD_AT_PLUS_A").solve(b)


def newton(A: sp.csc_matrix, b: np.ndarray, sink: Sink, u: np.ndarray) -> tuple[np.ndarray, int]:
    for solves in range(1, 100):
        drawn, slope = sink(u)
        step = superlu((A + sp.diags(slope)).tocsc(), b - A @ u - drawn)
        u = u + step
        if np.abs(step).max() < SETTLED * np.abs(u).max():
            return u, solves
    raise RuntimeError("Newton's method did not settle")


def main(path: str) -> dict:
    data = {name: array[0] for name, array in np.load(path).items()}
    k, u = data["k"], data["u"].ravel()
    spacing = data["size"] / k.shape
    shut = {(axis, end): ("neumann", 0) for axis in (0, 1) for end in (0, -1)} if "emissivity" in data else None
    system = peers.cell_centred(k, data["source"], [np.full(n, h) for n, h in zip(k.shape, spacing)], shut)
    A = (system.K + upwind((data["vx"], data["vy"]), spacing) if "vx" in data else system.K).tocsc()
    sink = None
    if "sink" in data:
        sink = cubic(data["sink"] * spacing.prod())
    elif "emissivity" in data:
        sink = radiation(k, spacing, data["emissivity"] * STEFAN_BOLTZMANN, data["ambient"])

    def run() -> tuple[float, int]:
        solution, solves = newton(A, system.b, sink, u) if sink else (superlu(A, system.b), 1)
        return float(np.linalg.norm(solution - u) / np.linalg.norm(solution)), solves

    return peers.best(run)


if __name__ == "__main__":
    print(json.dumps(main(sys.argv[1])))
