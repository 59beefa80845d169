import { onTestFinished } from "vitest";
import type { Incoming, Receive } from "../../../bridge/channels/channel.ts";
import { createTelegram, type TelegramOptions } from "../../../bridge/channels/telegram/channel.ts";
import { createOutbox } from "../../../bridge/outbox/outbox.ts";
import type { Notice } from "../../../core/notice.ts";
import { testCore } from "../../fakes/core.ts";
import { startFakeTelegram } from "../../fakes/telegram.ts";

export const OWNER_CHAT = "telegram:1001";

interface RigOptions extends Partial<TelegramOptions> {
  env?: Record<string, string>;
  receive?: Receive;
}

/** The real channel and outbox, connected to the fake. Set up faults on `telegram`, then `listen`. */
export async function telegramRig({ env, receive, ...options }: RigOptions = {}) {
  const telegram = await startFakeTelegram();
  const core = testCore({
    TELEGRAM_BOT_TOKEN: telegram.token,
    TELEGRAM_API_ROOT: telegram.url,
    TELEGRAM_OWNER_ID: "1001",
    ...env,
  });
  const channel = createTelegram(core, { commands: [], langOf: () => "en", onReady() {}, ...options });
  const outbox = createOutbox(core, {
    channels: new Map([["telegram", channel]]),
    ownerChat: () => OWNER_CHAT,
    isOwnerChat: (chat) => chat === OWNER_CHAT,
  });
  const heard: Incoming[] = [];
  const stop = new AbortController();
  outbox.start();
  onTestFinished(async () => {
    stop.abort();
    await telegram.close();
    await outbox.close();
  });
  const store: Receive = (incoming) => {
    const role = receive?.(incoming) ?? (incoming.sender === "1001" ? "owner" : "ignored");
    heard.push(incoming);
    return role;
  };
  return {
    telegram,
    core,
    channel,
    outbox,
    heard,
    listen: () => channel.listen({ receive: store, wake: outbox.wake }, stop.signal),
    /** The `count`th thing heard. The poll that follows it is what wakes this wait. */
    hear: (count = 1) => telegram.until(() => heard[count - 1], `update ${count} confirmed`),
    put: (text: string, more: Partial<Notice> = {}, labels: string[] = []) =>
      outbox.put(
        { chat: OWNER_CHAT, kind: "answer", text, ...more },
        labels.map((label, index) => ({ label, id: `b${index}` })),
      ),
  };
}
