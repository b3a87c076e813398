// Compiles each AssemblyScript module and embeds it, with its signatures, in src/generated.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";
import { bindingsOf } from "./bindings.js";

const MODULES = [
  { name: "exact", entries: readdirSync("assembly/exact").map((file) => `assembly/exact/${file}`), real: "f64" },
  { name: "single", entries: ["assembly/multigrid/index.ts"], real: "f32" },
  { name: "double", entries: ["assembly/multigrid/index.ts"], real: "f64" },
  { name: "transport-single", entries: ["assembly/transport/index.ts"], real: "f32" },
  { name: "transport-double", entries: ["assembly/transport/index.ts"], real: "f64" },
];
const FLAGS = "-O3 --noAssert --runtime stub --enable simd --importMemory --noExportMemory --use abort= --bindings raw";

// Vectors at constant shifts share their addresses, which otherwise cost as much as the arithmetic. Neither the
// optimiser nor V8 unrolls a loop in that way.
const SHIFTS = /^( *)for \(let shift: usize = 0; shift < (\d) \* VECTOR; shift \+= VECTOR\) \{$([\s\S]*?)^\1\}$/gm;
const unrolled = (_loop, _indent, count, body) =>
  Array.from({ length: count }, (_, i) => `{ const shift: usize = ${i} * VECTOR; ${body} }`).join("\n");

// A decorator on a function is not TypeScript, so the sources carry @inline as a doc tag.
const prepare = (source, real) =>
  source
    .replace(SHIFTS, unrolled)
    .replace(/@inline\s*\*\//g, "*/ @inline")
    .replace("type Real = f64", `type Real = ${real}`);

// An inlined function's constant flags must be folded first, or the optimiser merges its variants back into one loop.
const specialise = (module) => module.runPasses(["ssa-nomerge", "precompute-propagate", "remove-unused-brs", "vacuum"]);

// JSON is the one text that every engine turns into numbers natively. A loop over base64 costs a fresh process 3 ms.
function embed(wasm) {
  const words = new Int32Array(Math.ceil(wasm.length / 4));
  new Uint8Array(words.buffer).set(wasm);
  return `export const length = ${wasm.length};\nexport const words: string = "[${words}]";\n`;
}

async function compile({ name, entries, real }) {
  const files = new Map();
  const sources = [];
  const readFile = (path) => {
    if (!path.startsWith("assembly/")) return null;
    sources.push(readFileSync(path, "utf8"));
    return prepare(sources.at(-1), real);
  };
  const { error, stderr } = await asc.main([...entries, ...FLAGS.split(" "), "--outFile", "out.wasm"], {
    readFile,
    transforms: [{ afterCompile: specialise }],
    writeFile: (path, contents) => files.set(path, contents),
  });
  if (error) throw new Error(`${name}: ${error.message}\n${stderr}`);
  const exported = [...files.get("out.d.ts").matchAll(/export function (\w+)/g)].map((match) => match[1]);
  writeFileSync(`src/generated/${name}.ts`, bindingsOf(exported, sources.join("\n")) + embed(files.get("out.wasm")));
}

mkdirSync("src/generated", { recursive: true });
for (const module of MODULES) await compile(module);
