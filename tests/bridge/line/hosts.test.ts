import { buffer } from "node:stream/consumers";
import nock from "nock";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import type { Outgoing } from "../../../bridge/channels/channel.ts";
import { createLine } from "../../../bridge/channels/line/channel.ts";
import { checkAccessToken } from "../../../bridge/channels/line/diagnose.ts";
import { testCore } from "../../fakes/core.ts";
import { UUID } from "../../fakes/line-rules.ts";

const env = { LINE_CHANNEL_SECRET: "the-secret", LINE_CHANNEL_ACCESS_TOKEN: "the-token" };
const host = (name: string) => nock(`https://${name}`, { reqheaders: { authorization: "Bearer the-token" } });
const channel = () => createLine(testCore(env), { langOf: () => "en", onReady() {} });

beforeAll(() => nock.disableNetConnect());
afterAll(() => nock.restore());

test("a push goes to api.line.me with the token and a retry key", async () => {
  const api = host("api.line.me");
  api.get("/v2/bot/message/quota").reply(200, { type: "none" });
  api.get("/v2/bot/message/quota/consumption").reply(200, { totalUsage: 9000 });
  api
    .post("/v2/bot/message/push", { to: "U1", messages: [{ type: "text", text: "Done." }] })
    .matchHeader("x-line-retry-key", UUID)
    .reply(200, { sentMessages: [{ id: "77" }] });
  const ledger = { advance: vi.fn(), remember: vi.fn(), finish: vi.fn(), reroute: vi.fn() };
  const result = {
    id: 3,
    chat: "line:U1",
    text: "Done.",
    kind: "result",
    buttons: [],
    forOwner: true,
    cursor: 0,
    createdAt: 0,
  };
  await channel().deliver([result as Outgoing], ledger);
  api.done();
  expect(ledger.advance).toHaveBeenCalledWith(3, 1, ["77"]);
});

test("content comes from api-data.line.me", async () => {
  host("api-data.line.me").get("/v2/bot/message/42/content").reply(200, "bytes");
  const bytes = await channel().download({ kind: "photo", ref: "42" }, new AbortController().signal);
  expect(String(await buffer(bytes))).toBe("bytes");
});

test("the diagnosis tells a good access token from a refused one", async () => {
  host("api.line.me").get("/v2/bot/info").reply(200, { basicId: "@a" }).get("/v2/bot/info").reply(401, "no");
  expect((await checkAccessToken(testCore(env))).ok).toBe(true);
  expect((await checkAccessToken(testCore(env))).line.en).toContain("LINE_CHANNEL_ACCESS_TOKEN");
});
