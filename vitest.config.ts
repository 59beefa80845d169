import { defineConfig } from "vitest/config";

export default defineConfig({
  // Files share their worker's modules: importing the whole product anew would cost each file seconds.
  test: { include: ["tests/**/*.test.ts"], testTimeout: 60_000, hookTimeout: 60_000, maxWorkers: 3, isolate: false },
});
