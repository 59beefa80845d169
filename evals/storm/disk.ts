// The data folder is a small tmpfs in the service's own mount namespace, which the storm fills through /proc.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { damageIn, repeatsIn, unsettled, wrongEffects, wrongMails } from "./audit.ts";
import { answers, listen } from "./faults.ts";
import { type Rig, type Storm, until, withRig } from "./rig.ts";
import { scriptsFor } from "./traffic.ts";

const DISK_BYTES = 64_000_000;
const OUTAGE_MS = 120_000;
const onSmallDisk = (folder: string) => [
  "unshare",
  "-Urm",
  "sh",
  "-c",
  `mount -t tmpfs -o size=${DISK_BYTES} tmpfs "$0" && exec "$@"`,
  folder,
];

function fill(path: string): void {
  try {
    writeFileSync(path, Buffer.alloc(DISK_BYTES));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
  }
}

/** Fills the disk after some of the work is done, frees it later, and does nothing else to help. */
async function outage(rig: Rig, { random }: Storm, filler: string): Promise<string[]> {
  const { owner, events } = rig;
  const scripts = scriptsFor(random);
  const said = listen(rig);
  let stirs = 2 + random.below(24);
  const stirred = () => --stirs === 0 && fill(filler);
  events.on("stir", stirred);
  const errands = [
    owner.ask(1, "job", scripts.job),
    owner.ask(2, "long", scripts.long),
    owner.ask(3, "mail", scripts.mail),
    owner.ask(4, "timer", scripts.timer),
    owner.ask("line", "command", scripts.command),
  ];
  await until(() => stirs <= 0);
  events.off("stir", stirred);
  // Room that the file already has may take a few more writes.
  const noticedAt = () => said.printed().findIndex((text) => /is full/.test(text));
  const isNoticed = () => noticedAt() >= 0;
  for (let chat = 5; chat < 500 && !isNoticed(); chat++) {
    errands.push(owner.ask(chat));
    await until(() => isNoticed() || errands.at(-1)!.owed.size === 0);
  }
  errands.push(owner.ask(500));
  await rig.pass(OUTAGE_MS);
  rmSync(filler);
  const isTold = () => said.heard().filter(({ text }) => /disk/i.test(text)).length;
  await rig.pass(OUTAGE_MS, isTold);
  await answers(rig, ...errands);

  const complaints = said
    .printed()
    .slice(noticedAt())
    .filter((text) => /disk|space/i.test(text));
  // As with a kill, the part that each Telegram chat was being sent may come again.
  const repeated = repeatsIn(said.heard()).others.filter(
    (text, at, all) =>
      text.startsWith("line") || all.findIndex((other) => other.split(":")[0] === text.split(":")[0]) < at,
  );
  return [
    ...unsettled(errands),
    ...repeated.map((text) => `repeated in ${text}`),
    ...(complaints.length === 1 ? [] : [`the console had ${complaints.length} lines: ${complaints}`]),
    ...(isTold() === 1 ? [] : [`the owner was told ${isTold()} times`]),
  ];
}

export const disk = (storm: Storm) =>
  withRig(storm, async (rig) => {
    const { service, userHome, home } = rig;
    mkdirSync(home);
    service.wrapper = onSmallDisk(home);
    if (spawnSync("unshare", [...service.wrapper.slice(1), "true"]).status !== 0) {
      return storm.findings.figure("A full disk", "not run: this system allows no mount namespace");
    }
    await rig.start();
    const inside = `/proc/${service.pid}/root${home}`;
    const times = storm.short ? 1 : 8;
    const breaches: string[] = [];
    for (let time = 0; time < times && breaches.length === 0; time++)
      breaches.push(...(await outage(rig, storm, join(inside, "filler"))));

    await rig.quiet();
    process.kill(service.pid!, "SIGSTOP");
    for (const name of readdirSync(inside).filter((file) => /^legwork\.db(-wal)?$/.test(file)))
      writeFileSync(join(userHome, name), readFileSync(join(inside, name)));
    const errands = [...rig.owner.errands.values()];
    storm.findings.none(`The disk fills under traffic and is freed, ${times} times`, [
      ...breaches,
      ...wrongEffects(errands, rig.effects()),
      ...wrongMails(errands, rig.mails()),
      ...damageIn(join(userHome, "legwork.db")),
      ...rig.mishaps(),
    ]);
  });
