// The steps of set-up, for the terminal and the page alike. Each tries what it is given, and saves only what works.
import { statSync } from "node:fs";
import { join } from "node:path";
import type { Health } from "../../bridge/channels/channel.ts";
import { checkTranscriber } from "../../bridge/inbox/transcribe.ts";
import type { Core } from "../../core/core.ts";
import { messageOf } from "../../core/errors.ts";
import { isSettingName, SCHEMA, type SettingName, type SettingValue } from "../../core/settings/schema.ts";
import { Settings, type SettingsPatch } from "../../core/settings/settings.ts";
import { type Line, plain } from "../../core/wording/line.ts";
import { safetyLines } from "../../core/wording/safety.ts";
import { stepLines as lines } from "../../core/wording/setup.ts";
import type { InstallWatch } from "../../providers/builtin/install.ts";
import { DEFAULT_MODEL, isInstalled, sourceOf } from "../../providers/builtin/source.ts";
import { grokProgram, hasSignedIn } from "../../providers/grok-cli/installed.ts";
import { inspect } from "../../providers/local/inspect.ts";
import { LocalProvider } from "../../providers/local/provider.ts";
import { firstRoute } from "../../providers/modes.ts";
import { proveToolCall } from "../../providers/prove.ts";
import type { Provider } from "../../providers/provider.ts";
import type { Switchboard } from "../../providers/switchboard.ts";
import { endpointAt } from "../../providers/wire/http.ts";
import { Lessons } from "../../providers/wire/lessons.ts";
import { XaiProvider } from "../../providers/xai/provider.ts";
import { Sandbox } from "../../safety/sandbox/sandbox.ts";
import { diagnoseMail } from "../../secretary/mail/delivery.ts";
import { searchEngineName, searchWeb } from "../../tools/web/search.ts";

export { discover as findServers } from "../../providers/local/inspect.ts";
export { hasModel } from "./first-run.ts";

const SEARCH_MS = 20_000;

const works = (line: Line): Health => ({ ok: true, line });
const fails = (line: Line): Health => ({ ok: false, line });
const untranslated = (text: string): Line => ({ en: plain(text), zh: plain(text), ja: plain(text) });

/** The settings as they would be after saving `changes`. Nothing is written. */
function settingsWith({ env, paths, secrets }: Core, changes: SettingsPatch): Settings {
  class Trial extends Settings {
    override get<Name extends SettingName>(name: Name): SettingValue<Name> {
      return changes[name] === "" ? (SCHEMA[name].fallback as SettingValue<Name>) : super.get(name);
    }
  }
  return new Trial({ ...env, ...changes }, paths.envFile, secrets);
}

/** Runs `check` on the settings as they would be with `patch`, and saves the patch if it passes. */
async function saveIfWorks<Result extends Health>(
  core: Core,
  patch: SettingsPatch,
  check: (trial: Core) => Result | Promise<Result>,
): Promise<Result | Health> {
  const { secrets, settings } = core;
  const changes: SettingsPatch = {};
  for (const name of Object.keys(patch).filter(isSettingName)) {
    const typed = patch[name]?.trim();
    if (typed === undefined) continue;
    const read = SCHEMA[name].reader.safeParse(typed);
    if (typed && !read.success) return fails(lines.notSaved(`${name} must be ${SCHEMA[name].expects}.`));
    if (settings.sourceOf(name) !== "environment") changes[name] = typed;
    else if (read.data !== settings.get(name)) return fails(lines.notSaved(`${name} is set by the environment.`));
  }
  try {
    const result = await check({ ...core, settings: settingsWith(core, changes) });
    const [problem] = result.ok ? settings.save(changes) : [];
    return problem ? fails(lines.notSaved(problem)) : result;
  } catch (error) {
    return fails(lines.notSaved(secrets.mask(messageOf(error))));
  }
}

/** Asking for an offer is free everywhere. */
async function offered(provider: Provider): Promise<Health> {
  const offer = await provider.offer("main");
  return offer.kind === "offer" ? works(lines.using(offer.model)) : fails(offer.failure.line);
}

/** What was saved for the server at one address must not be sent to the next. */
const TIED_TO: Partial<Record<SettingName, SettingName[]>> = {
  LOCAL_BASE_URL: ["LOCAL_API_KEY", "LOCAL_MODEL", "LOCAL_FAST_MODEL", "LOCAL_VISION_MODEL"],
  TRANSCRIBE_URL: ["TRANSCRIBE_API_KEY"],
  SMTP_HOST: ["SMTP_PASSWORD"],
};

/** `patch`, and the removal of what belongs to an address that it replaces. */
function forgettingOldServers({ settings }: Core, patch: SettingsPatch): SettingsPatch {
  const isMoved = (name: SettingName) =>
    patch[name] && SCHEMA[name].reader.safeParse(patch[name].trim()).data !== settings.get(name);
  const tied = Object.keys(patch)
    .filter(isSettingName)
    .flatMap((name) => (isMoved(name) && TIED_TO[name]) || []);
  const stale = tied.filter((name) => patch[name] === undefined && settings.sourceOf(name) === "file");
  return { ...patch, ...Object.fromEntries(stale.map((name) => [name, ""])) };
}

const localFirst = ({ settings }: Core): SettingsPatch =>
  settings.get("LEGWORK_MODE") === "grok" ? { LEGWORK_MODE: "local" } : {};

/** The chat models that a server runs itself, before it is saved. Empty when it cannot be asked. */
export async function modelsAt(url: string, key?: string): Promise<readonly string[]> {
  const address = SCHEMA.LOCAL_BASE_URL.reader.safeParse(url.trim()).data;
  const found = typeof address === "string" ? await inspect(endpointAt(address, key || undefined)) : undefined;
  return found?.kind === "inspection" ? found.own : [];
}

export function useServer(core: Core, server: { url: string; key?: string; model?: string }): Promise<Health> {
  const patch = {
    ...(server.key && { LOCAL_API_KEY: server.key }),
    ...(server.model && { LOCAL_MODEL: server.model }),
    ...localFirst(core),
    LOCAL_BASE_URL: server.url,
  };
  return saveIfWorks(core, forgettingOldServers(core, patch), (trial) =>
    offered(new LocalProvider(trial, new Lessons(trial))),
  );
}

export function useGrokKey(core: Core, key: string): Promise<Health> {
  const patch = { XAI_API_KEY: key, LEGWORK_MODE: "grok" };
  return saveIfWorks(core, patch, (trial) => offered(new XaiProvider(trial, new Lessons(trial))));
}

/** Takes a sign-in that has been made. A saved key is removed, as it would be used in its place. */
export function useGrokLogin(core: Core): Promise<Health> {
  return saveIfWorks(core, { XAI_API_KEY: "", LEGWORK_MODE: "grok" }, async () => {
    if (!grokProgram(core)) return fails(lines.noGrokProgram);
    if (!hasSignedIn(core)) return fails(lines.notSignedIn);
    const found = await (await import("../../providers/grok-cli/provider.ts")).checkGrokCli(core);
    return found.kind === "ready" ? works(lines.using(found.model)) : fails(found.failure.line);
  });
}

const builtinName = ({ settings }: Core) => settings.get("BUILTIN_MODEL") ?? DEFAULT_MODEL.name;

/** What a yes would fetch. `bytes` is the model's size, where that is known without asking the hub. */
export function builtinOffer(core: Core): { name: string; bytes?: number; downloads: boolean; installed: boolean } {
  const source = sourceOf(core, builtinName(core));
  const onDisk = statSync(source.file, { throwIfNoEntry: false })?.size;
  const bytes = onDisk ?? (builtinName(core) === DEFAULT_MODEL.name ? DEFAULT_MODEL.bytes : undefined);
  return { name: source.id, bytes, downloads: Boolean(source.hub && !onDisk), installed: isInstalled(core, source) };
}

export function useBuiltin(core: Core, watch: InstallWatch): Promise<Health> {
  const name = builtinName(core);
  return saveIfWorks(core, { BUILTIN_MODEL: name, LOCAL_BASE_URL: "", ...localFirst(core) }, async () => {
    const source = sourceOf(core, name);
    const problem = await (await import("../../providers/builtin/install.ts")).install(core, source, watch);
    if (problem) return fails(problem);
    // Named for this one command, as in `BUILTIN_MODEL=… legwork setup`, it must still be there at the next start.
    const [unsaved] = new Settings({}, core.paths.envFile, core.secrets).save({ BUILTIN_MODEL: name });
    return unsaved ? fails(lines.notSaved(unsaved)) : works(lines.using(source.id));
  });
}

/** One real tool call; on Grok it is paid for. `canChat` is a model that answered, but called no tool. */
export async function proveModel(
  { lanes, mode }: Switchboard,
  signal: AbortSignal,
): Promise<Health & { canChat?: boolean }> {
  // Asked through the switchboard, a stand-in could pass the test for a model that fails it.
  const proof = await proveToolCall(lanes[firstRoute(mode)], signal);
  if (proof.kind === "proved") return works(lines.proved(proof.model));
  if (proof.kind === "cancelled") return fails(lines.stopped);
  return { ...fails(proof.failure.line), canChat: proof.failure.kind === "garbled" };
}

/** Runs a real command in the sandbox. */
export async function checkSandbox(core: Core): Promise<Health> {
  // A sandbox clears away its data folder's old temporary files, which a running service is still using.
  const sandbox = new Sandbox({ ...core, paths: { ...core.paths, home: join(core.paths.home, "check") } });
  const health = await sandbox.health().finally(() => sandbox.close());
  return health.kind === "working" ? works(lines.sandboxWorks) : fails(safetyLines.sandboxMissing(health.fix));
}

export function useZone(core: Core, zone: string): Promise<Health> {
  return saveIfWorks(core, { LEGWORK_TZ: zone }, ({ settings }) => works(lines.zone(settings.zone)));
}

export function useTelegram(core: Core, token: string): Promise<Health & { username?: string }> {
  return saveIfWorks(core, { TELEGRAM_BOT_TOKEN: token }, async (trial) =>
    (await import("../../bridge/channels/telegram/diagnose.ts")).diagnoseTelegram(trial),
  );
}

export interface OptionalStep {
  /** The fields to offer, in order. */
  settings: readonly SettingName[];
  /** One name of each list must have a value. */
  needs: readonly (readonly SettingName[])[];
  check(core: Core): Promise<Health>;
}

export const OPTIONAL_STEPS = {
  line: {
    settings: ["LINE_CHANNEL_SECRET", "LINE_CHANNEL_ACCESS_TOKEN", "LINE_PUBLIC_URL"],
    needs: [["LINE_CHANNEL_SECRET"], ["LINE_CHANNEL_ACCESS_TOKEN"]],
    check: async (core) => (await import("../../bridge/channels/line/diagnose.ts")).checkAccessToken(core),
  },
  voice: { settings: ["TRANSCRIBE_URL", "TRANSCRIBE_API_KEY"], needs: [["TRANSCRIBE_URL"]], check: checkTranscriber },
  search: {
    settings: ["SEARXNG_URL", "BRAVE_API_KEY"],
    needs: [["SEARXNG_URL", "BRAVE_API_KEY"]],
    async check(core) {
      const outcome = await searchWeb(core, "weather", AbortSignal.timeout(SEARCH_MS));
      if (outcome.kind === "failed") return fails(untranslated(outcome.problem));
      return works(lines.searchWorks(searchEngineName(core) ?? ""));
    },
  },
  mail: {
    settings: ["SMTP_HOST", "SMTP_PORT", "SMTP_USER", "SMTP_PASSWORD", "MAIL_FROM"],
    needs: [["SMTP_HOST"]],
    async check(core) {
      const problem = await diagnoseMail(core);
      return problem ? fails(untranslated(problem)) : works(lines.mailWorks);
    },
  },
} as const satisfies Record<string, OptionalStep>;

export type OptionalName = keyof typeof OPTIONAL_STEPS;

/** What a step still lacks: for each of its needs, the names that would meet it. */
export const unmetNeeds = ({ settings }: Core, { needs }: OptionalStep) =>
  needs.filter((names) => !names.some((name) => settings.get(name)));

export function useOptional(core: Core, name: OptionalName, given: SettingsPatch): Promise<Health> {
  const step: OptionalStep = OPTIONAL_STEPS[name];
  const patch = Object.fromEntries(step.settings.map((setting) => [setting, given[setting]]));
  return saveIfWorks(core, forgettingOldServers(core, patch), (trial) => {
    const [unmet] = unmetNeeds(trial, step);
    return unmet ? fails(lines.missing(unmet)) : step.check(trial);
  });
}
