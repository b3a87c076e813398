// A picture's stored levels, and the PNG that shows them in colour.
import type { Picture } from "@rb/trust-check";
import { interpolateCividis, interpolateRdBu, interpolateViridis } from "d3-scale-chromatic";
import { encode } from "fast-png";

/** d3 gives "#rrggbb" for some ramps and "rgb(r, g, b)" for others. */
const channelsOf = (color: string): number[] =>
  color.startsWith("#")
    ? [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16))
    : color.slice(4, -1).split(",").map(Number);

/** Level 0 has no value, and is transparent. */
const paletteOf = (ramp: (position: number) => string): number[][] => [
  [0, 0, 0, 0],
  ...Array.from({ length: 255 }, (_, level) => [...channelsOf(ramp(level / 254)), 255]),
];

const PALETTES: Record<Picture["scale"], number[][]> = {
  linear: paletteOf(interpolateViridis),
  log: paletteOf(interpolateCividis),
  signed: paletteOf((position) => interpolateRdBu(1 - position)),
};

export function bytesOf(base64: string): Uint8Array {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
}

export function levelsOf({ width, height, pixels }: Picture): Uint8Array {
  const levels = new Uint8Array(width * height);
  levels.set(bytesOf(pixels).subarray(0, levels.length));
  return levels;
}

/** As a data URL. */
export function pngOf(data: Uint8Array, width: number, scale: Picture["scale"]): string {
  const png = encode({ width, height: data.length / width, channels: 1, data, palette: PALETTES[scale] });
  let text = "";
  for (let at = 0; at < png.length; at += 4096)
    text += Reflect.apply(String.fromCharCode, null, png.subarray(at, at + 4096));
  return `data:image/png;base64,${btoa(text)}`;
}
