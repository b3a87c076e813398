"""Times what a Python user would run to learn a rollout's error: the solution itself. Prints one JSON object.

usage: rollouts.py SCHEME STEP K.npy INITIAL.npy PREDICTION.npy

`exact` is SciPy's BDF with the sparse Jacobian and rtol 1e-4; `implicit-euler` is SuperLU, factored once.
The box is the unit square or cube, with a capacity and a source of 1, and walls at 0. Assembly is not timed.
"""

import json
import sys
import time

import peers  # before NumPy, since it sets one thread

# isort: split
import numpy as np
import scipy.sparse as sp
from scipy.integrate import solve_ivp
from scipy.sparse.linalg import splu

# BDF is stopped once it has run for this many seconds.
PATIENCE = 60


class Stopped(Exception):
    pass


def adaptive(A: sp.csc_matrix, u: np.ndarray, step: float, frames: int) -> np.ndarray:
    start = time.perf_counter()

    def slope(_: float, x: np.ndarray) -> np.ndarray:
        if time.perf_counter() - start > PATIENCE:
            raise Stopped(time.perf_counter() - start)
        return 1 - A @ x

    times = step * np.arange(1, frames + 1)
    return solve_ivp(slope, (0, times[-1]), u, "BDF", times, jac=-A, rtol=1e-4).y.T


def factored(A: sp.csc_matrix, u: np.ndarray, step: float, frames: int) -> np.ndarray:
    factor, found = splu((sp.identity(len(u)) + step * A).tocsc(), permc_spec="MMD_AT_PLUS_A"), [u]
    for _ in range(frames):
        found.append(factor.solve(found[-1] + step))
    return np.array(found[1:])


def main(scheme: str, step: str, *paths: str) -> dict:
    k, initial, prediction = map(np.load, paths)
    A = (peers.cell_centred(k).K * k.size).tocsc()
    solve = adaptive if scheme == "exact" else factored

    def errors() -> np.ndarray:
        truth = solve(A, initial.ravel(), float(step), len(prediction))
        return np.linalg.norm(truth - prediction.reshape(truth.shape), axis=1) / np.linalg.norm(truth, axis=1)

    try:
        return peers.best(errors)
    except Stopped as stopped:
        return {"seconds": stopped.args[0], "values": [], "stopped": True}


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
