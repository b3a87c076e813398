import { describe, expect, test } from "vitest";
import { listArrays, openRef, openRefs, readArray, readNumbers } from "../src/index.js";
import { scratchFolder } from "./make-files.js";

const { save } = scratchFolder();
const field = async (text) => {
  const { shape, data } = await readArray(save("field.csv", text));
  return { shape, data: [...data] };
};
const column = async (text, key = "") => [...(await readNumbers(`${save("columns.csv", text)}:${key}`)).values];

describe("a field", () => {
  test.each(
    Object.entries({
      commas: "1.5,-2,1250.75\n0.004,5,6.25\n",
      blanks: "  1.5  -2\t1250.75\n4e-3 5 6.25",
      "commas and blanks": "1.5, -2, 1250.75\n.004, +5, 6.25\n",
      "tabs, a byte order mark and CRLF": "\ufeff1.5\t-2\t1250.75\r\n0.004\t5\t6.25\r\n",
      "old Mac line ends": "1.5,-2,1250.75\r0.004,5,6.25\r",
      "decimal commas": "1,5;-2;1250,75\n0,004;5;6,25\n",
      "decimal commas and blanks": "1,5 -2 1250,75\n0,004 5 6,25\n",
      "quoted decimal commas": '"1,5",-2,"1250,75"\n"0,004",5,"6,25"\n',
      "both marks": "1,5;-2;1250,75\n0,004;5;6.25\n",
      "thousands points": "1,5;-2;1.250,75\n0,004;5;6,25\n",
      "thousands commas": '1.5,-2,"1,250.75"\n0.004,5,6.25\n',
      "thousands blanks": "1,5;\u22122;1\u00a0250,75\n0,004;5;6,25\n",
      "Fortran exponents": "1.5D+00 -2.0D+00 1.25075D+03\n4.0D-03 5.0D+00 6.25D+00\n",
      comments: "# k in m/s\n% run 3\n1.5 -2 1250.75\n# middle\n0.004 5 6.25\n",
      "a title and empty rows": "Run 3;;\n;;\n1,5;-2;1250,75\n\n0,004;5;6,25\n;;\n",
      "a title with a number": "Run 3\n1.5 -2 1250.75\n0.004 5 6.25\nend of file\n",
      "export details": "sep=,\nRows:,2\nsamples,1\na,b,c\n1.5,-2,1250.75\n0.004,5,6.25\n",
      "margins of empty columns": ",1.5,-2,1250.75,\n,0.004,5,6.25,\n",
      "pandas' header and index": ",0,1,2\n0,1.5,-2,1250.75\n1,0.004,5,6.25\n",
      "pandas' header": "0,1,2\n1.5,-2.0,1250.75\n0.004,5.0,6.25\n",
      "pandas' named index": "i,0,1,2\n0,1.5,-2,1250.75\n1,0.004,5,6.25\n",
      "pandas' index, saved twice": ",Unnamed: 0,0,1,2\n0,0,1.5,-2,1250.75\n1,1,0.004,5,6.25\n",
      "coordinates above": "x\\y,0.167,0.5,0.833\n0,1.5,-2,1250.75\n1,0.004,5,6.25\n",
      "R's write.csv": '"","V1","V2","V3"\n"1",1.5,-2,1250.75\n"2",0.004,5,6.25\n',
      "R's write.table": '"V1" "V2" "V3"\n"1" 1.5 -2 1250.75\n"2" 0.004 5 6.25\n',
      "named rows and a total": "row,a,b,c\nfirst,1.5,-2,1250.75\nsecond,0.004,5,6.25\nTotal,1.504,3,1257\n",
      "a Markdown table": "| a | b | c |\n|---|---|---|\n| 1.5 | -2 | 1250.75 |\n| 0.004 | 5 | 6.25 |\n",
    }),
  )("with %s", async (_, text) => {
    expect(await field(text)).toEqual({ shape: [2, 3], data: [1.5, -2, 1250.75, 0.004, 5, 6.25] });
  });

  test.each([
    [",0.1,0.3,0.5\n0.25,1,2,3\n0.5,4,5,6\n0.75,7,8,9\n", [3, 3], [1, 2, 3, 4, 5, 6, 7, 8, 9]],
    ["0,1.5,2.0\n1,3.5,4.0\n2,5.5,6.0\n3,7.5,8.0\n", [4, 2], [1.5, 2, 3.5, 4, 5.5, 6, 7.5, 8]],
  ])("without the numbers that label it: %j", async (text, shape, data) => {
    expect(await field(text)).toEqual({ shape, data });
  });

  test("whole numbers that happen to count are data", async () => {
    expect(await field("0,1,2\n3,4,5\n")).toEqual({ shape: [2, 3], data: [0, 1, 2, 3, 4, 5] });
    expect(await field("3,12\n12,3\n")).toEqual({ shape: [2, 2], data: [3, 12, 12, 3] });
  });

  test("blanks are NaN, since they may be inactive cells", async () => {
    expect(await field(",2,3\n4,nan,\n,-inf,9\n")).toEqual({
      shape: [3, 3],
      data: [NaN, 2, 3, 4, NaN, NaN, NaN, -Infinity, 9],
    });
  });

  test("a table may hold a 3-D field", async () => {
    const source = await openRef(
      { from: save("box.txt", "1 2\n3 4\n\n5 6\n7 8\n"), shape: [2, 2, 2], axes: "zyx" },
      { dimension: 3 },
    );
    expect([...(await source.sample(0)).data]).toEqual([1, 5, 3, 7, 2, 6, 4, 8]);
  });

  test("TRUE and FALSE are boolean", async () => {
    const source = await openRef(save("mask.csv", "TRUE,false\nFalse,True\n"), { allowBoolean: true });
    expect([source.boolean, ...(await source.sample(0)).data]).toEqual([true, 1, 0, 0, 1]);
  });

  test.each([
    ["1 2 3\n4 5\n7 8 9\n", /line 2 has 2 values, but other lines have 3/],
    ["1 2 3\n4 5 6\n7 8", /line 3 has 2 values/],
    ["1,2,3\n4,5,6,7\n1,2,3\n1,2,3\n", /line 2 has 4 values/],
    ["1.5x,2,3\n4,5,6\n", /"1.5x" in line 1, column 1/],
    ["1,2,3\n4,5,6\nx,y,9\n", /"x" in line 3, column 1/],
    ["#DIV/0!\n0.5\n0.7\n", /"#DIV\/0!" in line 1/],
    ["1,234\t5,678\n2,345\t6,789\n", /"1,234" may mark decimals or thousands/],
    ['a,"b\n1,2\n', /not valid CSV/],
    ["a,b\n", /no rows of numbers/],
    [Buffer.from("\ufeff1,2\n", "utf16le"), /UTF-16.*UTF-8/],
  ])("refuses %j", async (text, message) => {
    await expect(field(text)).rejects.toThrow(message);
  });
});

describe("a column", () => {
  test.each(
    Object.entries({
      plain: "residual,error\n0.5,0.03\n2,0.125\n",
      "another case and blanks": "Residual , ERROR \n0.5,0.03\n2,0.125\n",
      "text beside it": 'id,note,error\n1,"a, ""b""\nc",0.03\n2,2024-01-15,0.125\n',
      "a title, groups and units": "Run 7\n\nin,out\nresidual,error\n-,-\n0.5,0.03\n2,0.125\n",
      percentages: "residual;error\n0,5;3%\n2;12,5 %\n",
      "numpy's header": "# residual error\n0.5 0.03\n2 0.125\n",
      "a repeated header": "residual,error\n0.5,0.03\nresidual,error\n2,0.125\n",
      "a mean below": "case,error\na,0.03\nb,0.125\nMean,0.0775\nMax,0.125\nSource: run 3,\n",
      "cases called min and max": "case,error\nmin,0.03\nmax,0.125\n",
      "an empty column beside it": "error,note\n0.03,\n0.125,\n",
      "decimal commas alone": "error\n0,03\n0,125\n",
    }),
  )("%s", async (_, text) => {
    expect(await column(text, "error")).toEqual([0.03, 0.125]);
  });

  test("by number, or as the only one", async () => {
    expect(await column("0.5,0.03\n2,0.125\n", "1")).toEqual([0.03, 0.125]);
    expect(await column("0,03\n0,125\n")).toEqual([0.03, 0.125]);
    expect(await column(",error\n0,0.03\n1,0.125\n")).toEqual([0.03, 0.125]);
    expect(await column("0.03 0.125")).toEqual([0.03, 0.125]);
  });

  test.each([
    ["residual,error\n1,2\n", "loss", /no "loss". It holds: residual, error/],
    ["residual,error\n1,2\n3,4\n", "", /Name a column.*residual, error/],
    ["id,error\na,0.5\nb,\n", "error", /no value in line 3/],
    ["error,error\n1,2\n", "error", /several columns/],
    ["1,5\n2,25\n", "", /two numbers or one with a decimal comma/],
    ["0\n0.5\n0.25\n", "", /line 1 may be values or a header/],
    ["1,5\n2,25\n", "0", /two numbers or one with a decimal comma/],
  ])("refuses %j:%s", async (text, key, message) => {
    await expect(column(text, key)).rejects.toThrow(message);
  });

  test("each named one is listed with its range", async () => {
    const { arrays } = await listArrays(save("list.csv", "a,b\n1,5.5\n2,-1\n"));
    expect(arrays.map(({ key, shape, range }) => [key, shape, range.min, range.max])).toEqual([
      ["", [2, 2], -1, 5.5],
      ["a", [2], 1, 2],
      ["b", [2], -1, 5.5],
    ]);
  });
});

describe("no row is lost", () => {
  /** The field as a problem reads it, beside another array of this shape. */
  async function beside(text, shape?, subscript = "") {
    const other = shape && { k: { ref: { shape, data: new Float64Array(shape[0] * shape[1]) } } };
    const { sources } = await openRefs({ u: { ref: save("u.csv", text) + subscript }, ...other });
    return [...(await sources.u.sample(0)).data];
  }

  test.each(["1.5,2\n,\n3,4\n", "1,5;2\n;\n3;4\n", "1.5\t2\n\t\n3\t4\n", '"1.5","2"\n"",""\n"3","4"\n'])(
    "bare separators in %j are missing values, unless another array shows them to be a spacer",
    async (text) => {
      expect(await beside(text)).toEqual([1.5, 2, NaN, NaN, 3, 4]);
      expect(await beside(text, [3, 2])).toEqual([1.5, 2, NaN, NaN, 3, 4]);
      expect(await beside(text, [2, 2])).toEqual([1.5, 2, 3, 4]);
    },
  );

  test("a blank border is padding, unless another array shows it to be cells", async () => {
    const text = ",,,\n,1.5,2,\n,3,4,\n,,,\n";
    expect(await beside(text)).toEqual([1.5, 2, 3, 4]);
    expect(await beside(text, [4, 4])).toEqual([...Array(5).fill(NaN), 1.5, 2, NaN, NaN, 3, 4, ...Array(5).fill(NaN)]);
  });

  test("spacers between the slabs of a 3-D field", async () => {
    const source = await openRef(
      { from: save("box.csv", "1;2\n3;4\n;\n5;6\n7;8\n"), shape: [2, 2, 2] },
      { dimension: 3 },
    );
    expect([...(await source.sample(0)).data]).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  });

  test.each([
    ['r\n1.1\n""\n1.3\n', 3],
    ['r\n""\n1.1\n', 2],
    ['r\n1.1\n""\n', 3],
    ["case,r\na,1.1\n,\nc,1.3\n", 3],
    ["case,r\na,1.1\n#2,\nc,1.3\n", 3],
  ])("a missing value in the column of %j is named", async (text, line) => {
    await expect(column(text, "r")).rejects.toThrow(`no value in line ${line}`);
  });

  test.each([
    "case,r\na,1.5\n#2,900\n",
    "case,r\n#1,1.5\n#2,900\n",
    "case;r\na;1,5\n# 2;900\n",
    "case r\n#a 1.5\n# run 2\n# b\n#b 900\n",
    "#dx,0.1\ncase,r\n1,1.5\n# 5,7\n#2,900\n",
  ])("a label may start with #: %j", async (text) => {
    expect(await column(text, "r")).toEqual([1.5, 900]);
  });

  test("a row of a field that starts with # is named", async () => {
    await expect(field("1,2\n#3,4\n5,6\n")).rejects.toThrow(/"#3" in line 2.*start the line with "# "/);
  });

  test("a first row that counts is not taken for a header on a guess", async () => {
    const text = "0 1 2 3\n0.5 0.25 0.75 0.1\n0.3 0.2 0.9 0.8\n";
    await expect(beside(text)).rejects.toThrow(/line 1 may be values or a header.*\[1:\].*\[:\]/);
    for (const values of [await beside(text, [3, 4]), await beside(text, undefined, "[:]")]) {
      expect(values.slice(0, 5)).toEqual([0, 1, 2, 3, 0.5]);
    }
    for (const values of [await beside(text, [2, 4]), await beside(text, undefined, "[1:]")]) {
      expect(values.slice(0, 2)).toEqual([0.5, 0.25]);
    }
    expect((await field(`a b c d\n${text}`)).shape).toEqual([3, 4]);
  });

  test("nor is a first column that counts taken for an index", async () => {
    const text = "0,0.5,0.6\n1,0.7,0.8\n2,0.1,0.2\n3,0.3,0.4\n";
    await expect(beside(text)).rejects.toThrow("first column may be values or row numbers. Add [:, 1:]");
    expect((await beside(text, [4, 3])).slice(0, 4)).toEqual([0, 0.5, 0.6, 1]);
    expect((await beside(text, [4, 2])).slice(0, 3)).toEqual([0.5, 0.6, 0.7]);
  });
});

describe("a table of points", () => {
  const read = async (text, key = "", options = {}) => {
    const source = await openRef(`${save("points.csv", text)}:${key}`, options);
    return [source.count, source.shape, [...(await source.read(0, source.count))]];
  };
  const rows = "0.3,0,5\n0.1,2,3\n0.30000000000000004,2,6\n0.1,0,2\n0.1,-1,1\n0.3,-1,\n";

  test.each([
    ["x,y,u", "u"],
    ["X (m),Y [m],T (K) at rest", ""],
  ])("under %s is a field, in any order of rows", async (header, key) => {
    expect(await read(`${header}\n${rows}`, key)).toEqual([1, [2, 3], [1, 2, 3, NaN, 5, 6]]);
  });

  test("takes its axes from the names, and leaves out a constant z", async () => {
    const text = `z,y,x,u\n${rows.replace(/^(?=.)/gm, "7,")}`;
    expect(await read(text, "u")).toEqual([1, [3, 2], [1, NaN, 2, 5, 3, 6]]);
  });

  test("is no grid with its coordinates along the top and left", async () => {
    expect(await read("x,0.1,0.2,0.3\n0,1,2,3\n1,4,5,6\n")).toEqual([1, [2, 3], [1, 2, 3, 4, 5, 6]]);
  });

  test("may hold queries and frames", async () => {
    const text = "t,sample,x,u\n1,0,0,3\n1,0,1,4\n0,0,0,1\n0,0,1,2\n0,1,0,5\n0,1,1,6\n1,1,0,7\n1,1,1,8\n";
    expect(await read(text, "u", { dimension: 1, frames: true })).toEqual([2, [2], [1, 2, 3, 4, 5, 6, 7, 8]]);
  });

  test("keeps the order of its rows where they are a mesh's nodes", async () => {
    expect(await read("x,y,u\n1,0,7\n0,0,8\n0,1,9\n", "u", { dimension: 1, spatial: false })).toEqual([
      1,
      [3],
      [7, 8, 9],
    ]);
  });

  test.each([
    [
      "x,y,u\n1,0,7\n0,0,8\n0,1,9\n",
      "u",
      /3 points, which do not fill the grid of its 2 values of x and 2 values of y/,
    ],
    ["x,y,u\n1,0,7\n0,0,8\n0,1,9\n0,0,1\n", "u", /same point in lines 3 and 5/],
    ["x,y,u\n1,0,7\n,0,8\n", "u", /no number for x in line 3/],
    ["x,y,k,u\n1,0,7,1\n0,0,8,1\n", "", /table of points. Name the column.*k, u/],
  ])("refuses %j", async (text, key, message) => {
    await expect(read(text, key)).rejects.toThrow(message);
  });
});

test("plain rows and rows that need a closer look may alternate, and what only JSON takes is no number", async () => {
  const rows = Array.from({ length: 60 }, (_, i) => (i % 7 === 3 ? `+${i}.5;nan` : `${i}.5;-0`));
  const { data } = await field(rows.join("\n"));
  expect(data).toEqual(rows.flatMap((_, i) => [i + 0.5, i % 7 === 3 ? Number.NaN : -0]));
  await expect(field("1.5,2\n3,[4]\n5,6\n")).rejects.toThrow('"[4]" in line 2');
  await expect(field("1.5;2;3\n3;4,5\n5;6;7.5\n")).rejects.toThrow("line 2 has 2 values");
});
