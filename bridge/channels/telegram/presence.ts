// Typing and drafts are decoration: they are never retried, and an answer waits only for a draft already on its way.
import { randomInt } from "node:crypto";
import type { Cancel } from "../../../core/clock.ts";
import type { Core } from "../../../core/core.ts";
import type { Presence } from "../channel.ts";
import { isPrivate, type Target, targetOf } from "./address.ts";
import type { Client, Outcome } from "./client.ts";
import { formatted, MESSAGE_CHARS, partsOf } from "./render.ts";

/** Typing shows for five seconds, and a draft for thirty. */
const TYPING_EVERY_MS = 4500;
const DRAFT_LASTS_MS = 20_000;
/** An answer that is whole by then needs no draft. */
const FIRST_DRAFT_MS = 300;
/** Telegram allows about one message a second in a chat, which its topics share. */
const DRAFT_EVERY_MS = 1000;
const CALL_SECONDS = 3;

interface Pause {
  since: number;
  ms: number;
}

interface Showing {
  chat: string;
  target: Target;
  draftId: number;
  markdown: string;
  shownAt: number;
  draftsRefused: boolean;
  cancelTyping?: Cancel;
  cancelDraft?: Cancel;
}

export class Presences {
  readonly #showing = new Set<Showing>();
  readonly #draftsUnderWay = new Map<string, Promise<unknown>>();
  /** By chat id: the gap after its last draft, and a wait that Telegram asked for. */
  readonly #draftGaps = new Map<number, Pause>();
  readonly #quiet = new Map<number, Pause>();

  constructor(
    private readonly core: Core,
    private readonly client: Client,
  ) {}

  open(chat: string): Presence {
    const target = targetOf(chat);
    const draftId = randomInt(1, 2 ** 31);
    const showing: Showing = { chat, target, draftId, markdown: "", shownAt: 0, draftsRefused: !isPrivate(target) };
    this.#showing.add(showing);
    this.#type(showing);
    return {
      draft: (markdown) => {
        showing.markdown = markdown;
        this.#planDraft(showing, showing.shownAt === 0 ? FIRST_DRAFT_MS : 0);
      },
      end: () => this.#end(showing),
    };
  }

  /** Call before sending a message: a draft that arrived after it would hang below it as a ghost. */
  async makeWay(chat: string): Promise<void> {
    for (const showing of this.#showing) if (showing.chat === chat) showing.markdown = "";
    await this.#draftsUnderWay.get(chat);
  }

  keepQuiet(chatId: number, ms: number): void {
    this.#quiet.set(chatId, { since: this.core.clock.now(), ms });
  }

  endAll(): void {
    for (const showing of this.#showing) this.#end(showing);
  }

  #end(showing: Showing): void {
    this.#showing.delete(showing);
    showing.cancelTyping?.();
    showing.cancelDraft?.();
  }

  #type(showing: Showing): void {
    const { clock } = this.core;
    const { target } = showing;
    showing.cancelTyping = clock.after(TYPING_EVERY_MS, () => this.#type(showing));
    if (this.#msLeft(this.#quiet.get(target.chat_id)) > 0) return;
    if (showing.markdown && !showing.draftsRefused) {
      if (clock.now() - showing.shownAt >= DRAFT_LASTS_MS) this.#planDraft(showing, 0);
      return;
    }
    void this.client
      .call("sendChatAction", { ...target, action: "typing" }, { seconds: CALL_SECONDS })
      .then((outcome) => this.#heed(target, outcome));
  }

  #planDraft(showing: Showing, soonestMs: number): void {
    if (!this.#showing.has(showing) || showing.cancelDraft || showing.draftsRefused || !showing.markdown) return;
    showing.cancelDraft = this.core.clock.after(Math.max(soonestMs, this.#msUntilDraft(showing.target)), () => {
      showing.cancelDraft = undefined;
      if (this.#draftsUnderWay.has(showing.chat) || this.#msUntilDraft(showing.target) > 0) {
        this.#planDraft(showing, FIRST_DRAFT_MS);
      } else this.#sendDraft(showing);
    });
  }

  #msUntilDraft({ chat_id }: Target): number {
    return Math.max(this.#msLeft(this.#draftGaps.get(chat_id)), this.#msLeft(this.#quiet.get(chat_id)));
  }

  /** A pause that begins in the future is from before the clock was set back. */
  #msLeft(pause: Pause | undefined): number {
    const now = this.core.clock.now();
    return pause && pause.since <= now ? pause.since + pause.ms - now : 0;
  }

  #sendDraft(showing: Showing): void {
    const { chat, target, draftId } = showing;
    // The last word may be the first half of a secret, which masking would not know.
    const masked = this.core.secrets.mask(showing.markdown).slice(-4 * MESSAGE_CHARS);
    let end = masked.length;
    while (end > 0 && /[!-~]/.test(masked.charAt(end - 1))) end--;
    const part = partsOf(masked.slice(0, end)).at(-1);
    if (!part) return;

    showing.shownAt = this.core.clock.now();
    this.#draftGaps.set(target.chat_id, { since: showing.shownAt, ms: DRAFT_EVERY_MS });
    const underWay = this.client
      .call("sendMessageDraft", { ...target, draft_id: draftId, ...formatted(part) }, { seconds: CALL_SECONDS })
      .then((outcome) => {
        this.#draftsUnderWay.delete(chat);
        this.#heed(target, outcome);
        if (outcome.kind !== "ok" && outcome.kind !== "rate-limited") showing.draftsRefused = true;
      });
    this.#draftsUnderWay.set(chat, underWay);
  }

  #heed(target: Target, outcome: Outcome<unknown>): void {
    if (outcome.kind === "rate-limited") this.keepQuiet(target.chat_id, outcome.afterMs);
  }
}
