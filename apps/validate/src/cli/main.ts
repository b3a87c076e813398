import { printable } from "@rb/card-report";
import { CommanderError } from "commander";
import { isBadInput } from "../bad-input.js";
import { divertConsole } from "../plugins.js";
import { runProgram } from "./program.js";

const BAD_INPUT = 2;
const OUR_FAULT = 3;
const LINGER_MS = 1000;

function statusFor(error: unknown): number {
  // Commander has printed its message already. It also throws after --help and --version.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_INPUT;
  if (isBadInput(error)) {
    process.stderr.write(`error: ${printable(error.message)}\n`);
    return BAD_INPUT;
  }
  const trace = String((error as Error | undefined)?.stack ?? error)
    .split("\n")
    .map(printable)
    .join("\n");
  process.stderr.write(`rb-validate failed, and not because of your data. Please report this:\n${trace}\n`);
  return OUR_FAULT;
}

let status: number | undefined;

// A plug-in may end the process, or wait for ever on nothing. Neither may look like an approval.
process.on("exit", (code) => {
  if (code !== 0) return;
  if (status === undefined) process.stderr.write("error: no verdict. A plug-in may have exited, or never answered.\n");
  process.exitCode = status ?? OUR_FAULT;
});

process.on("uncaughtException", (error: NodeJS.ErrnoException) => {
  // The reader of our output has seen enough, as `head` does. The verdict stands.
  if (error.code === "EPIPE") return;
  if (error.syscall === "write") process.stderr.write(`error: cannot write the output: ${error.message}\n`);
  process.exit(error.syscall === "write" ? BAD_INPUT : statusFor(error));
});

divertConsole();

void runProgram(process.argv.slice(2))
  .catch(statusFor)
  .then((code) => {
    status = code;
    process.exitCode = code;
    // A timer or connection that a plug-in left open must not hold the command, but slow readers get all its output.
    setTimeout(() => process.stdout.write("", () => process.stderr.write("", () => process.exit())), LINGER_MS).unref();
  });
