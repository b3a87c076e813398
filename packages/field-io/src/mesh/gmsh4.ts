// The sections of MSH 4.1, after "MSH file format" in the Gmsh reference manual.
import type { GmshFile } from "./gmsh-file.js";
import type { GmshNumbers } from "./gmsh-input.js";

/** The physical groups of each point, curve, surface and volume, by "dimension tag". */
type Entities = Map<string, number[]>;

/** So many elements are read at a time. */
const ROWS = 1024;

const readList = (numbers: GmshNumbers): number[] => Array.from({ length: numbers.count() }, () => numbers.int());

function readEntities(numbers: GmshNumbers, entities: Entities, partitioned: boolean): void {
  if (partitioned) {
    numbers.size();
    for (let ghosts = 2 * numbers.count(2); ghosts > 0; ghosts--) numbers.int();
  }
  for (const [dimension, count] of [0, 1, 2, 3].map(() => numbers.count(5)).entries()) {
    for (let i = 0; i < count; i++) {
      const tag = numbers.int();
      const [parentDimension] = partitioned ? [numbers.int(), numbers.int(), readList(numbers)] : [dimension];
      for (let corner = 0; corner < (dimension === 0 ? 3 : 6); corner++) numbers.double();
      const groups = readList(numbers).map(Math.abs);
      // A cut between partitions carries the groups of what it cuts, which are of another dimension.
      if (parentDimension === dimension) entities.set(`${dimension} ${tag}`, [...new Set(groups)]);
      if (dimension > 0) readList(numbers);
    }
  }
}

function readNodes(file: GmshFile): void {
  const { numbers } = file;
  const [blocks, total] = [numbers.count(4), numbers.count(4), numbers.size(), numbers.size()];
  const [tags, points] = [new Float64Array(total), new Float64Array(3 * total)];
  let first = 0;
  for (let block = 0; block < blocks; block++) {
    const [dimension, , parametric, count] = [numbers.int(), numbers.int(), numbers.int(), numbers.count(4)];
    numbers.sizes(tags.subarray(first, first + count));
    for (let node = first; node < first + count; node++) {
      for (let axis = 0; axis < 3; axis++) points[3 * node + axis] = numbers.double();
      for (let i = 0; parametric && i < dimension; i++) numbers.double();
    }
    first += count;
  }
  if (first !== total) throw numbers.error(`it has listed ${first} nodes, not the ${total} that it declares`);
  file.setNodes(tags, points);
}

function readElements(file: GmshFile, entities: Entities): void {
  const { numbers, builder } = file;
  const [blocks] = [numbers.count(4), numbers.size(), numbers.size(), numbers.size()];
  const rows = new Float64Array(5 * ROWS);
  for (let block = 0; block < blocks; block++) {
    const groups = entities.get(`${numbers.int()} ${numbers.int()}`) ?? [];
    const [type, count] = [numbers.int(), numbers.count(2)];
    for (let left = count; left > 0; left -= ROWS) {
      const dimension = file.dimensionOf(type, numbers.sizes(rows.subarray(0, 1))[0]);
      const taken = Math.min(left, ROWS);
      numbers.sizes(rows.subarray(1, taken * (dimension + 2)));
      file.addElements(dimension, rows, taken);
      for (const group of groups) builder.join(dimension, group, taken);
    }
  }
}

export function version4Sections(file: GmshFile): Record<string, () => void> {
  const entities: Entities = new Map();
  return {
    $Entities: () => readEntities(file.numbers, entities, false),
    $PartitionedEntities: () => readEntities(file.numbers, entities, true),
    $Nodes: () => readNodes(file),
    $Elements: () => readElements(file, entities),
  };
}
