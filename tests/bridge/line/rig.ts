import { expect, onTestFinished } from "vitest";
import { createLine, type LineOptions } from "../../../bridge/channels/line/channel.ts";
import { createOutbox } from "../../../bridge/outbox/outbox.ts";
import type { Notice } from "../../../core/notice.ts";
import { testCore } from "../../fakes/core.ts";
import { startFakeLine } from "../../fakes/line.ts";

/** The real channel and outbox, connected to the fake. Whoever writes is the owner, and nothing answers them. */
export async function lineRig(options: Partial<LineOptions> = {}) {
  const line = await startFakeLine();
  const core = testCore(line.env);
  const chat = `line:${line.ownerId}`;
  const channel = createLine(core, { langOf: () => "en", onReady() {}, ...options });
  const outbox = createOutbox(core, {
    channels: new Map([["line", channel]]),
    ownerChat: () => undefined,
    isOwnerChat: (each) => each === chat,
  });
  const stop = new AbortController();
  line.now = core.clock.now;
  outbox.start();
  onTestFinished(async () => {
    stop.abort();
    await line.close();
    await outbox.close();
    expect([line.refusals, line.previewed]).toEqual([[], []]);
  });
  return {
    line,
    core,
    channel,
    listen: () => channel.listen({ receive: () => "owner", wake: outbox.wake }, stop.signal),
    drained: () => line.until(() => outbox.backlog().length === 0),
    put: (text: string, more: Partial<Notice> = {}, labels: string[] = []) =>
      outbox.put(
        { chat, kind: "answer", text, ...more },
        labels.map((label, index) => ({ label, id: `b${index}` })),
      ),
  };
}
