import * as z from "zod";
import type { Core } from "../../core/core.ts";
import { nearest } from "../../core/nearest.ts";
import { isSettingName, SCHEMA, SETTING_GROUPS, SETTING_NAMES, type SettingName } from "../../core/settings/schema.ts";
import type { SettingsPatch } from "../../core/settings/settings.ts";
import type { PageParts } from "../parts.ts";
import type { SettingsView, SettingView } from "../shapes.ts";
import { type Routes, refuseAny } from "./route.ts";

const Edits = z.record(z.string(), z.union([z.string().max(4000), z.number().transform(String), z.null()]));

function typed(value: unknown): string {
  if (typeof value === "boolean") return value ? "on" : "off";
  return Array.isArray(value) ? value.join(", ") : String(value ?? "");
}

function shownValue({ settings, secrets }: Core, name: SettingName): string {
  const isHidden = SCHEMA[name].kind === "secret" || settings.sourceOf(name) === "default";
  return isHidden ? "" : secrets.mask(typed(settings.get(name)));
}

function viewOf(core: Core, group: string, name: SettingName): SettingView {
  const { kind, help, fallback, bounds, choices } = SCHEMA[name];
  const source = core.settings.sourceOf(name);
  return {
    ...{ name, group, kind, help, bounds },
    choices: kind === "flag" ? ["on", "off"] : choices,
    value: shownValue(core, name),
    fallback: typed(fallback),
    isSet: source !== "default",
    locked: source === "environment" || name === "LEGWORK_HOME",
  };
}

export function settingRoutes({ core }: PageParts): Routes {
  const all = (): SettingsView => ({
    settings: Object.entries(SETTING_GROUPS).flatMap(([group, members]) =>
      Object.keys(members)
        .filter(isSettingName)
        .map((name) => viewOf(core, group, name)),
    ),
    problems: core.settings.problems,
  });
  return {
    "get /settings": all,
    "patch /settings"({ input }) {
      const patch = patchOf(core, input);
      refuseAny(core.settings.save(patch));
      core.log.info({ names: Object.keys(patch) }, "settings saved on the page");
      return all();
    },
  };
}

/** What comes back as it was shown was not edited: a blank secret or a masked value must not be saved. */
export function patchOf(core: Core, edits: unknown): SettingsPatch {
  const patch: SettingsPatch = {};
  const unknown: string[] = [];
  for (const [name, value] of Object.entries(Edits.parse(edits))) {
    if (!isSettingName(name)) unknown.push(name);
    else if (value?.trim() !== shownValue(core, name)) patch[name] = value ?? "";
  }
  refuseAny(unknown.slice(0, 10).map(noSuchSetting));
  refuseAny(Object.entries(patch).flatMap(([name, value]) => (value.includes("[secret]") ? stillMasked(name) : [])));
  return patch;
}

const stillMasked = (name: string) => `${name} holds [secret], which hides the real text. Type that in its place.`;

function noSuchSetting(name: string): string {
  const meant = nearest(name.slice(0, 80), SETTING_NAMES);
  return `${name.slice(0, 80)} is not a setting.${meant ? ` Did you mean ${meant}?` : ""}`;
}
