"""Saves a mesh and its matrix in each format, and times meshio or SciPy reading them. Prints one JSON object.

usage: mesh_files.py MESH.msh FOLDER

Needs, from conda-forge: python-gmsh meshio scikit-fem.
"""

import contextlib
import json
import os
import sys
from collections.abc import Callable

import gmsh
import meshio
import numpy as np
import scipy.io
import scipy.sparse
import skfem
from skfem.models import laplace
from timing import briefly, least_time


def measure(name: str, path: str, read: Callable, summarise: Callable) -> dict:
    """The wall clock counts, as SciPy reads Matrix Market on every core."""
    seconds, result = least_time(lambda: read(path), briefly)
    return {"name": name, "path": path, "seconds": seconds, "sum": float(summarise(result))}


def files(source: str, folder: str) -> dict[str, list[dict]]:
    mesh = meshio.read(source, "gmsh")
    gmsh.initialize(["gmsh", "-v", "0"])
    gmsh.open(source)
    found: dict[str, list[dict]] = {"meshes": [], "matrices": []}

    def add_mesh(name: str, path: str, kind: str) -> None:
        def summarise(stored: meshio.Mesh) -> float:
            return stored.cells_dict["tetra"].sum(dtype=float) + np.abs(stored.points).sum()

        found["meshes"].append(measure(name, path, lambda path: meshio.read(path, kind), summarise))

    for version in 4.1, 2.2:
        for binary in 1, 0:
            path = os.path.join(folder, f"{version}-{binary}.msh")
            gmsh.option.setNumber("Mesh.MshFileVersion", version)
            gmsh.option.setNumber("Mesh.Binary", binary)
            gmsh.write(path)
            add_mesh(f"Gmsh {version}, {'binary' if binary else 'text'}", path, "gmsh")
    plain = meshio.Mesh(mesh.points, mesh.cells, cell_data={"gmsh:physical": mesh.cell_data["gmsh:physical"]})
    encodings: dict[str, dict] = {"zlib": {}, "base64": {"compression": None}, "text": {"binary": False}}
    for name, options in encodings.items():
        path = os.path.join(folder, f"{name}.vtu")
        plain.write(path, **options)
        add_mesh(f".vtu, {name}", path, "vtu")

    solid = skfem.MeshTet(mesh.points.T.copy(), mesh.cells_dict["tetra"].T.copy())
    matrix = laplace.assemble(skfem.Basis(solid, solid.elem(), intorder=1))
    for name, file, save, load in (
        (".npz, deflated", "a.npz", scipy.sparse.save_npz, scipy.sparse.load_npz),
        (".npz, stored", "b.npz", lambda *args: scipy.sparse.save_npz(*args, False), scipy.sparse.load_npz),
        ("Matrix Market", "c.mtx", scipy.io.mmwrite, lambda path: scipy.io.mmread(path).tocsr()),
    ):
        path = os.path.join(folder, file)
        save(path, matrix)
        found["matrices"].append(measure(name, path, load, lambda stored: np.abs(stored.data).sum()))
    return found


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        result = files(*sys.argv[1:])
    print(json.dumps(result))
