import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readArray, readMesh, writeVtu } from "../src/index.js";
import { DATA, scratchFolder } from "./make-files.js";

const { folder, save } = scratchFolder();
const base = join(DATA, "meshes");
const rows = ({ shape, data }) =>
  Array.from({ length: shape[0] }, (_, i) => [...data.slice(i * shape[1], (i + 1) * shape[1])]);
const corners = (mesh, simplices) => rows(simplices).map((nodes) => nodes.map((node) => rows(mesh.points)[node]));
const centres = (mesh) => corners(mesh, mesh.cells).map((all) => all.reduce((sum, [x]) => sum + x, 0) / all.length);
const area = ([a, b, c]) => Math.abs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
const near = (values) => [...values].map((value) => expect.closeTo(value, 9));

async function readData(name, key) {
  const { shape, data } = await readArray(`${name}:${key}`, { base });
  return { shape, data: [...data] };
}

describe("Gmsh", () => {
  const forms = ["2.2", "4.1"].flatMap((version) =>
    ["text", "binary", "parametric"].map((form) => `${version}-${form}`),
  );
  test.each([...forms, "partitioned"])("reads %s, with overlapping groups", async (form) => {
    const mesh = await readMesh(`square-${form}.msh`, { base });
    const triangles = corners(mesh, mesh.cells);
    const areaOf = (name) => [...mesh.groups[name].elements].reduce((sum, i) => sum + area(triangles[i]), 0);
    expect(["left half", "right", "all"].map(areaOf)).toEqual(near([0.5, 0.5, 1]));
    expect(mesh.groups.all.elements.length).toBe(triangles.length);
    expect([...mesh.groups.right.elements].every((i) => centres(mesh)[i] > 0.5)).toBe(true);
    expect(
      corners(mesh, mesh.groups.cold.facets)
        .flat()
        .map(([x]) => x),
    ).toEqual([0, 0, 0, 0]);
    expect(
      corners(mesh, mesh.groups[5].facets)
        .flat()
        .map(([x]) => x),
    ).toEqual([1, 1, 1, 1]);
    expect(rows(mesh.points)[mesh.groups.far.nodes[0]]).toEqual([2, 2, 0]);
    expect(Object.keys(mesh.groups).sort()).toEqual(["5", "all", "cold", "far", "left half", "right"]);
  });

  test("keeps the file's order of nodes, whatever their tags", async () => {
    const nodes = "$Nodes\n4\n900000 0 0 0\n7 5 5 0\n3 1 0 0\n40 0 1 0\n$EndNodes";
    const text = `$MeshFormat\n2.2 0 8\n$EndMeshFormat\n${nodes}\n$Elements\n1\n9 2 0 40 900000 3\n$EndElements\n`;
    expect([...(await readMesh(save("tags.msh", text))).cells.data]).toEqual([3, 0, 2]);
  });

  test("reads a block of more elements than it takes at a time", async () => {
    const places = Array.from({ length: 2500 }, (_, i) => i);
    const cells = places.slice(2).map((i) => [i - 2, i - 1, i]);
    const lines = [
      ...["$MeshFormat", "4.1 0 8", "$EndMeshFormat", "$Entities", "0 0 1 0", "1 0 0 0 1 1 0 1 7 0", "$EndEntities"],
      ...[
        "$Nodes",
        "1 2500 1 2500",
        "2 1 0 2500",
        ...places.map((i) => i + 1),
        ...places.map((i) => `${i} ${i % 2} 0`),
      ],
      ...["$EndNodes", "$Elements", "1 2498 1 2498", "2 1 2 2498"],
      ...cells.map((cell, i) => [i, ...cell].map((place) => place + 1).join(" ")),
      "$EndElements",
    ];
    const mesh = await readMesh(save("strip.msh", lines.join("\n")));
    expect([rows(mesh.cells), [...mesh.groups[7].elements]]).toEqual([cells, places.slice(0, -2)]);
  });

  test("reads Windows line ends", async () => {
    const text = readFileSync(join(base, "square-4.1-text.msh"), "utf8").replaceAll("\n", "\r\n");
    expect(await readMesh(save("windows.msh", text))).toEqual(await readMesh("square-4.1-text.msh", { base }));
  });

  test.each(["data-text.msh", "data-binary.msh"])("reads the views of %s", async (name) => {
    const mesh = await readMesh(name, { base });
    const u = [0, 1].flatMap((step) => rows(mesh.points).map(([x, y]) => x + 2 * y + step));
    expect(await readData(name, "u")).toEqual({ shape: [2, u.length / 2], data: near(u) });
    expect((await readData(name, "k")).data).toEqual(near(centres(mesh)));
  });

  const edited = (from, to) =>
    save("edited.msh", readFileSync(join(base, "square-2.2-text.msh"), "utf8").replace(from, to));
  test.each([
    [() => join(base, "second-order.msh"), /element \d+ is a second-order line.*ElementOrder = 1/],
    [() => join(base, "quadrangles.msh"), /element \d+ is a quadrangle.*Recombine/],
    [() => edited("2.2 0 8", "4 0 8"), /format 4\. Save it again/],
    [() => edited(/\d+\n\$EndElements/, "55\n$EndElements"), /element \d+ has node 55, which the file lacks/],
    [() => edited(/\$Elements.*/s, ""), /no triangles or tetrahedra.*physical groups/],
    [() => edited(/\$Nodes\n\d+/, "$Nodes\n99999999999"), /cannot hold/],
    [() => join(DATA, "k.npy"), /neither a Gmsh/],
  ])("refuses bad file %#", async (path, message) => {
    await expect(readMesh(path())).rejects.toThrow(message);
  });
});

describe(".vtu", () => {
  const vtk = ["ascii", "inline", "inline-zlib", "raw", "raw-zlib-big-endian", "appended", "appended-zlib"];
  const names = [
    ...["zlib", "base64", "ascii"].map((form) => `meshio-${form}.vtu`),
    ...vtk.map((form) => `vtk-${form}.vtu`),
  ];
  test.each(names)("%s holds the mesh that Gmsh wrote, and its data", async (name) => {
    const [mesh, cube] = [await readMesh(name, { base }), await readMesh("cube.msh", { base })];
    expect(mesh).toEqual({ ...cube, groups: { 1: cube.groups.body, 2: cube.groups.cold } });
    const u = rows(cube.points).map(([x, y, z]) => x + 2 * y + 3 * z);
    expect(await readData(name, "u")).toEqual({ shape: [u.length], data: near(u) });
    expect(await readData(name, "position")).toEqual({ shape: cube.points.shape, data: near(cube.points.data) });
    expect((await readData(name, "k")).data).toEqual(near(centres(cube)));
    expect(await readData(name, "cell/both")).toEqual(await readData(name, "k"));
  });

  test("says what to do with an ambiguous name, another compressor, or other cells", async () => {
    await expect(readData("meshio-zlib.vtu", "both")).rejects.toThrow("point/both or cell/both");
    await expect(readMesh("lzma.vtu", { base })).rejects.toThrow(/LZMA.*ZLib/);
    const text = readFileSync(join(base, "meshio-ascii.vtu"), "utf8");
    const quadrangle = text.replace(/10(\s*<\/DataArray>\s*<\/Cells>)/, "9$1");
    await expect(readMesh(save("quad.vtu", quadrangle))).rejects.toThrow(/cell \d+ is a quadrangle/);
    const pieces = text.replace(/<Piece.*<\/Piece>/s, "$&$&");
    await expect(readMesh(save("pieces.vtu", pieces))).rejects.toThrow(/2 pieces/);
  });

  test("reads what it writes, and a name stays text", async () => {
    const [path, name] = [join(folder, "out.vtu"), 'a "b" <c> & é'];
    const cells = { shape: [1, 3], data: Int32Array.of(0, 1, 2) };
    const mesh = { points: { shape: [3, 2], data: [0, 0, 1, 0, 0, 0.1] }, cells };
    writeVtu(path, mesh, { pointData: { [name]: Float64Array.of(1, NaN, 0.1) } });
    const points = { shape: [3, 3], data: Float64Array.of(0, 0, 0, 1, 0, 0, 0, 0.1, 0) };
    expect(await readMesh(path)).toEqual({ points, cells, groups: {} });
    expect((await readData(path, name)).data).toEqual([1, NaN, 0.1]);
  });
});

test.each(["square-2.2-binary.msh", "square-4.1-binary.msh", "square-4.1-text.msh", "vtk-raw.vtu", "meshio-zlib.vtu"])(
  "a damaged %s is read, or refused as bad input",
  async (name) => {
    const content = readFileSync(join(base, name));
    for (let at = 1; at < content.length - 20; at += 23) {
      const changed = Buffer.from(content).fill(content[at] ^ (1 << (at % 8)), at, at + 1);
      await readMesh(save("changed", changed)).catch((error) => expect(error.code, error.stack).toBe("RB_BAD_INPUT"));
      await expect(readMesh(save("cut", content.subarray(0, at)))).rejects.toMatchObject({ code: "RB_BAD_INPUT" });
    }
  },
);
