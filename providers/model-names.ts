/** A name without its publisher, folder, file type, quantisation or `:latest`. */
function stemOf(name: string): string {
  const last = name.toLowerCase().split(/[\\/]/).at(-1) ?? "";
  return last
    .replace(/\.gguf$|:latest$|@.*/, "")
    .replace(/[-.:_](i?q\d\w*|b?f16)$/, "")
    .replace(/-gguf$/, "");
}

/** Ollama lists these beside its own, and passes their calls on to ollama.com. One is used only when named in full. */
export const isInTheCloud = (name: string) => /:(?:.*-)?cloud$/i.test(name);

const squashed = (name: string) => stemOf(name).replace(/[^\p{L}\p{N}.]/gu, "");

/** The listed model that `wanted` means: the same name, the same but for spelling, or the only one that starts so. */
export function matchModel(wanted: string, listed: readonly string[]): string | undefined {
  const stem = squashed(wanted);
  const starting = listed.filter((name) => stem !== "" && !isInTheCloud(name) && squashed(name).startsWith(stem));
  return (
    listed.find((name) => name === wanted) ??
    listed.find((name) => name.toLowerCase() === wanted.toLowerCase()) ??
    starting.find((name) => squashed(name) === stem) ??
    (starting.length === 1 ? starting[0] : undefined)
  );
}
