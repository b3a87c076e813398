"""What a Python user would run instead, timed on one thread. Prints one JSON object.

usage: peers.py FILE PEER ...     or, with no arguments, the versions in use

FILE.npz holds `a` and `u`, each (queries, *grid), and may hold the box's `size`; the source is 1:
  sparse     the classical bound the usual way: assemble each matrix, reuse one LU of the Laplacian
  tuned      the classical bound as fast as NumPy goes: no matrix, batched, pocketfft or BLAS sine transform
  direct     skip the bound and solve: SuperLU
  amg        skip the bound and solve: PyAMG with conjugate gradients, to 1e-8
FILE.npz holds `residuals` and `errors`:
  coverage   mean and spread of a 90 % bound's coverage over 200 even splits, with no loop and no shuffle
FILE holds an array `u`:
  np.load, np.loadtxt, h5py, loadmat     read all of it, in C order
"""

import os

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import json
import platform
import sys
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
import pyamg
import scipy.fft
import scipy.io
import scipy.sparse.linalg as spla
from numpy.typing import ArrayLike
from timing import least_time

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "examples" / "surrogates"))
from oracle import System, cell_centred

# What is timed. It returns the values that ours are checked against.
Job = Callable[[], ArrayLike]


def batch(path: str) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    data = np.load(path)
    a, u = data["a"].astype(float), data["u"].astype(float)
    size = data["size"].ravel() if "size" in data else np.ones(a.ndim - 1)
    return a, u, [np.full(n, length / n) for n, length in zip(a.shape[1:], size)]


def sparse(path: str) -> Job:
    a, u, _ = batch(path)
    laplacian = spla.splu(cell_centred(np.ones(a.shape[1:])).K, permc_spec="MMD_AT_PLUS_A")

    def one(k: np.ndarray, v: np.ndarray) -> tuple[float, float]:
        system = cell_centred(k)
        r = system.b - system.K @ v.ravel()
        return np.sqrt(r @ laplacian.solve(r) / k.min()), system.energy(v)

    return lambda: [one(k, v)[0] for k, v in zip(a, u)]


def tuned(path: str) -> Job:
    a, u, _ = batch(path)
    n = a.shape[-1]
    eigenvalues = 4 * np.sin(np.arange(1, n + 1) * np.pi / (2 * n)) ** 2
    weights = (1 / np.add.outer(eigenvalues, eigenvalues)).ravel()
    sine = scipy.fft.dst(np.eye(n), norm="ortho", axis=0)
    chunk = max(1, 16384 // (n * n))  # stay in cache

    def some(k: np.ndarray, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        half = 0.5 / k
        qx = (v[:, :-1] - v[:, 1:]) / (half[:, :-1] + half[:, 1:])
        qy = (v[:, :, :-1] - v[:, :, 1:]) / (half[:, :, :-1] + half[:, :, 1:])
        out = np.zeros_like(v)
        out[:, :-1] = qx
        out[:, 1:] -= qx
        out[:, :, :-1] += qy
        out[:, :, 1:] -= qy
        for edge in (np.s_[:, 0], np.s_[:, -1], np.s_[:, :, 0], np.s_[:, :, -1]):
            out[edge] += v[edge] / half[edge]
        energy = np.sqrt(np.einsum("bij,bij->b", out, v))
        out -= 1 / n**2
        modes = sine @ out @ sine.T if n <= 128 else scipy.fft.dstn(out, axes=(1, 2), norm="ortho", overwrite_x=True)
        modes *= modes
        return np.sqrt(modes.reshape(len(k), -1) @ weights / k.min((1, 2))), energy

    return lambda: np.concatenate([some(a[i : i + chunk], u[i : i + chunk])[0] for i in range(0, len(a), chunk)])


def solving(solve: Callable[[System], np.ndarray]) -> Callable[[str], Job]:
    def peer(path: str) -> Job:
        a, u, widths = batch(path)

        def one(k: np.ndarray, v: np.ndarray) -> float:
            system = cell_centred(k, widths=widths)
            return system.energy(solve(system) - v.ravel())

        return lambda: [one(k, v) for k, v in zip(a, u)]

    return peer


def multigrid(system: System) -> np.ndarray:
    solver = pyamg.ruge_stuben_solver(system.K.tocsr())
    solution, unfinished = solver.solve(system.b, tol=1e-8, accel="cg", return_info=True)
    return solution * np.nan if unfinished else solution


def coverage(path: str, splits: int = 200) -> Job:
    data = np.load(path)
    residuals, errors = data["residuals"].ravel(), data["errors"].ravel()
    count, half = len(errors), len(errors) // 2
    rank = -(-9 * (half + 1) // 10)
    bits = np.random.PCG64(0)

    def run() -> tuple[float, float]:
        scores = np.sort(errors / residuals)
        keys = bits.random_raw(splits * count // 2).view("u4").reshape(splits, count)
        chosen = keys < np.partition(keys, half, axis=1)[:, half : half + 1]
        quantiles = scores[np.flatnonzero(chosen)[rank - 1 :: half] % count]
        covered = (np.searchsorted(scores, quantiles, "right") - rank) / (count - half)
        return covered.mean(), covered.std()

    return run


def reading(read: Callable[[str], np.ndarray]) -> Callable[[str], Job]:
    return lambda path: lambda: np.ascontiguousarray(read(path))


def read_hdf5(path: str) -> np.ndarray:
    with h5py.File(path) as file:
        return file["u"][:].T if path.endswith(".mat") else file["u"][:]


PEERS = {
    "sparse": sparse,
    "tuned": tuned,
    "direct": solving(lambda s: spla.splu(s.K, permc_spec="MMD_AT_PLUS_A").solve(s.b)),
    "amg": solving(multigrid),
    "coverage": coverage,
    "np.load": reading(lambda path: np.load(path)["u"] if path.endswith(".npz") else np.load(path)),
    "np.loadtxt": reading(lambda path: np.loadtxt(path, delimiter=",")),
    "h5py": reading(read_hdf5),
    "loadmat": reading(lambda path: scipy.io.loadmat(path)["u"]),
}


def best(run: Job) -> dict:
    """The least time, by the rule of src/timing.ts, and the last 64 values; null where a solver gave up."""
    seconds, values = least_time(run, lambda runs, spent: spent < 0.25 or (runs < 7 and spent < 1.5))
    return {"seconds": seconds, "values": [None if np.isnan(x) else float(x) for x in np.ravel(values)[-64:]]}


if __name__ == "__main__":
    if len(sys.argv) == 1:
        versions = {module.__name__: module.__version__ for module in (np, scipy, pyamg, h5py)}
        print(json.dumps({"Python": platform.python_version(), **versions}))
    else:
        print(json.dumps({name: best(PEERS[name](sys.argv[1])) for name in sys.argv[2:]}))
