"""An independent SciPy statement of the finite-volume problems, solved directly.

The surrogates' training labels and the speed baselines come from here.
Axis 0 is x, axis 1 is y, axis 2 is z; arrays are in C order.
"""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import scipy.sparse.linalg as spla


@dataclass
class System:
    """Integrated form: (K u)_i is the heat leaving cell i, b_i the heat supplied to it."""

    K: sp.csc_matrix
    b: np.ndarray
    volume: np.ndarray

    def solve(self) -> np.ndarray:
        lu = spla.splu(self.K)
        u = lu.solve(self.b)
        u += lu.solve(self.b - self.K @ u)
        return u.reshape(self.volume.shape)

    def energy(self, v: np.ndarray) -> float:
        return float(np.sqrt(v.ravel() @ (self.K @ v.ravel())))

    def l2(self, v: np.ndarray) -> float:
        return float(np.sqrt((self.volume * v * v).sum()))


def cell_centred(
    k: np.ndarray | list[np.ndarray],
    source: np.ndarray | float = 1.0,
    widths: list[np.ndarray] | None = None,
    sides: dict[tuple[int, int], tuple] | None = None,
    reaction: np.ndarray | float = 0.0,
) -> System:
    """Two-point fluxes for -div(k grad u) + reaction u = source on a tensor grid.

    k: one array, or a list with one array per axis.
    widths: cell widths per axis; the default is the unit box.
    sides: {(axis, 0 or -1): ("dirichlet", value) | ("neumann", inflow) | ("robin", h, ambient)};
    a side that is not named is held at zero.
    """
    ks = k if isinstance(k, list) else [k] * k.ndim
    shape = ks[0].shape
    widths = widths or [np.full(n, 1.0 / n) for n in shape]
    dx = np.meshgrid(*widths, indexing="ij")
    volume = np.prod(dx, axis=0)
    cell = np.arange(volume.size).reshape(shape)
    diagonal = reaction * volume
    b = source * volume
    left, right, conductance = [], [], []
    for axis, n in enumerate(shape):
        area = volume / dx[axis]
        half = dx[axis] / (2 * ks[axis] * area)  # resistance from a cell's centre to its face
        lo, hi = np.arange(n - 1), np.arange(1, n)
        left.append(cell.take(lo, axis).ravel())
        right.append(cell.take(hi, axis).ravel())
        conductance.append(1 / (half.take(lo, axis) + half.take(hi, axis)).ravel())
        for end in (0, -1):
            at = (slice(None),) * axis + (end,)
            kind, *data = (sides or {}).get((axis, end), ("dirichlet", 0.0))
            if kind == "neumann":
                b[at] += data[0] * area[at]
                continue
            film = 1 / (data[0] * area[at]) if kind == "robin" else 0.0
            diagonal[at] += 1 / (half[at] + film)
            b[at] += data[-1] / (half[at] + film)
    i, j, t = map(np.concatenate, (left, right, conductance))
    d = diagonal.ravel() + np.bincount(i, t, cell.size) + np.bincount(j, t, cell.size)
    every = cell.ravel()
    K = sp.csc_matrix((np.r_[-t, -t, d], (np.r_[i, j, every], np.r_[j, i, every])))
    return System(K, b.ravel(), volume)


def random_field(rng: np.random.Generator, shape: tuple[int, ...], alpha: float = 2.0, tau: float = 3.0) -> np.ndarray:
    """A periodic Gaussian field with covariance (-laplacian + tau^2)^-alpha (Li et al. 2021)."""
    waves = np.meshgrid(*[np.fft.fftfreq(n, 1 / n) for n in shape], indexing="ij")
    spectrum = (4 * np.pi**2 * sum(w * w for w in waves) + tau**2) ** (-alpha / 2)
    spectrum[(0,) * len(shape)] = 0
    noise = rng.normal(size=shape) + 1j * rng.normal(size=shape)
    return tau ** (alpha - len(shape) / 2) * np.fft.fftn(spectrum * noise).real


def two_phase(
    rng: np.random.Generator, shape: tuple[int, ...], low: float = 3.0, high: float = 12.0, tau: float = 3.0
) -> np.ndarray:
    return np.where(random_field(rng, shape, tau=tau) >= 0, high, low)
