"""Turns a confined MODFLOW 6 model, as flopy holds it, into the keys of a `network` for rb_validate.

It covers DIS and DISV grids, NPF with its default harmonic mean, STO, CHD, WEL, RCH, GHB and RIV.
It raises a ValueError for any other package, and for the options that would change the equations.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from flopy.mf6 import ModflowGwf
from flopy.mf6.data.mfdata import MFData
from flopy.mf6.mfpackage import MFPackage

PACKAGES = {"dis", "disv", "npf", "sto", "ic", "oc", "obs", "chd", "wel", "rch", "rcha", "ghb", "riv"}
OPTIONS = [
    *("icelltype", "iconvert", "alternative_cell_averaging", "xt3doptions", "angle1", "angle2", "angle3"),
    *("k22overk", "k33overk", "storagecoefficient", "auxmultname", "irch"),
    *("tvk_filerecord", "tvs_filerecord", "ts_filerecord", "tas_filerecord"),
]


def keys_of(model: ModflowGwf, periods: Sequence[int] | None = None) -> dict:
    """The keys for some consecutive stress periods, by default all: one that is steady, or any that are transient."""
    require_linear(model)
    grid, tdis = model.modelgrid, model.simulation.tdis.perioddata.array
    periods = range(len(tdis)) if periods is None else periods
    edges, conductance, area = connections(model)
    volume = area * grid.cell_thickness.reshape(grid.nlay, -1)
    active = np.ones(grid.shape, bool) if grid.idomain is None else grid.idomain > 0
    keep = active.ravel()[edges].all(axis=1)
    network = {"shape": list(grid.shape), "edges": edges[keep], "conductance": conductance[keep]}
    keys = {"network": {**network, "volume": np.where(active, volume.reshape(grid.shape), 1)}, "active": active}

    stresses = [stresses_in(model, period, area) for period in periods]
    transient = [is_transient(model, period) for period in periods]
    if len(transient) > 1 and not all(transient):
        raise ValueError("Convert each steady stress period by itself, with periods=[n].")
    counts = [tdis[period]["nstp"] for period in periods]

    def load(name: str) -> dict | np.ndarray:
        values = np.array([stress[name] for stress in stresses])
        return {"from": values.repeat(counts, axis=0), "frames": True} if transient[0] else values[0]

    def constant(name: str) -> np.ndarray:
        if any((stress[name] != stresses[0][name]).any() for stress in stresses):
            raise ValueError(f"The {name} change between stress periods. Convert these one by one, with periods=[n].")
        return stresses[0][name]

    keys["supply"] = load("supply")
    keys["fixed"] = {"where": constant("constant-head cells"), "value": load("head")}
    keys["links"] = {
        kind: {"conductance": constant(f"{kind} conductances"), "value": load(kind)}
        for kind in ("ghb", "riv")
        if packages_of(model, kind)
    }
    if transient[0]:
        growth = [tdis[period]["tsmult"] ** np.arange(tdis[period]["nstp"]) for period in periods]
        steps = [tdis[period]["perlen"] * sizes / sizes.sum() for period, sizes in zip(periods, growth, strict=True)]
        keys["time"] = {"steps": np.concatenate(steps).tolist(), "scheme": "implicit-euler"}
        keys["capacity"] = model.sto.ss.array
        if periods[0] == 0:
            keys["initial"] = model.ic.strt.array
    return keys


def require_linear(model: ModflowGwf) -> None:
    for package in model.packagelist:
        if package.package_type not in PACKAGES:
            raise ValueError(f"The package {package.package_type} is not converted.")
        for data in package.data_list:
            if (name := data.structure.name) in OPTIONS and is_set(data):
                raise ValueError(f"{name} in the package {package.package_type} is not converted.")
    idomain = model.modelgrid.idomain
    if model.simulation.exchange_files or (idomain is not None and idomain.min() < 0):
        raise ValueError("Exchanges between models, and cells with a negative idomain, are not converted.")


def is_set(data: MFData) -> bool:
    if not data.has_data():
        return False
    is_flag = data.structure.name in ("icelltype", "iconvert")
    return data.array.any() if is_flag else data.get_data() is not False


def connections(model: ModflowGwf) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs of neighbouring cells, their conductances, and the area of each cell of a layer."""
    grid, npf = model.modelgrid, model.npf
    thickness = grid.cell_thickness.reshape(grid.nlay, -1)
    k11, k22, k33 = ((k if k.has_data() else npf.k).array.reshape(grid.nlay, -1) for k in (npf.k, npf.k22, npf.k33))
    corners = np.column_stack(grid.get_local_coords(*np.transpose(grid.verts)))
    centres = np.column_stack(grid.get_local_coords(grid.xcellcenters.ravel(), grid.ycellcenters.ravel()))

    area = np.zeros(grid.ncpl)
    sides: dict[tuple[int, int], list[int]] = {}
    for cell, ring in enumerate(grid.iverts):
        for a, b in zip(ring, [*ring[1:], ring[0]], strict=True):
            (x, y), (u, v) = corners[[a, b]] - centres[cell]
            area[cell] += (y * u - x * v) / 2
            sides.setdefault((min(a, b), max(a, b)), []).append(cell)
    faces = np.array([[*ends, *cells] for ends, cells in sides.items() if len(cells) == 2 and ends[0] != ends[1]])
    along = corners[faces[:, 1]] - corners[faces[:, 0]]
    width = np.hypot(*along.T)
    normal = along[:, ::-1] * [1, -1] / width[:, None]

    def resistance(cells: np.ndarray) -> np.ndarray:
        """From these cells' centres to the faces."""
        distance = np.abs(((centres[cells] - corners[faces[:, 0]]) * normal).sum(axis=1))
        resistivity = normal[:, 0] ** 2 / k11[:, cells] + normal[:, 1] ** 2 / k22[:, cells]
        return distance * resistivity / (width * thickness[:, cells])

    # Inactive cells may have no thickness or no k. Their edges are dropped later.
    with np.errstate(divide="ignore", invalid="ignore"):
        half = thickness / (2 * k33 * np.abs(area))
        resistances = [resistance(faces[:, 2]) + resistance(faces[:, 3]), half[:-1] + half[1:]]
        conductance = 1 / np.concatenate([one.ravel() for one in resistances])
    nodes = np.arange(grid.nnodes).reshape(grid.nlay, -1)
    edges = [nodes[:, faces[:, 2:]], np.stack([nodes[:-1], nodes[1:]], axis=-1)]
    return np.concatenate([pairs.reshape(-1, 2) for pairs in edges]), conductance, np.abs(area)


def packages_of(model: ModflowGwf, kind: str) -> list[MFPackage]:
    return [package for package in model.packagelist if package.package_type == kind]


def latest(data: MFData, period: int) -> np.ndarray | None:
    """A stress period with no block of its own repeats the last one that has."""
    given = [n for n in (*data.get_active_key_dict(), *data.empty_keys) if n <= period]
    return data.get_data(max(given)) if given else None


def is_transient(model: ModflowGwf, period: int) -> bool:
    for sto in packages_of(model, "sto"):
        for n in range(period, -1, -1):
            if sto.transient.get_data(n) or sto.steady_state.get_data(n):
                return bool(sto.transient.get_data(n))
        return True
    return False


def stresses_in(model: ModflowGwf, period: int, area: np.ndarray) -> dict[str, np.ndarray]:
    shape = model.modelgrid.shape
    area = np.broadcast_to(area.reshape(shape[1:]), shape)
    names = ("supply", "constant-head cells", "head", "ghb", "ghb conductances", "riv", "riv conductances")
    stress = {name: np.zeros(shape) for name in names}

    def rows(kind: str) -> Iterator[tuple[tuple[int, ...], np.record]]:
        for package in packages_of(model, kind):
            data = latest(package.stress_period_data, period)
            yield from () if data is None else ((tuple(row["cellid"]), row) for row in data)

    for cell, row in rows("chd"):
        stress["constant-head cells"][cell], stress["head"][cell] = 1, row["head"]
    for cell, row in rows("wel"):
        stress["supply"][cell] += row["q"]
    for cell, row in rows("rch"):
        stress["supply"][cell] += row["recharge"] * area[cell]
    for package in packages_of(model, "rcha"):
        if (recharge := latest(package.recharge, period)) is not None:
            stress["supply"][0] += recharge * area[0]
    # Several links in one cell act as one, to the mean of their heads by conductance.
    for kind, head in (("ghb", "bhead"), ("riv", "stage")):
        conductance = stress[f"{kind} conductances"]
        for cell, row in rows(kind):
            conductance[cell] += row["cond"]
            stress[kind][cell] += row["cond"] * row[head]
        np.divide(stress[kind], conductance, out=stress[kind], where=conductance > 0)
    return stress
