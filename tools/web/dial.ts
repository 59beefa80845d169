import { isIP } from "node:net";
import { Agent, fetch, type Response } from "undici";

const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; Legwork)",
  accept: "text/markdown, text/html;q=0.9, */*;q=0.8",
};

/** One GET that connects only to `addresses`, whatever the host's name resolves to by now, and follows no redirect. */
export function dial(
  url: URL,
  addresses: readonly string[],
  signal: AbortSignal,
): { response: Promise<Response>; hangUp(): void } {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  const dispatcher = new Agent({
    connect: { lookup: (_host, _options, answer) => answer(null, all), autoSelectFamily: true },
  });
  return {
    response: fetch(url, { dispatcher, headers: HEADERS, redirect: "manual", signal }),
    hangUp: () => void dispatcher.destroy(),
  };
}
