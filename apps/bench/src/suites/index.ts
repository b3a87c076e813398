import type { Suite } from "../suite.js";
import { audit } from "./audit.js";
import { boundaries } from "./boundaries.js";
import { brackets } from "./brackets.js";
import { calibration } from "./calibration.js";
import { classical } from "./classical.js";
import { command } from "./command.js";
import { compiled } from "./compiled.js";
import { continuum } from "./continuum.js";
import { cycles } from "./cycles.js";
import { graphs } from "./graphs.js";
import { hard } from "./hard.js";
import { interfaces } from "./interfaces.js";
import { manyQueries } from "./many-queries.js";
import { meshFiles } from "./mesh-files.js";
import { meshes } from "./meshes.js";
import { periodic } from "./periodic.js";
import { python } from "./python.js";
import { readers } from "./readers.js";
import { reports } from "./reports.js";
import { rollouts } from "./rollouts.js";
import { shared } from "./shared.js";
import { terms } from "./terms.js";
import { threeDimensions } from "./three-dimensions.js";
import { zarr } from "./zarr.js";

export const SUITES: Record<string, Suite> = {
  // First, because a large parent process is slow to spawn from, which would flatter the start-up ratio.
  command,
  many: manyQueries,
  classical,
  brackets,
  hard,
  "3d": threeDimensions,
  compiled,
  cycles,
  graphs,
  boundaries,
  periodic,
  shared,
  meshes,
  "mesh-files": meshFiles,
  terms,
  rollouts,
  continuum,
  audit,
  calibration,
  readers,
  zarr,
  reports,
  python,
  interfaces,
};
