import { randomUUID } from "node:crypto";
import { terminalLines } from "../../../core/wording/terminal.ts";
import type { Channel, Outgoing, Receive } from "../channel.ts";
import { isOneOff } from "./chats.ts";

export type Shown = Pick<Outgoing, "text" | "kind" | "file" | "ends" | "card"> & { options: string[] };

/** What a terminal is told. */
export type TerminalEvent = { shown: Shown; createdAt: number } | { draft: string };

/** One terminal's hold on a chat, in this process or over the socket. */
export interface Seat {
  say(text: string): void;
  stop(): void;
  leave(): void;
}

export interface Terminal extends Channel {
  sit(chat: string, show: (event: TerminalEvent) => void): Seat;
}

const WORTH_FORWARDING = new Set<Outgoing["kind"]>(["answer", "result", "question", "reminder"]);

/** The channel behind `legwork chat` and `legwork ask`. Whoever can reach it is the owner. */
export function createTerminal(): Terminal {
  const seats = new Set<{ chat: string; show(event: TerminalEvent): void }>();
  let port: { receive: Receive; wake(chat: string): void } | undefined;
  const seatsAt = (chat: string) => [...seats].filter((seat) => seat.chat === chat);

  return {
    listen(given) {
      port = given;
    },

    sit(chat, show) {
      const seat = { chat, show };
      const from = () => ({ chat, key: randomUUID(), sender: "owner" });
      seats.add(seat);
      port?.wake(chat);
      return {
        say: (text) => void port?.receive({ ...from(), content: { kind: "message", text } }),
        stop: () => void port?.receive({ ...from(), content: { kind: "stop" } }),
        leave: () => void seats.delete(seat),
      };
    },

    async deliver(waiting, ledger) {
      let parked = false;
      for (const { id, chat, text, kind, file, ends, card, createdAt, buttons } of waiting) {
        const watching = seatsAt(chat);
        const options = card ? [] : buttons.map(({ label }) => label);
        const shown = { text, kind, file, ends, card, options };
        for (const seat of watching) seat.show({ shown, createdAt });
        if (watching.length > 0 || !WORTH_FORWARDING.has(kind)) ledger.finish(id);
        // With no one at the terminal it goes to the phone, or else waits for the next `legwork chat`.
        else if (!ledger.reroute(id, "telegram") && !ledger.reroute(id, "line")) {
          if (!(isOneOff(chat) && ledger.reroute(id, "terminal"))) parked = true;
        }
      }
      return { kind: parked ? "parked" : "progressed" };
    },

    present: (chat) => ({
      draft(draft) {
        for (const seat of seatsAt(chat)) seat.show({ draft });
      },
      end() {},
    }),

    download: () => Promise.reject(new Error("the terminal has no attachments")),
    health: () => ({ ok: true, line: terminalLines.ready }),
  };
}
