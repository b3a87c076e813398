// Where --corrected and --error-map go: to a file, or into an array of the result.
import { inStoredOrder, type NpyWriter, storedCell } from "@rb/field-io";
import { cellCount, type Field } from "@rb/network";
import type { FieldSink } from "../engine/check.js";
import type { Queries } from "../engine/queries/queries.js";
import type { FieldName } from "../engine/tasks/bounds.js";
import type { CheckOptions } from "../options.js";
import type { Outputs } from "../outputs.js";
import { interleave } from "./spool.js";
import { claimsFor, type FrameStream, type FrameStreams, frameSinkOf, unstackable } from "./streams.js";

export interface FieldOutputs {
  sink: FieldSink;
  streams: FrameStreams;
  arrays: Partial<Record<FieldName, Field>>;
  finish(): Promise<void>;
}

interface Writer {
  stream?: FrameStream;
  array?: Field;
  /** Takes a query's field, unless that was streamed. */
  write(row: number, field?: Field): void;
  /** Once every query has been written. */
  finish?(): void | Promise<void>;
}

/** The fields come out as the prediction is stored: with its frames, and in its order of axes. */
function layoutOf({ plan }: Queries) {
  const order = plan.framed.prediction?.order ?? plan.orders.prediction ?? plan.orders[plan.model?.input ?? ""] ?? [];
  const frames = plan.framed.prediction?.frames;
  const plain = frames === undefined ? plan.shape : [frames, ...plan.shape];
  const ordersTime = order.length > plan.shape.length;
  return {
    order,
    plain,
    shape: storedCell(plain, order),
    frames: frames ?? 1,
    timeAxis: ordersTime ? order.indexOf(0) : 0,
    frameOrder: ordersTime ? order.filter((axis) => axis > 0).map((axis) => axis - 1) : order,
  };
}

function streaming(name: FieldName, stream: FrameStream, finish: Writer["finish"]): Writer {
  const sink = frameSinkOf(name, stream);
  return { stream, finish, write: (row, field) => field && sink(stream.firstQuery + row, 0, field) };
}

async function writerOf(name: FieldName, queries: Queries, target: unknown, outputs: Outputs): Promise<Writer> {
  const { plan, range, domain, ownDomains } = queries;
  const { order, plain, shape, frames, timeAxis, frameOrder } = layoutOf(queries);
  const count = range[1] - range[0];
  const ofFrames = { firstQuery: range[0], frames, order: frameOrder, room: cellCount(plan.shape) };

  if (domain.name === "mesh" && typeof target === "string" && /\.vtu$/i.test(target)) {
    const spool = { ...ofFrames, place: outputs.scratch(target), ...(ownDomains && { room: claimsFor(count) }) };
    return streaming(name, spool, (await import("./vtu.js")).planVtu(queries, name, target, outputs, spool));
  }

  const whole = (take: (row: number, values: Field["data"]) => void): Writer => ({
    write(row, field) {
      const { data } = field as Field;
      if (data.length !== cellCount(shape)) throw unstackable(name, range[0] + row);
      take(row, inStoredOrder({ shape: plain, data }, order).data);
    },
  });
  if (typeof target !== "string") {
    const data = new Float64Array(count * cellCount(shape));
    return {
      ...whole((row, values) => data.set(values, row * values.length)),
      array: { shape: [count, ...shape], data },
    };
  }

  const file = outputs.fields(name, shape, count) as NpyWriter;
  const { place } = file;
  if (!place) return whole((row, values) => file.write(row, values));
  const stream = { ...ofFrames, place: timeAxis > 0 ? outputs.scratch(target) : place };
  return streaming(name, stream, () => {
    for (let row = 0; row < count; row++) {
      if (timeAxis > 0) interleave(stream, row, place, shape, timeAxis);
      file.markWritten(row);
    }
  });
}

export async function openFieldOutputs(
  queries: Queries,
  options: CheckOptions,
  outputs: Outputs,
): Promise<FieldOutputs> {
  const writers: Partial<Record<FieldName, Writer>> = {};
  const [streams, arrays]: [FrameStreams, FieldOutputs["arrays"]] = [{}, {}];
  for (const name of ["corrected", "errorMap"] as const) {
    if (!options[name]) continue;
    writers[name] = await writerOf(name, queries, options[name], outputs);
    streams[name] = writers[name].stream;
    if (writers[name].array) arrays[name] = writers[name].array;
  }
  return {
    arrays,
    streams,
    sink: (name, row, field) => writers[name]?.write(row, field),
    async finish() {
      for (const writer of Object.values(writers)) await writer.finish?.();
    },
  };
}
