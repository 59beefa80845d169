import { startWorld, type World } from "../fakes/world.ts";

/** A small model on two cores can take this long over one job. */
export const PATIENCE_MS = 1_700_000;

/** The built process on the server that `LOCAL_BASE_URL` names, behind the Telegram fake. */
export function startLive({ env = {}, files = {} } = {}) {
  const { LOCAL_BASE_URL, LOCAL_MODEL, LOCAL_API_KEY } = process.env;
  if (!LOCAL_BASE_URL) throw new Error("Set LOCAL_BASE_URL to a model server: see docs/testing.md.");
  return startWorld({ process: true, files, env: { LOCAL_BASE_URL, LOCAL_MODEL, LOCAL_API_KEY, ...env } });
}

/** Prints the conversation as it happens, and gives the owner's side of it. */
export function converse({ telegram }: World) {
  const start = performance.now();
  const show = (who: string, text: string) =>
    console.log(`[${((performance.now() - start) / 1000).toFixed(0).padStart(4)} s] ${who}: ${text.replaceAll("\n", "\n         ")}`);
  const shown = new Map<number, string>();
  const catchUp = () => {
    for (const { id, text } of telegram.messages) {
      if (shown.get(id) !== text) show(shown.has(id) ? "card" : "legwork", text);
      shown.set(id, text);
    }
  };
  return {
    say(text: string, options = {}) {
      show("owner", text);
      telegram.say(text, options);
    },
    /** Waits until something is true of the chat. */
    until: <Found>(look: () => Found) =>
      telegram.until(
        () => {
          catchUp();
          return look();
        },
        String(look),
        PATIENCE_MS,
      ),
  };
}
