"""The fastest compiled solvers that we could find, timed on one thread. Prints one JSON object.

usage: compiled_peers.py FILE.npz PEER ...     or, with no arguments, the versions in use

FILE holds grids, as for peers.py, or one network: `edges`, `conductance`, `ground`, `supply` and `u`.

  pfmg      hypre's structured multigrid under conjugate gradients (grids only)
  boomer    hypre's BoomerAMG under conjugate gradients
  cholmod   SuiteSparse's Cholesky factorisation, the ordering reused between queries

Each starts from the prediction. The solve runs to 1e-8. The estimate stops at the first step whose correction is within
5 % of the true error in both the energy and the L2 norm: an oracle picks that step, and nothing is certified. Assembly
is not timed. Needs, from conda-forge: numpy scipy hypre mpi4py "scikit-sparse<0.5".
"""

import os

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[variable] = "1"
os.environ.update(OMPI_MCA_btl="self", OMPI_MCA_pml="ob1")  # one process, no network

import ctypes as c
import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
import scipy.sparse as sp
import sksparse
from mpi4py import MPI
from sksparse.cholmod import analyze
from timing import briefly, least_time

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "examples" / "surrogates"))
from oracle import cell_centred

MAX_STEPS = 500

# From a first guess and a cap on the steps to a solution.
Solver = Callable[[np.ndarray, int], np.ndarray]

library = c.CDLL(os.path.join(sys.prefix, "lib", "libHYPRE.so"))
library.HYPRE_Initialize()
comm = c.c_void_p(MPI.COMM_SELF.handle)


def call(name: str, *args: object) -> None:
    def plain(x: object) -> object:
        return c.c_void_p(x.ctypes.data) if isinstance(x, np.ndarray) else c.c_double(x) if isinstance(x, float) else x

    getattr(library, "HYPRE_" + name)(*map(plain, args))


def make(name: str, *args: object) -> c.c_void_p:
    handle = c.c_void_p()
    call(name + "Create", *args, c.byref(handle))
    return handle


def ints(*values: int) -> np.ndarray:
    return np.array(values, dtype=np.int32)


def pfmg(K: sp.spmatrix, b: np.ndarray, shape: tuple[int, ...]) -> Solver:
    dimension = len(shape)
    # hypre's first axis is the contiguous one.
    sizes = ints(*shape[::-1])
    box = 0 * sizes, sizes - 1
    grid, stencil = make("StructGrid", comm, dimension), make("StructStencil", dimension, dimension + 1)
    call("StructGridSetExtents", grid, *box)
    call("StructGridAssemble", grid)
    for entry, offset in enumerate([0 * sizes, *-np.eye(dimension, dtype=np.int32)]):
        call("StructStencilSetElement", stencil, entry, offset)
    strides = np.cumprod([1, *sizes[:-1]])
    values = np.column_stack([K.diagonal(), *(np.r_[np.zeros(stride), K.diagonal(stride)] for stride in strides)])

    def run(start: np.ndarray, steps: int) -> np.ndarray:
        A = make("StructMatrix", comm, grid, stencil)
        rhs, x = (make("StructVector", comm, grid) for _ in "bx")
        call("StructMatrixSetSymmetric", A, 1)
        call("StructMatrixInitialize", A)
        call("StructMatrixSetBoxValues", A, *box, dimension + 1, ints(*range(dimension + 1)), values)
        call("StructMatrixAssemble", A)
        for vector, data in ((rhs, b), (x, start)):
            call("StructVectorInitialize", vector)
            call("StructVectorSetBoxValues", vector, *box, data)
            call("StructVectorAssemble", vector)
        cg, mg = make("StructPCG", comm), make("StructPFMG", comm)
        for setting, value in {"MaxIter": 1, "Tol": 0.0, "RelaxType": 1, "SkipRelax": 1}.items():
            call("StructPFMGSet" + setting, mg, value)
        call("StructPFMGSetZeroGuess", mg)
        call("StructPCGSetTol", cg, 1e-8)
        call("StructPCGSetMaxIter", cg, steps)
        call("StructPCGSetPrecond", cg, library.HYPRE_StructPFMGSolve, library.HYPRE_StructPFMGSetup, mg)
        call("StructPCGSetup", cg, A, rhs, x)
        call("StructPCGSolve", cg, A, rhs, x)
        out = np.empty_like(b)
        call("StructVectorGetBoxValues", x, *box, out)
        for name, handle in (("PCG", cg), ("PFMG", mg), ("Matrix", A), ("Vector", rhs), ("Vector", x)):
            call(f"Struct{name}Destroy", handle)
        return out

    return run


def boomer(K: sp.spmatrix, b: np.ndarray, _: object) -> Solver:
    size, K = len(b), K.tocsr()
    rows = np.arange(size, dtype=np.int32)
    counts, columns = np.diff(K.indptr).astype(np.int32), K.indices.astype(np.int32)

    def assembled(kind: str, handle: c.c_void_p, *values: np.ndarray) -> c.c_void_p:
        call(f"IJ{kind}SetObjectType", handle, 5555)  # HYPRE_PARCSR
        if kind == "Matrix":
            call("IJMatrixSetDiagOffdSizes", handle, counts, np.zeros_like(counts))
        call(f"IJ{kind}Initialize", handle)
        call(f"IJ{kind}SetValues", handle, size, *values)
        call(f"IJ{kind}Assemble", handle)
        inner = c.c_void_p()
        call(f"IJ{kind}GetObject", handle, c.byref(inner))
        return inner

    def run(start: np.ndarray, steps: int) -> np.ndarray:
        A = make("IJMatrix", comm, 0, size - 1, 0, size - 1)
        rhs, x = (make("IJVector", comm, 0, size - 1) for _ in "bx")
        system = (
            assembled("Matrix", A, counts, rows, columns, K.data),
            assembled("Vector", rhs, rows, b),
            assembled("Vector", x, rows, start),
        )
        cg, mg = make("ParCSRPCG", comm), make("BoomerAMG")
        call("BoomerAMGSetMaxIter", mg, 1)
        call("BoomerAMGSetTol", mg, 0.0)
        call("PCGSetTol", cg, 1e-8)
        call("PCGSetMaxIter", cg, steps)
        call("PCGSetPrecond", cg, library.HYPRE_BoomerAMGSolve, library.HYPRE_BoomerAMGSetup, mg)
        call("ParCSRPCGSetup", cg, *system)
        call("ParCSRPCGSolve", cg, *system)
        out = np.empty_like(b)
        call("IJVectorGetValues", x, size, rows, out)
        for name, handle in (("ParCSRPCG", cg), ("BoomerAMG", mg), ("IJMatrix", A), ("IJVector", rhs), ("IJVector", x)):
            call(name + "Destroy", handle)
        return out

    return run


def cholmod(K: sp.spmatrix, b: np.ndarray, _: object) -> Solver:
    K = sp.csc_matrix(K)
    factor = analyze(K)

    def run(start: np.ndarray, steps: int) -> np.ndarray:
        factor.cholesky_inplace(K)
        return factor(b)

    return run


def best(work: Callable[[], object]) -> float:
    return least_time(work, briefly, time.process_time)[0]


def measure(
    peer: Callable[..., Solver], K: sp.spmatrix, b: np.ndarray, u: np.ndarray, shape: tuple[int, ...] | None = None
) -> tuple[float, float, float]:
    """The seconds that a solve takes, those of an estimate, and the prediction's error in energy."""

    def sizes(v: np.ndarray) -> np.ndarray:
        return np.sqrt([v @ (K @ v), v @ v])

    run = peer(K, b, shape)
    error = sizes(run(u, MAX_STEPS) - u)
    solve = best(lambda: run(u, MAX_STEPS))
    if peer is cholmod:
        return solve, solve, error[0]
    enough = next(steps for steps in range(1, MAX_STEPS + 1) if all(abs(sizes(run(u, steps) - u) / error - 1) < 0.05))
    return solve, best(lambda: run(u, enough)), error[0]


def grids(data: Mapping[str, np.ndarray]) -> Iterator[tuple]:
    a, u = data["a"].astype(float), data["u"].astype(float)
    for k, v in zip(a, u):
        system = cell_centred(k)
        yield system.K, system.b, v.ravel(), v.shape


def network(data: Mapping[str, np.ndarray]) -> Iterator[tuple]:
    conductance, ground, supply, u = (data[name].ravel() for name in ("conductance", "ground", "supply", "u"))
    ends = data["edges"].reshape(-1, 2).T.astype(np.int32)
    between = sp.csr_matrix((conductance, tuple(ends)), shape=(len(u), len(u)))
    between += between.T
    yield (sp.diags(ground + between @ np.ones(len(u))) - between).tocsr(), supply, u


PEERS = {"pfmg": pfmg, "boomer": boomer, "cholmod": cholmod}


def results(path: str, names: list[str]) -> Iterator[tuple[str, dict]]:
    data = np.load(path)
    systems = list(grids(data) if "a" in data else network(data))
    for name in names:
        solves, estimates, errors = np.array([measure(PEERS[name], *system) for system in systems]).T
        yield name, {"seconds": solves.sum(), "estimateSeconds": estimates.sum(), "values": errors.tolist()}


if __name__ == "__main__":
    if len(sys.argv) == 1:
        parts = [c.c_int() for _ in range(3)]
        call("VersionNumber", *map(c.byref, parts), None)
        print(json.dumps({"hypre": ".".join(str(part.value) for part in parts), "scikit-sparse": sksparse.__version__}))
    else:
        print(json.dumps(dict(results(sys.argv[1], sys.argv[2:]))))
