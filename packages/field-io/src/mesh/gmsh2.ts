// The sections of MSH 2.2, after "Legacy formats" in the Gmsh reference manual. Their counts are always text.
import type { GmshFile } from "./gmsh-file.js";
import type { IntegerList } from "./mesh.js";

function countOf({ text }: GmshFile): number {
  const count = text.count(4);
  text.line();
  return count;
}

function readNodes(file: GmshFile, parametric: boolean): void {
  const { numbers } = file;
  const tags = new Float64Array(countOf(file));
  const points = new Float64Array(3 * tags.length);
  for (let node = 0; node < tags.length; node++) {
    tags[node] = numbers.int();
    for (let axis = 0; axis < 3; axis++) points[3 * node + axis] = numbers.double();
    if (!parametric) continue;
    const dimension = numbers.int();
    numbers.int();
    for (let i = 0; i < dimension % 3; i++) numbers.double();
  }
  file.setNodes(tags, points);
}

function readElements(file: GmshFile): void {
  const { numbers, builder } = file;
  const binary = numbers !== file.text;
  const row = new Float64Array(5);
  let [type, leftInBlock, tagCount] = [0, 0, 0];
  for (let left = countOf(file); left > 0; left--) {
    if (binary && leftInBlock === 0) [type, leftInBlock, tagCount] = [numbers.int(), numbers.int(), numbers.int()];
    leftInBlock--;
    const element = numbers.int();
    if (!binary) {
      type = numbers.int();
      tagCount = numbers.int();
    }
    const group = tagCount > 0 ? Math.abs(numbers.int()) : 0;
    for (let i = 1; i < tagCount; i++) numbers.int();
    const dimension = file.dimensionOf(type, element);
    // An element of several groups is written once for each, in a row.
    const earlier = builder.nodes[dimension];
    let repeated = earlier.length > 0;
    row[0] = element;
    for (let i = 1; i <= dimension + 1; i++) {
      row[i] = numbers.int();
      repeated &&= holds(earlier, dimension + 1, file.placeOfNode(row[i], element));
    }
    if (!repeated) file.addElements(dimension, row, 1);
    if (group > 0) builder.join(dimension, group);
  }
}

/** Whether one of a list's last entries is this node. */
function holds(list: IntegerList, last: number, node: number): boolean {
  for (let i = list.length - last; i < list.length; i++) if (list.at(i) === node) return true;
  return false;
}

export function version2Sections(file: GmshFile): Record<string, () => void> {
  return {
    $Nodes: () => readNodes(file, false),
    $ParametricNodes: () => readNodes(file, true),
    $Elements: () => readElements(file),
  };
}
