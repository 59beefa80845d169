import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SETTING_NAMES } from "../../core/settings/schema.ts";
import { SETTINGS_DOC, settingsDoc } from "../../scripts/settings-doc.ts";

test("docs/settings.md is what the schema gives (npm run docs:settings rewrites it)", () => {
  const written = readFileSync(SETTINGS_DOC, "utf8");
  expect(written).toBe(settingsDoc());
  expect(SETTING_NAMES.filter((name) => !written.includes(`| \`${name}\` |`))).toEqual([]);
});
