// Each outside service is broken in each way while work depends on it, for some minutes of the service's own time.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { startFakeModel } from "../../tests/fakes/model.ts";
import { repeatsIn, unsettled } from "./audit.ts";
import type { Call, Errand } from "./errand.ts";
import { FAULTS, type Fault, httpLink, type Link, serve, smtpLink } from "./link.ts";
import type { Chat } from "./owner.ts";
import { type Rig, type Storm, until, withRig } from "./rig.ts";
import { mcpConfig, scriptsFor, TWO_READS, useTool } from "./traffic.ts";

const MINUTE_MS = 60_000;
const OUTAGE_MS = 3 * MINUTE_MS;
/** Longer than any deadline: a local model has 15 minutes to begin its answer. */
const RECOVERY_MS = 20 * MINUTE_MS;

/** Breaks the service in one way, mends it, and gives what went wrong. */
type Trial = (fault: Fault) => Promise<string[]>;
type Outside = (rig: Rig, storm: Storm) => Promise<Trial>;

const unless = (holds: unknown, breach: string) => (holds ? [] : [breach]);
const twiceIn = (texts: readonly string[]) =>
  texts.filter((text, at) => texts.indexOf(text) < at).map((text) => `said twice: ${text}`);

/** What has been said, on the phones and on the console, since this was called. */
export function listen({ owner, service }: Rig) {
  const [heard, printed] = [owner.heard.length, service.printed.length];
  return { heard: () => owner.heard.slice(heard), printed: () => service.printed.slice(printed) };
}

/** Lets time pass until nothing is owed for these, and gives what still is. */
export async function outlast(rig: Rig, errands: Errand[], ms = RECOVERY_MS): Promise<string[]> {
  await rig.pass(ms, () => unsettled(errands).length === 0);
  await rig.awaited(rig.owner.settled(...errands));
  return unsettled(errands);
}

export async function answers(rig: Rig, ...errands: Errand[]): Promise<string[]> {
  await rig.awaited(rig.owner.settled(...errands));
  return unsettled(errands);
}

/** A platform goes down with a reply to deliver. The console is the only place to say so. */
const platform =
  (setting: string, chat: Chat, unsafe?: RegExp): Outside =>
  async (rig) => {
    const link = await rig.divert(setting, unsafe);
    return async (fault) => {
      // The same trouble is not reported twice in an hour.
      await rig.service.jump(61 * MINUTE_MS);
      const said = listen(rig);
      const hits = link.hits;
      rig.events.once("request", () => {
        link.fault = fault;
      });
      const errand = rig.owner.ask(chat);
      await until(() => link.hits > hits);
      await rig.pass(OUTAGE_MS);
      link.fault = undefined;
      await rig.pass(MINUTE_MS);
      // A LINE reply whose fate is unknown rides with the next one, so the owner writes again before it is counted.
      const next = rig.owner.ask(chat);
      const late = await outlast(rig, [errand, next]);
      const isLabelled = said.heard().some(({ text }) => text.includes("may be a repeat"));
      return [
        ...late,
        ...(isLabelled ? [] : repeatsIn(said.heard()).others.map((text) => `repeated: ${text}`)),
        ...unless(said.printed().length === 1, `the console had ${said.printed().length} lines: ${said.printed()}`),
        ...unless(link.hits - hits < 100, `${link.hits - hits} requests in the outage`),
      ];
    };
  };

/** A model goes down in the middle of a job's step, and then a question comes. */
function modelTrial(rig: Rig, link: Link): Trial {
  const { owner, events } = rig;
  return async (fault) => {
    const said = listen(rig);
    const hits = link.hits;
    owner.agrees = false;
    const breakAtStep = ({ last }: { last: string }) => {
      if (!last.includes("step now")) return;
      events.off("request", breakAtStep);
      link.fault = fault;
    };
    events.on("request", breakAtStep);
    const job = owner.ask(1, "job", () => ({ steps: TWO_READS }));
    await until(() => link.hits > hits);
    const question = owner.ask(2);
    const toldIn = (chat: Chat) =>
      said.heard().filter((each) => each.chat === chat && !/^(?:Reading|Started|Running)/.test(each.text));
    await rig.pass(RECOVERY_MS, () => toldIn(1).length > 0 && toldIn(2).length > 0);
    await rig.pass(OUTAGE_MS);
    const told = [1, 2].map((chat) => toldIn(chat).map(({ text }) => text));
    link.fault = undefined;
    const late = await outlast(rig, [job, question]);
    return [
      ...late.map((breach) => `${breach}, after: ${told.flat()}`),
      ...told.flatMap((texts) => [...unless(texts.length > 0, "nothing was said"), ...twiceIn(texts)]),
      ...(await answers(rig, owner.ask(2))),
    ];
  };
}

/** A tool's service fails. The model must be told so, the owner answered, and the next use must work. */
function toolTrial(rig: Rig, call: (fault?: Fault) => Call, link: Pick<Link, "fault" | "hits">): Trial {
  return async (fault) => {
    const use = (how?: Fault) => {
      link.fault = how;
      return rig.owner.ask(1, "tool", () => ({ calls: [call(how)] }));
    };
    const { hits } = link;
    const broken = use(fault);
    if (fault === "hang") await until(() => link.hits > hits);
    const late = await (fault === "hang" ? outlast(rig, [broken]) : answers(rig, broken));
    const mended = use();
    return [
      ...late,
      ...unless(broken.results[0] && !/All is well/.test(broken.results[0]), `the model was told: ${broken.results}`),
      ...(await answers(rig, mended)),
      ...unless(/All is well/.test(mended.results[0] ?? ""), `afterwards the model was told: ${mended.results}`),
    ];
  };
}

async function site(rig: Rig, type: string, body: () => string): Promise<Link> {
  const server = await serve((_, response) => response.writeHead(200, { "content-type": type }).end(body()));
  const link = await httpLink(server.url);
  rig.closing.push(server.close, link.close);
  return link;
}

const SERVICES: Record<string, Outside> = {
  // Telegram cannot tell a repeat, so a send that it took and whose answer was lost is not among the faults.
  Telegram: platform("TELEGRAM_API_ROOT", 1, /sendMessage$/),
  LINE: platform("LINE_API_ROOT", "line"),

  "Local model": async (rig) => modelTrial(rig, await rig.divert("LOCAL_BASE_URL")),

  async xAI(rig) {
    const key = "xai-storm-0000-1111";
    const grok = await startFakeModel({ pose: "xai", key, window: 500_000, models: ["grok-4.7"] });
    rig.closing.push(grok.close);
    rig.script(grok);
    Object.assign(rig.service.env, {
      LEGWORK_MODE: "grok",
      XAI_API_KEY: key,
      XAI_BASE_URL: grok.url,
      LOCAL_BASE_URL: undefined,
    });
    return modelTrial(rig, await rig.divert("XAI_BASE_URL"));
  },

  async Transcription(rig) {
    let words = "";
    const link = await site(rig, "application/json", () => JSON.stringify({ text: words }));
    rig.service.env.TRANSCRIBE_URL = `${link.url}/inference`;
    rig.telegram.files.set("note", Buffer.from("a voice"));
    const speak = () =>
      rig.owner.say(1, "", { voice: { file_id: "note", file_unique_id: "note", duration: 1, mime_type: "audio/ogg" } });
    return async (fault) => {
      const said = listen(rig);
      const hits = link.hits;
      link.fault = fault;
      speak();
      await until(() => link.hits > hits);
      await rig.pass(RECOVERY_MS, () => said.heard().length > 0);
      await rig.pass(MINUTE_MS / 2);
      const told = said.heard().map(({ text }) => text);
      link.fault = undefined;
      const errand = rig.owner.prepare("voice");
      words = `Errand ${errand.tag} then?`;
      speak();
      return [
        ...unless(told.length === 1 && /transcri/i.test(told[0]!), `the owner was told: ${told}`),
        ...(await answers(rig, errand)),
      ];
    };
  },

  async SMTP(rig, { random }) {
    const link = await smtpLink(Number(rig.smtp.env.SMTP_PORT));
    rig.closing.push(link.close);
    rig.service.env.SMTP_PORT = String(link.port);
    return async (fault) => {
      const said = listen(rig);
      const [hits, before] = [link.hits, rig.smtp.received.length];
      link.fault = fault;
      const errand = rig.owner.ask(1, "mail", scriptsFor(random).mail);
      await until(() => link.hits > hits);
      // The owner taps Send again when told that it did not go.
      link.fault = undefined;
      const refusals = () => said.heard().filter(({ text }) => text.includes("was not sent"));
      await rig.pass(RECOVERY_MS, () => refusals().length > 0);
      const late = await answers(rig, errand);
      const sent = rig.smtp.received.length - before;
      return [
        ...late,
        ...unless(refusals().length === 1 && sent === 1, `${refusals().length} refusals, ${sent} mails`),
      ];
    };
  },

  async Web(rig) {
    const link = await site(rig, "text/html", () => "<p>The first half of the page says nothing. All is well.");
    let visits = 0;
    return toolTrial(rig, () => ({ name: "web_fetch", args: { url: `${link.url}/${++visits}` } }), link);
  },

  async Search(rig) {
    const results = [{ url: "https://example.test/", title: "All is well" }];
    const link = await site(rig, "application/json", () => JSON.stringify({ results }));
    rig.service.env.SEARXNG_URL = link.url;
    let searches = 0;
    return toolTrial(rig, () => useTool("web_search", { query: `news ${++searches}` }), link);
  },

  async MCP(rig, { build }) {
    rig.write(".legwork/mcp.json", mcpConfig(build));
    return toolTrial(rig, (fault) => useTool("storm.act", { fault }), {
      get hits() {
        return Number(existsSync(join(rig.home, "mcp/hung")));
      },
    });
  },
};

export async function faults(storm: Storm): Promise<void> {
  for (const [name, open] of Object.entries(SERVICES)) {
    const chosen = FAULTS.filter((fault) => storm.only.test(`${name} ${fault}`));
    if (chosen.length === 0) continue;
    await withRig(storm, async (rig) => {
      const breaches: string[] = [];
      try {
        const trial = await open(rig, storm);
        await rig.start();
        breaches.push(...(await answers(rig, rig.owner.ask(1), rig.owner.ask("line"))));
        for (const fault of chosen) breaches.push(...(await trial(fault)).map((breach) => `${fault}: ${breach}`));
      } finally {
        storm.findings.none(`${name}: ${chosen.join(", ")}`, [...breaches, ...rig.mishaps()]);
      }
    });
  }
}
