// HDF5, and so NetCDF-4 and MAT v7.3, through h5wasm.
import type { InputFile } from "../bytes/input-file.js";
import type { Contents, Opener } from "../formats/stored-array.js";
import { guarded, openDataset, scalesOf } from "./dataset.js";
import { Links, type Target } from "./links.js";
import { loadLzf } from "./lzf.js";

export async function hdf5Contents(file: InputFile, matlab: boolean): Promise<Contents> {
  // Imported here, so that a CommonJS bundle can leave this ES module outside.
  const h5wasm = await import("h5wasm/node");
  const h5 = await h5wasm.ready;
  // Without this, a failed read returns whatever was in memory.
  h5.activate_throwing_error_handler();
  const id = guarded(file.label, () => h5.open(file.path, h5.H5F_ACC_RDONLY, false, -1, -1));
  const links = new Links(h5, id, file.label);
  let netcdf: boolean | undefined;
  const isNetcdf = (): boolean => (netcdf ??= h5.get_attribute_names(id, "/").includes("_NCProperties"));

  const lengths = new Map<string, number>();
  const lengthOf = (scale: string): number => {
    for (const target of lengths.size === 0 ? links.list(() => false).values() : []) {
      if (!("path" in target)) continue;
      const dataset = new h5wasm.Dataset(id, target.path);
      const shape = dataset.shape ?? [];
      const scales = scalesOf(dataset, h5.get_attribute_names(id, target.path), shape.length);
      // A variable of coordinates is its own scale.
      for (const [axis, length] of shape.entries()) {
        const path = scales[axis] ?? target.path;
        lengths.set(path, Math.max(lengths.get(path) ?? 0, length));
      }
    }
    return lengths.get(scale) ?? 0;
  };

  const opener =
    (target: Target): Opener =>
    async (label) => {
      if ("unreadable" in target) return { ...target, typeName: "link", shape: [] };
      const open = { h5, file, matlab, lengthOf, loadLzf: () => loadLzf(h5, h5wasm.File) };
      return guarded(label, () =>
        openDataset({ ...open, netcdf: isNetcdf() }, new h5wasm.Dataset(id, target.path), label),
      );
    };
  /** NetCDF keeps an empty dataset for each dimension that has no coordinates. */
  const isBareDimension = (target: Target): boolean =>
    "path" in target &&
    h5.get_attribute_names(id, target.path).includes("NAME") &&
    String(new h5wasm.Dataset(id, target.path).attrs.NAME.value).startsWith("This is a netCDF dimension but not");
  const list = (): Contents["arrays"] => {
    const targets = [...links.list((name) => matlab && name.startsWith("#"))];
    const shown = isNetcdf() ? targets.filter(([, target]) => !isBareDimension(target)) : targets;
    return new Map(shown.map(([key, target]) => [key, opener(target)]));
  };

  let arrays: Contents["arrays"] | undefined;
  let open = true;
  return {
    format: matlab ? "MAT v7.3" : "HDF5",
    get arrays() {
      arrays ??= guarded(file.label, list);
      return arrays;
    },
    lookUp(key) {
      const target = guarded(file.label, () => links.resolve(matlab ? key.replaceAll(".", "/") : key));
      return target && ("unreadable" in target || target.kind === h5.H5G_DATASET) ? opener(target) : undefined;
    },
    close() {
      if (open) guarded(file.label, () => h5.close_file(id));
      open = false;
    },
  };
}
