const QUIET_MS = 1000;
const REDRAW_MS = 200;

export interface Terminal {
  isTTY?: boolean;
  write(text: string): unknown;
}

function duration(seconds: number): string {
  return seconds < 90 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

/** Lends `run` a progress line, which shows only on a terminal and on a long run, and is erased afterwards. */
export async function withProgress<T>(
  terminal: () => Terminal,
  run: (onProgress: (done: number, total: number) => void) => Promise<T>,
): Promise<T> {
  const started = Date.now();
  let nextDraw = started + QUIET_MS;
  let drawn = false;
  try {
    return await run((done, total) => {
      const now = Date.now();
      if (now < nextDraw || !terminal().isTTY) return;
      nextDraw = now + REDRAW_MS;
      drawn = true;
      const left = duration((((now - started) / 1000) * (total - done)) / done);
      terminal().write(`\r\x1b[K${done} of ${total} queries, about ${left} left`);
    });
  } finally {
    if (drawn) terminal().write("\r\x1b[K");
  }
}
