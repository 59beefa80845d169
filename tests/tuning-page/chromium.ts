import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** Undefined when none is on the PATH. */
export const CHROMIUM = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => NAMES.map((name) => join(folder, name)))
  .find((path) => existsSync(path));

const FEW_PROCESSES = ["--disable-gpu", "--disable-software-rasterizer", "--renderer-process-limit=1"];

export const launchChromium = () => chromium.launch({ executablePath: CHROMIUM, args: FEW_PROCESSES });
