import { printable } from "@rb/card-report";
import { CommanderError } from "commander";
import { isBadInput } from "../bad-input.js";
import { divertConsole } from "../plugins.js";
import { print, STDERR } from "../streams.js";
import { runProgram } from "./program.js";

const BAD_INPUT = 2;
const OUR_FAULT = 3;
const LINGER_MS = 1000;

function complain(message: string): void {
  try {
    print(STDERR, `${message}\n`);
  } catch {
    // There is nowhere left to say it, but the exit status still does.
  }
}

function statusFor(error: unknown): number {
  // Commander has printed its message already. It also throws after --help and --version.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_INPUT;
  if (isBadInput(error)) {
    complain(`error: ${printable(error.message)}`);
    return BAD_INPUT;
  }
  const trace = String((error as Error | undefined)?.stack ?? error)
    .split("\n")
    .map(printable)
    .join("\n");
  complain(`rb-validate failed, and not because of your data. Please report this:\n${trace}`);
  return OUR_FAULT;
}

let status: number | undefined;

// A plug-in may end the process, or wait for ever on nothing. Neither may look like an approval.
process.on("exit", (code) => {
  if (code !== 0) return;
  if (status === undefined) complain("error: no verdict. A plug-in may have exited, or never answered.");
  process.exitCode = status ?? OUR_FAULT;
});

process.on("uncaughtException", (error: NodeJS.ErrnoException) => {
  // The reader of our output has seen enough, as `head` does. The verdict stands.
  if (error.code === "EPIPE") return;
  if (error.syscall === "write") complain(`error: cannot write the output: ${error.message}`);
  process.exit(error.syscall === "write" ? BAD_INPUT : statusFor(error));
});

divertConsole();

void runProgram(process.argv.slice(2))
  .catch(statusFor)
  .then((code) => {
    status = code;
    process.exitCode = code;
    // All of our own output is written, and winding down in order would take a tenth of a short run.
    if (!process.argv.some((word) => word.startsWith("--plugin"))) process.exit();
    // What a plug-in printed may still be on its way, but a timer that it left running must not hold the command.
    setTimeout(() => process.exit(), LINGER_MS).unref();
  });
