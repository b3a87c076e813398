// Runs the command once, and then saves the code that V8 has compiled for it.
const { writeFileSync } = require("node:fs");
const { runCommand, script, cachePath } = require("../dist/bundle/launch.cjs");

process.on("exit", () => writeFileSync(cachePath, script.createCachedData()));
runCommand();
