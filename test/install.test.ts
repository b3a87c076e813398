// Installs the packages in empty folders, as users do. Third-party packages come from npm's cache or registry.
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { writeNpy } from "@rb/field-io";
import { Ajv2020 } from "ajv/dist/2020.js";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PYTHON, pythonHas } from "./python.js";
import { commitSnapshot, run, scratchFolder, TOOLS } from "./scratch.js";
import { PUBLISHED, PYTHON_PACKAGE, ROOT, readJson } from "./workspaces.js";

const INSTALL_TIMEOUT = 900_000;
const OUR_COMMAND = ["node", join(ROOT, "apps/validate/bin/rb-validate.js")];

const packed = scratchFolder(afterAll);
const tarballs = {};
beforeAll(async () => {
  await run(ROOT, ["node", "scripts/pack.js", packed]);
  for (const { name, manifest } of PUBLISHED) {
    tarballs[name] = join(packed, `${name.slice(1).replace("/", "-")}-${manifest.version}.tgz`);
  }
});

async function install(folder, specifiers) {
  writeFileSync(join(folder, "package.json"), '{ "private": true, "type": "module" }');
  await run(folder, ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...specifiers]);
}

const runModule = async (folder, code) => (await run(folder, ["node", "--input-type=module", "--eval", code])).stdout;

/** Compiles imports of every entry point, with the packages' own declarations checked too. */
async function checkTypes(folder, names, ...options) {
  const entries = PUBLISHED.filter(({ name }) => names.includes(name)).flatMap(({ name, manifest }) =>
    Object.keys(manifest.exports)
      .filter((path) => !path.endsWith(".json"))
      .map((path) => name + path.slice(1)),
  );
  writeFileSync(join(folder, "use.ts"), entries.map((entry, i) => `export * as m${i} from "${entry}";`).join("\n"));
  await run(folder, ["tsc", "--noEmit", "--strict", "--module", "nodenext", ...options, "use.ts"], { path: [TOOLS] });
}

/** Each test reaches a part of the command that is loaded only on demand, and so could be missing. */
function testTheCommand(folder, program = "rb-validate") {
  const command = (line, status = 0) => run(folder, [program, ...line.split(" ")], { status });
  const cardOf = async (line) => JSON.parse((await command(`check ${line} --out -`)).stdout);
  beforeAll(() => cpSync(join(ROOT, "examples"), folder, { recursive: true }));

  test("demo", async () => {
    expect((await command("demo")).stdout).toContain("48 queries of 32 x 32");
  });

  test("check, with an HTML report, and verify", async () => {
    await command("check darcy/darcy.yaml --limit 50% --out card.json --html report.html");
    expect(readJson(folder, "card.json").decision).toBe("APPROVED");
    expect(readFileSync(join(folder, "report.html"), "utf8")).toContain("<svg");
    await command("verify card.json");
  });

  test("check of an HDF5 file", async () => {
    cpSync(join(ROOT, "packages/field-io/test/data"), join(folder, "data"), { recursive: true });
    const hdf5 = await cardOf("data/layouts/hdf5-chunked/problem.json");
    expect(hdf5.queries).toEqual((await cardOf("--k data/k.npy --prediction data/u.npy")).queries);
  });

  test("inspect of Zarr stores, HDF5 filters and a mesh file finds the ranges that the repository's does", async () => {
    const data = join(ROOT, "packages/field-io/test/data");
    await run(folder, ["tar", "-xzf", join(data, "libraries.tar.gz")]);
    cpSync(join(data, "meshes/vtk-appended-zlib.vtu"), join(folder, "mesh.vtu"));
    const line = "inspect v2.zarr v3.zarr odd.h5 mesh.vtu";
    const theirs = await run(folder, [...OUR_COMMAND, ...line.split(" ")]);
    expect((await command(line)).stdout).toBe(theirs.stdout);
  });

  test("check on two threads", async () => {
    const shape = [600, 128, 128];
    writeNpy(join(folder, "flat.npy"), { shape, data: new Float32Array(shape[0] * 128 * 128).fill(0.03) });
    writeFileSync(
      join(folder, "thread.js"),
      `import { threadId } from "node:worker_threads";
       const check = () => ({ name: "thread", basis: "guaranteed", status: "not_run" });
       export default { name: "thread", measure: () => ({ thread: threadId }), check };`,
    );
    const { queries } = await cardOf("--k 1 --prediction flat.npy --plugin thread.js --threads 2");
    expect(queries).toHaveLength(shape[0]);
    expect(new Set(queries.map(({ thread }) => thread.upper)).size).toBe(2);
  });

  test("the ONNX runtime is left out until a model needs it", async () => {
    expect(existsSync(join(folder, "node_modules/onnxruntime-web"))).toBe(false);
    const { stderr } = await command("check --k darcy/heldout.npz:a --model surrogates/darcy-fno.onnx", 2);
    expect(stderr).toContain("npm install onnxruntime-web");
  });
}

describe.each(PUBLISHED)("the tarball of $name", ({ name }) => {
  const inspect = (tool, ...options) => run(packed, [tool, tarballs[name], ...options], { path: [TOOLS] });

  test("passes publint", async () => {
    expect((await inspect("publint", "--strict")).stdout).toContain("All good!");
  });

  test("passes arethetypeswrong", async () => {
    const { stdout } = await inspect("attw", "--profile=esm-only", "--no-definitely-typed");
    expect(stdout).toContain("node16 (from ESM)");
  });
});

describe("installed from a git URL", () => {
  const [folder, repository] = [scratchFolder(afterAll), scratchFolder(afterAll)];
  beforeAll(async () => {
    await commitSnapshot(repository, ROOT);
    await install(folder, [`git+${pathToFileURL(repository)}`]);
  }, INSTALL_TIMEOUT);

  testTheCommand(folder);
});

describe("installed from all tarballs", () => {
  const folder = scratchFolder(afterAll);
  beforeAll(() => install(folder, Object.values(tarballs)), INSTALL_TIMEOUT);

  testTheCommand(folder);

  test("validate() runs on the libraries themselves, and its card renders", async () => {
    const code = `
      import { renderHtml } from "@rb/card-report/html";
      import { validate } from "@rb/validate";
      console.log(renderHtml(await validate("darcy/darcy.yaml", { limit: ["50%"] })));`;
    expect(await runModule(folder, code)).toContain("APPROVED");
  });

  test("the types compile, and only the packages that touch files need Node's", async () => {
    const onNode = ["@rb/field-io", "@rb/validate"];
    const anywhere = Object.keys(tarballs).filter((name) => !onNode.includes(name));
    await checkTypes(folder, anywhere);
    await checkTypes(folder, onNode, "--types", "node", "--typeRoots", join(ROOT, "node_modules/@types"));
  });
});

describe("@rb/conformal and @rb/trust-check, installed alone", () => {
  const names = ["@rb/conformal", "@rb/trust-check"];
  const folder = scratchFolder(afterAll);
  beforeAll(
    () =>
      install(
        folder,
        names.map((name) => tarballs[name]),
      ),
    INSTALL_TIMEOUT,
  );

  test("bring only their own dependencies", () => {
    const installed = Object.keys(readJson(folder, "package-lock.json").packages).filter(Boolean);
    expect(installed).toEqual([...names, "pure-rand", "typebox"].map((name) => `node_modules/${name}`));
  });

  test("produce a card that is valid under the shipped schema", async () => {
    const code = `
      import { calibrate } from "@rb/conformal";
      import { createCard, errorBoundCheck, validateCard } from "@rb/trust-check";
      const residuals = Array.from({ length: 100 }, (_, i) => 1 + i / 100);
      const upper = calibrate(residuals, residuals.map((r) => r / 32), { alpha: 0.1 }).bound(1.5);
      const check = errorBoundCheck({ bounds: [{ upper }], basis: "statistical", limit: 0.05 });
      console.log(JSON.stringify(validateCard(createCard({ checks: [check], acceptStatistical: true }))));`;
    const card = JSON.parse(await runModule(folder, code));
    const isCard = new Ajv2020().compile(readJson(folder, "node_modules/@rb/trust-check/card.schema.json"));
    expect([isCard(card), card.decision]).toEqual([true, "APPROVED"]);
  });

  test("the types compile", () => checkTypes(folder, names));
});

describe.runIf(pythonHas(["numpy", "venv"], "the Python installation tests")).each([
  ["the wheel", async () => join(packed, `rb_validate-${PYTHON_PACKAGE.manifest.version}-py3-none-any.whl`)],
  [
    "a git URL",
    async (repository) => {
      await commitSnapshot(repository, ROOT);
      return `git+${pathToFileURL(repository)}#subdirectory=packages/python`;
    },
  ],
])("pip, with no index, from %s", (_, specifierIn) => {
  const [folder, repository] = [scratchFolder(afterAll), scratchFolder(afterAll)];
  const program = (name) => join(folder, "env/bin", name);
  const python = async (code) => (await run(folder, [program("python"), "-c", code])).stdout.trim();

  beforeAll(async () => {
    await run(folder, [PYTHON, "-m", "venv", "env"]);
    // The new environment borrows NumPy, and has nothing else.
    const site = await python("import sysconfig; print(sysconfig.get_path('purelib'))");
    const numpy = await run(folder, [PYTHON, "-c", "import numpy; print(numpy.__path__[0])"]);
    const lender = dirname(numpy.stdout.trim());
    for (const name of readdirSync(lender).filter((name) => /^numpy\b/.test(name))) {
      symlinkSync(join(lender, name), join(site, name));
    }
    await run(folder, [program("pip"), "install", "--no-index", await specifierIn(repository)]);
  }, INSTALL_TIMEOUT);

  testTheCommand(folder, program("rb-validate"));

  test("the card of arrays in memory is that of the repository's command", async () => {
    const code = `
import json, numpy, rb_validate as rb
data = numpy.load("darcy/heldout.npz")
result = rb.check(k=data["a"], prediction=data["u_fno"], limit="5%")
print(json.dumps([result.card, rb.__version__, "<svg" in result.report("html")]))`;
    const [ours, version, hasChart] = JSON.parse(await python(code));
    const line = "check darcy/darcy.yaml --limit 5% --out -".split(" ");
    const theirs = JSON.parse((await run(folder, [...OUR_COMMAND, ...line], { status: 1 })).stdout);
    const judgement = ({ provenance, problem, ...rest }) => rest;
    expect([judgement(ours), version, hasChart]).toEqual([judgement(theirs), PYTHON_PACKAGE.manifest.version, true]);
  });
});
