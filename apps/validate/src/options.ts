import type { Ref } from "@rb/field-io";
import type { Scheme } from "@rb/fv-operators";
import type { Numeric, Range } from "./numbers.js";
import type { Plugin } from "./plugins.js";
import type { Value } from "./problem/keys.js";

/** Each option is the command's flag of the same name. Paths are relative to the working directory. */
export interface ProblemOptions {
  k?: Value | Value[];
  source?: Value;
  prediction?: Value;
  truth?: Value;
  scheme?: Scheme;
  model?: string;
  modelInput?: "k" | "source";
  queries?: string | Range;
  residuals?: Ref;
  errors?: Ref;
  threads?: Numeric;
  onProgress?: (done: number, total: number) => void;
}

export interface ReportOptions {
  out?: string;
  html?: string;
  markdown?: string;
  junit?: string;
}

export interface CheckOptions extends ProblemOptions, ReportOptions {
  measure?: "relative-l2" | "l2" | "energy" | "max";
  /** As on the command line: 0.05, "5%", "peak=358", or a list of these. */
  limit?: Numeric | Numeric[];
  /** As in a problem file: { peak: 358 }. */
  limits?: Record<string, Numeric>;
  passRate?: Numeric;
  tolerance?: Numeric;
  maxSteps?: Numeric;
  calibration?: string;
  acceptStatistical?: boolean;
  continuum?: Numeric;
  /** Paths, package names, or the plug-ins themselves. */
  plugin?: string | Plugin | (string | Plugin)[];
  corrected?: string;
  errorMap?: string;
  exhibits?: boolean;
}

export interface CalibrateOptions extends ProblemOptions {
  out: string;
  alpha?: Numeric;
  delta?: Numeric;
  mode?: "ratio" | "power";
}

/** Whether each option of `check` changes the card. Those that do are recorded in it. */
export const CHANGES_CARD: Record<keyof CheckOptions, boolean> = {
  k: true,
  source: true,
  prediction: true,
  truth: true,
  scheme: true,
  model: true,
  modelInput: true,
  queries: true,
  residuals: true,
  errors: true,
  measure: true,
  limit: true,
  limits: true,
  passRate: true,
  tolerance: true,
  maxSteps: true,
  calibration: true,
  acceptStatistical: true,
  continuum: true,
  plugin: true,
  exhibits: true,
  corrected: false,
  errorMap: false,
  out: false,
  html: false,
  markdown: false,
  junit: false,
  threads: false,
  onProgress: false,
};

export function flagOf(option: string): string {
  return `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
