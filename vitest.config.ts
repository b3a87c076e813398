import { defineConfig } from "vitest/config";

// It installs and builds the repository again, which takes minutes and needs the registry. `.ci/run` asks for it.
const INSTALL = "test/install.test.ts";
const ALL = ["{packages,apps}/*/test/**/*.test.ts", "test/**/*.test.ts"];

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // The default leaves one core idle, which on two cores is half of them.
    maxWorkers: "100%",
    projects: [
      { extends: true, test: { name: "main", include: ALL, exclude: [INSTALL] } },
      { extends: true, test: { name: "install", include: [INSTALL] } },
    ],
  },
});
