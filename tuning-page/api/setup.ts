import { encode } from "uqr";
import * as z from "zod";
import type { Health } from "../../bridge/channels/channel.ts";
import type { FirstRun, PageParts } from "../parts.ts";
import type { Pairing, SetupView } from "../shapes.ts";
import { checkedOf } from "./phrase.ts";
import type { Call, Routes } from "./route.ts";
import { patchOf } from "./settings.ts";

const text = z.string().trim().max(2000);
const optional = text.optional().transform((typed) => typed || undefined);
const Server = z.object({ url: text.min(1), model: optional, key: optional });
const Extra = z.object({ step: z.enum(["line", "voice", "search", "mail"]), edits: z.unknown() });
const Pair = z.object({ channel: z.enum(["telegram", "line"]), fresh: z.boolean().default(false) });

export function setupRoutes({ core, people, firstRun }: PageParts): Routes {
  const { settings } = core;
  const step = (take: (steps: FirstRun, call: Call) => Promise<Health>) => async (call: Call) =>
    checkedOf(core, await take(await firstRun(), call));
  return {
    "get /setup": async (): Promise<SetupView> => ({
      zone: settings.zone,
      zoneConfirmed: settings.get("LEGWORK_TZ") !== undefined,
      ...(await firstRun()).offers(),
    }),
    "post /setup/find-servers": async () => (await firstRun()).findServers(),
    "post /setup/server": step((steps, { input }) => steps.useServer(Server.parse(input))),
    "post /setup/grok": step((steps, { input }) => steps.useGrok(optional.parse(input.key))),
    "post /setup/built-in": step((steps, { report, signal }) => {
      let shown: number | null = null;
      report(shown);
      return steps.useBuiltIn((share) => {
        const percent = share === null ? null : Math.floor(share * 100);
        if (percent !== shown) report(percent);
        shown = percent;
      }, signal);
    }),
    "post /setup/prove": step((steps, { signal }) => steps.proveModel(signal)),
    "post /setup/sandbox": step((steps) => steps.checkSandbox()),
    "post /setup/zone": step((steps, { input }) => steps.useZone(z.object({ zone: text.min(1) }).parse(input).zone)),
    "post /setup/telegram": step((steps, { input }) =>
      steps.useTelegram(z.object({ token: text.min(1) }).parse(input).token),
    ),
    "post /setup/optional/:step": step((steps, { input }) => {
      const asked = Extra.parse(input);
      return steps.useOptional(asked.step, patchOf(core, asked.edits));
    }),
    "post /setup/pairing/:channel"({ input }): Pairing | undefined {
      const { channel, fresh } = Pair.parse(input);
      const offer = people.pairingOffer(channel, { fresh });
      return offer && { ...offer, qr: offer.link ? encode(offer.link, { border: 3 }).data : undefined };
    },
  };
}
