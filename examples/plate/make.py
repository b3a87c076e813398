"""Writes the meshes and predictions beside it. Needs gmsh, meshio, scikit-fem and SciPy.

The surrogate is a solution on a much coarser mesh, interpolated to the nodes of the fine one.
"""

import tempfile
from pathlib import Path

import gmsh
import meshio
import numpy as np
import skfem
from scipy.interpolate import LinearNDInterpolator
from skfem.models import laplace, mass, unit_load


def make_mesh(path: str | Path, radius: float, size: float) -> None:
    gmsh.initialize(["gmsh", "-v", "0", "-setnumber", "radius", str(radius), "-setnumber", "size", str(size)])
    gmsh.open("plate.geo")
    gmsh.model.mesh.generate(2)
    gmsh.write(str(path))
    gmsh.finalize()


def solve(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The problem of plate.yaml."""
    mesh = skfem.Mesh.load(path)
    whole = skfem.Basis(mesh, skfem.ElementTriP1())
    steel, heater = whole.with_elements("steel"), whole.with_elements("heater")
    channel = whole.boundary("channel")
    A = 45 * laplace.assemble(steel) + 20 * laplace.assemble(heater) + 3000 * mass.assemble(channel)
    b = 1e7 * unit_load.assemble(heater) + 3000 * 290 * unit_load.assemble(channel)
    return mesh.p.T, skfem.solve(*skfem.condense(A, b, x=whole.zeros() + 300, D=whole.get_dofs("clamp")))


def predict(mesh_path: str, path: str, radius: float, size: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        make_mesh(Path(folder, "coarse.msh"), radius, size)
        surrogate = LinearNDInterpolator(*solve(Path(folder, "coarse.msh")))
    mesh = meshio.read(mesh_path)
    u = surrogate(np.clip(mesh.points[:, :2], 1e-12, [0.1 - 1e-12, 0.06 - 1e-12]))
    meshio.Mesh(mesh.points, {"triangle": mesh.get_cells_type("triangle")}, {"u": u}).write(path)


make_mesh("plate.msh", 0.012, 0.003)
predict("plate.msh", "prediction.vtu", 0.012, 0.006)
for number, (radius, size) in enumerate([(0.008, 0.0045), (0.016, 0.02)]):
    make_mesh(f"designs/mesh_{number}.msh", radius, 0.004)
    predict(f"designs/mesh_{number}.msh", f"designs/prediction_{number}.vtu", radius, size)
