import { dirname } from "node:path";

/** The installed package's folder. This file is one level under it both as source (`core/`) and as built (`dist/`). */
export const packageRoot = dirname(import.meta.dirname);
