import { defineConfig } from "vitest/config";

const HALF_AN_HOUR_MS = 1_800_000;

export default defineConfig({
  test: {
    include: ["evals/live/*.live.ts"],
    testTimeout: HALF_AN_HOUR_MS,
    fileParallelism: false,
    disableConsoleIntercept: true,
  },
});
