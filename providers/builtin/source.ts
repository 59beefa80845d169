import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Core } from "../../core/core.ts";
import { resolvePath } from "../../core/paths.ts";

/**
 * Trained for tools, good in Chinese and Japanese, Apache-2.0, and under 4 GB with its context. It does not think
 * aloud, and its attention cache can be cut back to any prefix, which that of its hybrid successors cannot.
 */
export const DEFAULT_MODEL = { name: "unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M", bytes: 2_497_281_120 };
const USUAL_QUANTIZATION = "Q4_K_M";
export const ENGINE_VERSION = "3.22.3";

export interface HubModel {
  repo: string;
  /** A file's path in the repository, or a quantization such as `Q4_K_M`. */
  wanted: string;
}

export interface ModelSource {
  id: string;
  /** Where it is, or will be once it is fetched. */
  file: string;
  hub?: HubModel;
}

type Site = Pick<Core, "paths">;

const HUB_PREFIX = /^(?:hf:\/*|(?:https?:\/\/)?(?:huggingface\.co|hf\.co)\/)/i;
const HUB_NAME = /^(\w[\w.-]*\/\w[\w.-]*)(?::([\w.-]+)|(?:\/(?:resolve|blob)\/main)?\/([^?]+\.gguf)|\/)?(?:\?.*)?$/i;

export const engineFolder = ({ paths }: Site) => join(paths.home, "builtin", "engine");
/** Written last, so that it also marks a finished installation. */
export const engineEntry = (site: Site) => join(engineFolder(site), `engine-${ENGINE_VERSION}.mjs`);

/** What `BUILTIN_MODEL` names. A relative path starts in the home folder, as a service has no other. */
export function sourceOf({ paths }: Site, name: string): ModelSource {
  const path = resolvePath(name, paths.userHome, paths.userHome);
  const [, repo, quantization, inRepo] = HUB_NAME.exec(name.replace(HUB_PREFIX, "")) ?? [];
  const idOf = (file: string) => basename(file).replace(/\.gguf$/i, "");
  if (!repo || /\.gguf$/i.test(repo) || existsSync(path)) return { id: idOf(path), file: path };

  const wanted = inRepo ?? (quantization ?? USUAL_QUANTIZATION).toUpperCase();
  const id = inRepo ? idOf(inRepo) : `${basename(repo).replace(/-gguf$/i, "")}-${wanted}`;
  return { id, file: join(paths.home, "builtin", "models", repo, `${id}.gguf`), hub: { repo, wanted } };
}

export const isInstalled = (site: Site, { file }: ModelSource) => existsSync(engineEntry(site)) && existsSync(file);

/** The built-in model, when it is what serves the local side. A server that is named comes first. */
export function builtinInUse(core: Pick<Core, "paths" | "settings">): ModelSource | undefined {
  const name = core.settings.get("BUILTIN_MODEL");
  return name && !core.settings.get("LOCAL_BASE_URL") ? sourceOf(core, name) : undefined;
}
