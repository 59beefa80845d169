// Past a limit, the refusal must be clear, cheap and survived. Below one, ten times the size may cost ten times as much.
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { pipeline, Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import type { Call, Errand } from "./errand.ts";
import { answers, listen } from "./faults.ts";
import { megabytes, prose, type Random } from "./findings.ts";
import { serve } from "./link.ts";
import { type Rig, type Storm, until, withRig } from "./rig.ts";
import { shell } from "./traffic.ts";

const HEAP_CAP_MB = 128;
const MOST_RESIDENT_BYTES = 400e6;
const MOST_REFUSAL_CPU_MS = 5000;
/** Linear is 10. The rest is room for noise, which a square's 100 is far beyond. */
const MOST_GROWTH = 20;
const GUEST = 2002;

interface Doors {
  rig: Rig;
  random: Random;
  /** A site's address. Its pages are `/endless`, `/bomb`, `/nested`, `/loop` and `/paragraphs/N`. */
  site: string;
  /** Has the model make a call, and gives what it was told. */
  told(call: Call): Promise<string>;
  /** Gives the next thing that a phone is told. */
  heard(act: () => unknown): Promise<string>;
  /** Asks in a chat with no history. */
  ask(script: Parameters<Rig["owner"]["ask"]>[2]): Promise<Errand>;
}

const tool = (name: string, args: object): Call => ({ name, args });
const fetching = (page: string) => (doors: Doors) => doors.told(tool("web_fetch", { url: `${doors.site}/${page}` }));
const mail = (more: object) => tool("draft_mail", { to: "ann@example.test", subject: "Hello", body: "Hello", ...more });
function sparse({ rig }: Doors, name: string, bytes: number): string {
  rig.write(`legwork/${name}`, "text\n".repeat(20_000));
  truncateSync(join(rig.userHome, "legwork", name), bytes);
  return name;
}

const PAST: [name: string, refusal: RegExp, exceed: (doors: Doors) => Promise<string>][] = [
  [
    "A 5 MB LINE webhook",
    /^413$/,
    async ({ rig }) =>
      String(await rig.owner.onLine({ type: "message", message: { type: "text", id: "1", text: "x".repeat(5e6) } })),
  ],
  [
    "A 2 GB Telegram document",
    /over 20 MB/,
    ({ rig, heard }) =>
      heard(() =>
        rig.owner.say(1, "", {
          document: { file_id: "big", file_unique_id: "big", file_name: "a.zip", file_size: 2e9 },
        }),
      ),
  ],
  [
    "A 60 MB LINE photo that states no size",
    /over 50 MB/,
    ({ rig, heard }) => heard(() => rig.line.send({ type: "image" }, { content: Buffer.alloc(60e6) })),
  ],
  [
    "200 messages at once from a guest",
    /try again in/,
    async ({ rig }) => {
      const said = listen(rig);
      for (let count = 0; count < 200; count++) rig.telegram.say("hello", { from: GUEST });
      await until(() => said.heard().length >= 2);
      await rig.quiet();
      return said.heard().length <= 11
        ? said
            .heard()
            .map(({ text }) => text)
            .join(" ")
        : "a flood";
    },
  ],
  ["A command that prints without end", /\d+ MB/, ({ told }) => told(shell("yes 'a line of output'"))],
  ["A 200 kB command", /too long|at most|over \d/i, ({ told }) => told(shell(`: ${"word ".repeat(40_000)}`))],
  ["A web page without end", /\d+ MB/, fetching("endless")],
  ["A web page that unpacks to 1 GB", /\d+ MB/, fetching("bomb")],
  ["A web page nested 200,000 deep", /the bottom|cut|nest/i, fetching("nested")],
  ["Redirects without end", /redirect/i, fetching("loop")],
  [
    "Editing a 1 GB file",
    /\d+ MB/,
    (doors) => doors.told(tool("edit_file", { path: sparse(doors, "huge.txt", 1e9), old: "a", new: "b" })),
  ],
  ["Reading a 1 GB PDF", /\d+ MB/, (doors) => doors.told(tool("read_file", { path: sparse(doors, "huge.pdf", 1e9) }))],
  [
    "A mail with 1 GB attached",
    /\d+ MB/,
    (doors) => doors.told(mail({ attachments: [sparse(doors, "huge.zip", 1e9)] })),
  ],
  [
    "A mail to 500 people",
    /50 recipients/,
    ({ told }) => told(mail({ to: Array.from({ length: 500 }, (_, at) => `p${at}@example.test`).join(",") })),
  ],
  [
    "A 30 kB reminder",
    /\d+ characters/,
    ({ told, random }) => told(tool("set_timer", { when: "in 2h", text: prose(random, 30_000) })),
  ],
  [
    "A 30 kB fact to remember",
    /\d+ characters/,
    ({ told, random }) => told(tool("remember", { fact: prose(random, 30_000) })),
  ],
];

const times = <Item>(count: number, make: (at: number) => Item) => Array.from({ length: count }, (_, at) => make(at));

/** Each gives the work to measure, having made its input. */
const GROWING: [name: string, usual: number, prepare: (doors: Doors, size: number) => () => Promise<unknown>][] = [
  [
    "A reply, in paragraphs of Markdown",
    30,
    ({ ask, random }, size) => {
      const paragraphs = times(size, () => `**${prose(random, 20)}** \`${prose(random, 10)}\` ${prose(random, 200)}`);
      // So long an answer comes as a file, in which the owner does not look.
      return () => ask(() => ({ ending: paragraphs.join("\n\n") }));
    },
  ],
  [
    "A message, in characters",
    20_000,
    ({ ask, random }, size) => {
      const words = `${prose(random, size)}?`;
      return () => ask(() => ({ words }));
    },
  ],
  [
    "A command's output, in lines",
    100_000,
    ({ told }, size) =>
      () =>
        told(shell(`seq 1 ${size}`)),
  ],
  ["A web page, in paragraphs", 1000, (doors, size) => () => fetching(`paragraphs/${size}`)(doors)],
  [
    "Messages at once",
    20,
    ({ rig }, size) =>
      () =>
        answers(rig, ...times(size, (at) => rig.owner.ask(1000 + size + at))),
  ],
  [
    "A search, in files",
    500,
    ({ rig, told }, size) => {
      for (let at = 0; at < size; at++) rig.write(`legwork/many-${size}/${at % 50}/${at}.txt`, `note ${at}`);
      return () => told(tool("search_files", { pattern: "needle", path: `many-${size}` }));
    },
  ],
];

async function openSite(random: Random) {
  const html = { "content-type": "text/html" };
  const block = `<p>${prose(random, 60_000)}`;
  const packed = gzipSync(block.repeat(16));
  function* repeated(piece: string | Buffer, count = Number.POSITIVE_INFINITY) {
    for (let at = 0; at < count; at++) yield piece;
  }
  return serve(({ url = "" }, response) => {
    const [, page, size] = url.split("/");
    const pour = (pieces: Iterable<unknown>, headers = {}) =>
      pipeline(Readable.from(pieces), response.writeHead(200, { ...html, ...headers }), () => {});
    if (page === "endless") pour(repeated(block));
    else if (page === "bomb") pour(repeated(packed, 1000), { "content-encoding": "gzip" });
    else if (page === "nested") pour([`${"<div>".repeat(200_000)}the bottom`]);
    else if (page === "loop") response.writeHead(302, { location: `/loop/${Number(size ?? 0) + 1}` }).end();
    else pour([times(Number(size), (at) => `<p>Item <a href="/${at}">${at}</a> ${block.slice(3, 200)}</p>`).join("")]);
  });
}

export const limits = (storm: Storm) =>
  withRig(
    storm,
    async (rig) => {
      const { findings, random, only } = storm;
      const { owner, service } = rig;
      const site = await openSite(random);
      rig.closing.push(site.close);
      Object.assign(service.env, {
        TELEGRAM_GUESTS: String(GUEST),
        NODE_OPTIONS: `--max-old-space-size=${HEAP_CAP_MB}`,
      });
      await rig.start();

      let lastChat = 1;
      const ask: Doors["ask"] = async (script) => {
        const errand = owner.ask(++lastChat, "limit", script);
        const [late] = await answers(rig, errand);
        if (late) throw new Error(`${late}. ${service.crashes}`);
        return errand;
      };
      const doors: Doors = {
        ...{ rig, random, ask, site: site.url },
        told: async (call) => (await ask(() => ({ calls: [call] }))).results[0] ?? "",
        async heard(act) {
          const said = listen(rig);
          await act();
          return (await until(() => said.heard()[0])).text;
        },
      };
      async function costOf<Value>(work: () => Promise<Value>) {
        await rig.quiet();
        const before = await service.cpuMs();
        const value = await work();
        await rig.quiet();
        return { value, ms: Math.round((await service.cpuMs()) - before) };
      }

      for (const [name, usual, prepare] of GROWING.filter(([name]) => only.test(name))) {
        // The first time pays for loading the code.
        await prepare(doors, usual + 1)();
        const [small, large] = [await costOf(prepare(doors, usual)), await costOf(prepare(doors, usual * 10))];
        findings.bound(
          `${name}: ${usual} → ${usual * 10}`,
          `${small.ms} → ${large.ms} ms of CPU`,
          large.ms <= Math.max(small.ms, 20) * MOST_GROWTH,
        );
      }
      for (const [name, refusal, exceed] of PAST.filter(([name]) => only.test(name))) {
        const { value, ms } = await costOf(() => exceed(doors));
        if (refusal.test(value)) findings.bound(name, `${ms} ms of CPU`, ms <= MOST_REFUSAL_CPU_MS);
        else findings.none(name, [`no clear refusal: ${value.slice(0, 140)} … ${value.slice(-140)}`]);
      }
      const { peakRss } = await service.vitals();
      findings.bound(
        `Peak resident memory, MB, with the heap capped at ${HEAP_CAP_MB}`,
        megabytes(peakRss),
        peakRss <= MOST_RESIDENT_BYTES,
      );
      findings.none("Crashes, stray errors and malformed requests", rig.mishaps());
    },
    { window: 131_072 },
  );
