"""Makes a mesh with Gmsh, or times the solvers that a Python user would run on it. Prints one JSON object.

usage: meshes.py make MESH.msh DIMENSION NODES SEED
       meshes.py time MESH.msh K.npy PREDICTION.npy

The body is the unit square or cube with a round hole. Its source is 1, and its whole boundary is held at 0.
Needs what compiled_peers.py needs, and from conda-forge: python-gmsh meshio scikit-fem.
"""

import contextlib
import json
import sys

import compiled_peers as compiled
import gmsh
import meshio
import numpy as np
import skfem
from skfem.helpers import dot, grad
from skfem.models import mass, unit_load

# Past these many nodes, by dimension, a factorisation takes minutes, and is far behind BoomerAMG.
MOST_FOR_CHOLMOD = {2: 3e6, 3: 2e5}
MOST_FOR_SUPERLU = {2: 1.5e6, 3: 5e4}


def make(path: str, dimension: int, nodes: int, seed: int) -> dict:
    x, y = np.random.default_rng(seed).uniform(0.35, 0.65, 2)
    gmsh.initialize(["gmsh", "-v", "0"])
    occ = gmsh.model.occ
    if dimension == 2:
        occ.cut([(2, occ.addRectangle(0, 0, 0, 1, 1))], [(2, occ.addDisk(x, y, 0, 0.2, 0.2))])
    else:
        occ.cut([(3, occ.addBox(0, 0, 0, 1, 1, 1))], [(3, occ.addCylinder(x, y, 0, 0, 0, 1, 0.2))])
    occ.synchronize()
    for own, name in (dimension, "body"), (dimension - 1, "cold"):
        gmsh.model.addPhysicalGroup(own, [tag for _, tag in gmsh.model.getEntities(own)], name=name)
    for end in "Min", "Max":
        gmsh.option.setNumber("Mesh.MeshSize" + end, ({2: 1.02, 3: 0.7}[dimension] / nodes) ** (1 / dimension))
    if nodes > 3e5:  # the default takes minutes; this is HXT
        gmsh.option.setNumber("Mesh.Algorithm3D", 10)
    gmsh.option.setNumber("Mesh.Binary", 1)
    gmsh.model.mesh.generate(dimension)
    gmsh.write(path)
    return {}


@skfem.BilinearForm
def diffusion(u: skfem.DiscreteField, v: skfem.DiscreteField, w: dict) -> np.ndarray:
    return w["k"] * dot(grad(u), grad(v))


def time(path: str, k_path: str, prediction_path: str) -> dict[str, float]:
    k, u, stored = np.load(k_path), np.load(prediction_path), meshio.read(path, "gmsh")
    dimension = 3 if "tetra" in stored.cells_dict else 2
    Mesh, facet, cell = (skfem.MeshTet, "triangle", "tetra") if dimension == 3 else (skfem.MeshTri, "line", "triangle")
    mesh = Mesh(stored.points[:, :dimension].T.copy(), stored.cells_dict[cell].T.copy())
    held = np.unique(stored.cells_dict[facet])

    def assemble() -> tuple:
        basis = skfem.Basis(mesh, mesh.elem(), intorder=1)
        return skfem.condense(diffusion.assemble(basis, k=k[:, None]), unit_load.assemble(basis), D=held)

    K, b, _, free = assemble()
    boomer, solution = compiled.boomer(K, b, None), np.zeros_like(u)
    solution[free] = boomer(u[free], compiled.MAX_STEPS)
    M, error = mass.assemble(skfem.Basis(mesh, mesh.elem())), solution - u
    found = {"relativeL2": np.sqrt(error @ (M @ error) / (solution @ (M @ solution)))}
    found["boomer"] = compiled.best(lambda: boomer(u[free], compiled.MAX_STEPS))
    if len(u) <= MOST_FOR_CHOLMOD[dimension]:
        columns = K.tocsc()
        factor = compiled.analyze(columns)
        found["cholmod"] = compiled.best(lambda: (factor.cholesky_inplace(columns), factor(b)))
        found["reused"] = compiled.best(lambda: factor(b))
    if len(u) <= MOST_FOR_SUPERLU[dimension]:
        found["skfem"] = compiled.best(lambda: skfem.solve(*assemble()))
    return found


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        job, path, *rest = sys.argv[1:]
        result = make(path, *map(int, rest)) if job == "make" else time(path, *rest)
    print(json.dumps(result))
