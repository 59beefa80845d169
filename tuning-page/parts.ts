import type { Channels, Health } from "../bridge/channels/channel.ts";
import type { People } from "../bridge/people/people.ts";
import type { Core } from "../core/core.ts";
import type { SettingsPatch } from "../core/settings/settings.ts";
import type { Jobs } from "../orchestrator/jobs.ts";
import type { CallRecords } from "../providers/records.ts";
import type { Switchboard } from "../providers/switchboard.ts";
import type { Runner } from "../runner/runner.ts";
import type { Grants } from "../safety/gate/grants.ts";
import type { Facts } from "../secretary/memory/facts.ts";
import type { Timers } from "../secretary/timers/timers.ts";
import type { SkillLibrary } from "../skills/library.ts";
import type { FoundServer, OptionalStep, SetupView } from "./shapes.ts";

/** The first-run steps, which the terminal's wizard shares. Each `use` saves only what it has seen work. */
export interface FirstRun {
  offers(): Pick<SetupView, "builtIn" | "optional">;
  findServers(): Promise<FoundServer[]>;
  useServer(server: { url: string; model?: string; key?: string }): Promise<Health>;
  /** Without a key, the owner's Grok login. */
  useGrok(key: string | undefined): Promise<Health>;
  /** `share` is null while there is nothing to count. */
  useBuiltIn(onProgress: (share: number | null) => void, signal: AbortSignal): Promise<Health>;
  proveModel(signal: AbortSignal): Promise<Health>;
  checkSandbox(): Promise<Health>;
  useZone(zone: string): Promise<Health>;
  useTelegram(token: string): Promise<Health>;
  useOptional(step: OptionalStep, patch: SettingsPatch): Promise<Health>;
}

/** The running product, as the page sees it. */
export interface PageParts {
  core: Core;
  models: Switchboard;
  records: CallRecords;
  channels: Channels;
  people: People;
  jobs: Jobs;
  runner: Pick<Runner, "calls">;
  grants: Pick<Grants, "list" | "revoke">;
  skills: SkillLibrary;
  facts: Facts;
  timers: Timers;
  firstRun(): Promise<FirstRun>;
}
