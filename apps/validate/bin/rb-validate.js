#!/usr/bin/env node
// This folder is CommonJS (see package.json), which starts sooner than an ES module does.
require("../dist/bundle/launch.cjs").runCommand();
