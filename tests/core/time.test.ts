import { execFileSync } from "node:child_process";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { localStamp } from "../../core/time.ts";

test("the computer's own zone, served without a formatter, gives the same time on both sides of a change of clocks", () => {
  const times = ["2027-04-03T14:59:00Z", "2027-04-03T15:00:00Z"].map(Date.parse);
  const contents = `import { localStamp, systemZone } from "./core/time.ts";
    Intl.DateTimeFormat = undefined;
    console.log([${times}].map((at) => localStamp(at, systemZone())).join())`;
  const built = buildSync({ stdin: { contents, resolveDir: "." }, bundle: true, platform: "node", write: false });
  const zone = "Australia/Lord_Howe";
  const stamps = execFileSync(process.execPath, { input: built.outputFiles[0].text, env: { TZ: zone } });
  expect(String(stamps).trim()).toBe("2027-04-04 01:59,2027-04-04 01:30");
  expect(times.map((at) => localStamp(at, zone)).join()).toBe(String(stamps).trim());
});
