import * as z from "zod";
import type { Core } from "../../core/core.ts";
import { inboxLines } from "../../core/wording/inbox.ts";
import type { Lang, Line } from "../../core/wording/line.ts";
import type { Health } from "../channels/channel.ts";

/** Just inside the five minutes after which `fetch` itself gives up. */
const LONGEST_WAIT_MS = 280_000;
const PROBE_MS = 3000;
/** Whisper writes Chinese in whichever characters its prompt is in. */
const TRADITIONAL_PROMPT = "這是一則用繁體中文記錄的語音訊息。";
/** How Whisper describes a recording with no speech: `[BLANK_AUDIO]`, `(wind blowing)`. */
const ONLY_NOISE = /^(?:\[[^[\]]*\]|\([^()]*\)|[\s.。])*$/;

const Answer = z.object({
  text: z.string().optional(),
  error: z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]).optional(),
});

export type Transcription = { kind: "words"; text: string } | { kind: "failed"; line: Line };

/** The setting may be the endpoint, an API's base, or a bare server, where whisper-server has a path of its own. */
function endpointsAt(address: string): string[] {
  const { pathname } = new URL(address);
  if (/\/(?:transcriptions|inference)$/.test(pathname)) return [address];
  if (pathname === "/") return [`${address}/v1/audio/transcriptions`, `${address}/inference`];
  return [`${address}/audio/transcriptions`];
}

function formFor({ settings }: Core, audio: File, lang: Lang, endpoint: string): FormData {
  const chosen = settings.get("TRANSCRIBE_LANGUAGE");
  const language = chosen === "chat" ? lang : chosen;
  const form = new FormData();
  form.set("file", audio);
  form.set("model", settings.get("TRANSCRIBE_MODEL"));
  form.set("response_format", "json");
  // OpenAI's API guesses when no language is named. whisper-server then takes English, and knows `auto` by name.
  if (language !== "auto" || endpoint.endsWith("/inference")) form.set("language", language);
  if (language === "zh") form.set("prompt", TRADITIONAL_PROMPT);
  return form;
}

const failed = (line: Line): Transcription => ({ kind: "failed", line });

async function read(core: Core, response: Response): Promise<Transcription> {
  const { text, error } = Answer.safeParse(await response.json().catch(() => undefined)).data ?? {};
  if (response.ok && text !== undefined) {
    const words = text.replace(/\s+/g, " ").trim();
    return ONLY_NOISE.test(words) ? failed(inboxLines.noWords) : { kind: "words", text: words };
  }
  const why = core.secrets.mask(error ?? `HTTP ${response.status}`).slice(0, 200);
  if ([401, 403].includes(response.status)) return failed(inboxLines.transcriberRefused(why, "TRANSCRIBE_API_KEY"));
  if (response.status !== 404) return failed(inboxLines.notTranscribed(why));
  return failed(inboxLines.transcriberRefused(why, /model/i.test(why) ? "TRANSCRIBE_MODEL" : "TRANSCRIBE_URL"));
}

export async function transcribe(core: Core, audio: File, lang: Lang, stop?: AbortSignal): Promise<Transcription> {
  const address = core.settings.get("TRANSCRIBE_URL");
  if (!address) return failed(inboxLines.noTranscriber);
  const key = core.settings.get("TRANSCRIBE_API_KEY");
  const late = new AbortController();
  const cancel = core.clock.after(LONGEST_WAIT_MS, () => late.abort());
  const post = (endpoint: string) =>
    fetch(endpoint, {
      method: "POST",
      headers: key ? { authorization: `Bearer ${key}` } : {},
      body: formFor(core, audio, lang, endpoint),
      signal: stop ? AbortSignal.any([stop, late.signal]) : late.signal,
    });
  try {
    const [usual = address, other] = endpointsAt(address);
    const response = await post(usual);
    if (response.status !== 404 || !other) return await read(core, response);
    await response.body?.cancel();
    return await read(core, await post(other));
  } catch {
    return failed(inboxLines.transcriberDown(new URL(address).origin));
  } finally {
    cancel();
  }
}

/** Whether a server answers at the address. It sends no audio and no key, so it costs nothing. */
export async function checkTranscriber({ settings }: Core): Promise<Health> {
  const address = settings.get("TRANSCRIBE_URL");
  if (!address) return { ok: false, line: inboxLines.noTranscriber };
  const { origin } = new URL(address);
  const ok = await fetch(origin, { method: "HEAD", signal: AbortSignal.timeout(PROBE_MS) }).then(Boolean, () => false);
  return { ok, line: ok ? inboxLines.transcriberUp(origin) : inboxLines.transcriberDown(origin) };
}
