// Installs when it must, and builds, so that `npm start` and `npm test` each work alone.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const { dependencies, devDependencies } = readJson("package.json");
const isInstalled = ([name, version]) =>
  existsSync(`node_modules/${name}/package.json`) && readJson(`node_modules/${name}/package.json`).version === version;

if (!Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  const { status } = spawnSync("npm", ["ci", "--include=dev"], { stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
await import("./build.mjs");
