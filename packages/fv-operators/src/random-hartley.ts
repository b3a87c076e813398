/** Transforms the first `length` entries of (re, im) in place; the arrays may be longer, as working space. */
interface Fourier {
  re: Float64Array;
  im: Float64Array;
  run(): void;
}

/** Along each axis in turn, replaces x by sum over j of x_j (cos + sin)(2 pi j k / n). Any n takes n log n time. */
export function hartleyTransform(data: Float64Array, shape: readonly number[]): void {
  let stride = data.length;
  for (const n of shape) {
    stride /= n;
    if (n > 1) transformAxis(data, n, stride);
  }
}

function transformAxis(data: Float64Array, n: number, stride: number): void {
  const { re, im, run } = (n & (n - 1)) === 0 ? radixTwo(n) : bluestein(n);
  const lines = data.length / n;
  const start = (line: number) => (line - (line % stride)) * n + (line % stride);
  // Two real lines share one complex transform; an odd last line pairs with itself.
  for (let line = 0; line < lines; line += 2) {
    const a = start(line);
    const b = start(Math.min(line + 1, lines - 1));
    for (let j = 0; j < n; j++) {
      re[j] = data[a + j * stride];
      im[j] = data[b + j * stride];
    }
    run();
    for (let k = 0; k < n; k++) {
      const mirror = k === 0 ? 0 : n - k;
      data[a + k * stride] = (re[k] + re[mirror] - im[k] + im[mirror]) / 2;
      data[b + k * stride] = (im[k] + im[mirror] + re[k] - re[mirror]) / 2;
    }
  }
}

function radixTwo(n: number): Fourier {
  const [re, im] = [new Float64Array(n), new Float64Array(n)];
  // The twiddle factors of the stage that joins halves of length h start at index h.
  const [cos, sin] = [new Float64Array(n), new Float64Array(n)];
  const reversed = new Uint32Array(n);
  for (let i = 1; i < n; i++) {
    const half = 1 << (31 - Math.clz32(i));
    cos[i] = Math.cos((Math.PI * (i - half)) / half);
    sin[i] = -Math.sin((Math.PI * (i - half)) / half);
    reversed[i] = (reversed[i >> 1] >> 1) | (i & 1 ? n >> 1 : 0);
  }
  const run = () => {
    for (let i = 0; i < n; i++) {
      const j = reversed[i];
      if (i >= j) continue;
      const x = re[i];
      const y = im[i];
      re[i] = re[j];
      im[i] = im[j];
      re[j] = x;
      im[j] = y;
    }
    for (let half = 1; half < n; half *= 2) {
      for (let block = 0; block < n; block += 2 * half) {
        for (let p = block, q = block + half, w = half; w < 2 * half; p++, q++, w++) {
          const x = re[q] * cos[w] - im[q] * sin[w];
          const y = re[q] * sin[w] + im[q] * cos[w];
          re[q] = re[p] - x;
          im[q] = im[p] - y;
          re[p] += x;
          im[p] += y;
        }
      }
    }
  };
  return { re, im, run };
}

/** Bluestein's identity jk = (j^2 + k^2 - (k - j)^2) / 2 makes a transform of any length a convolution. */
function bluestein(n: number): Fourier {
  const padded = 2 ** Math.ceil(Math.log2(2 * n - 1));
  const { re, im, run: transform } = radixTwo(padded);
  const [chirpRe, chirpIm] = [new Float64Array(n), new Float64Array(n)];
  for (let j = 0, square = 0; j < n; square = (square + 2 * j + 1) % (2 * n), j++) {
    chirpRe[j] = Math.cos((Math.PI * square) / n);
    chirpIm[j] = -Math.sin((Math.PI * square) / n);
    re[j] = re[(padded - j) % padded] = chirpRe[j] / padded;
    im[j] = im[(padded - j) % padded] = -chirpIm[j] / padded;
  }
  transform();
  const [kernelRe, kernelIm] = [re.slice(), im.slice()];

  // The inverse transform is the forward one between two conjugations, which the signs supply.
  const multiply = (byRe: Float64Array, byIm: Float64Array, signBefore: number, signAfter: number) => {
    for (let j = 0; j < byRe.length; j++) {
      const x = re[j];
      const y = signBefore * im[j];
      re[j] = x * byRe[j] - y * byIm[j];
      im[j] = signAfter * (x * byIm[j] + y * byRe[j]);
    }
  };
  const run = () => {
    re.fill(0, n);
    im.fill(0, n);
    multiply(chirpRe, chirpIm, 1, 1);
    transform();
    multiply(kernelRe, kernelIm, 1, -1);
    transform();
    multiply(chirpRe, chirpIm, -1, 1);
  };
  return { re, im, run };
}
