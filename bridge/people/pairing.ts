import { randomInt, timingSafeEqual } from "node:crypto";
import type { Core } from "../../core/core.ts";
import type { PhoneChannel } from "./roles.ts";

/** No 0, 1, I, L or O, which are misread from a screen. */
const ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ";
const CODE_LENGTH = 8;
export const CODE_MINUTES = 15;
const GUESSES_EACH = 5;
const GUESSES_IN_ALL = 100;

export interface PairingOffer {
  code: string;
  /** Opens the bot's chat with the code filled in, once the bot's name is known. */
  link?: string;
  expiresAt: number;
}

/** `spent` means that the code no longer works, and that whoever is pairing needs a new one. */
export type Guess = "right" | "wrong" | "spent";

const LINKS: Record<PhoneChannel, (bot: string, code: string) => string> = {
  telegram: (bot, code) => `https://t.me/${encodeURIComponent(bot)}?start=${code}`,
  line: (bot, code) => `https://line.me/R/oaMessage/${encodeURIComponent(bot)}/?${code}`,
};

/** The code in a message that is nothing else, typed in any case or width, or sent by Telegram's start link. */
export function codeIn(text: string): string | undefined {
  if (text.length > 100) return undefined;
  const typed = text
    .normalize("NFKC")
    .replace(/^\s*\/(?:start|pair)\S*/i, "")
    .replace(/[\s-]/g, "")
    .toUpperCase();
  return typed.length === CODE_LENGTH && [...typed].every((sign) => ALPHABET.includes(sign)) ? typed : undefined;
}

/** One code for each channel. It is stored, so a code that set-up shows works in the service too. */
export function createPairing({ db, clock }: Core) {
  db.migrate("pairing", [
    `CREATE TABLE pairing_codes (channel TEXT PRIMARY KEY, code TEXT NOT NULL, bot TEXT, expires_at INTEGER NOT NULL) STRICT;
     CREATE TABLE pairing_misses (
       channel TEXT NOT NULL REFERENCES pairing_codes ON DELETE CASCADE, sender TEXT NOT NULL) STRICT`,
  ]);

  const stored = (channel: PhoneChannel) =>
    db.get<{ code: string; bot: string | null; expiresAt: number }>(
      "SELECT code, bot, expires_at AS expiresAt FROM pairing_codes WHERE channel = ?",
      channel,
    );
  const withdraw = (channel: PhoneChannel) => void db.run("DELETE FROM pairing_codes WHERE channel = ?", channel);

  /** The code on offer, or a new one if it has expired or a `fresh` one is wanted. */
  function offer(channel: PhoneChannel, wanted: { bot?: string; fresh?: boolean } = {}): PairingOffer {
    const before = stored(channel);
    const bot = wanted.bot ?? before?.bot ?? null;
    const kept = before && !wanted.fresh && before.expiresAt > clock.now() ? before : undefined;
    const code = kept?.code ?? Array.from({ length: CODE_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join("");
    const expiresAt = clock.now() + CODE_MINUTES * 60_000;
    db.transaction(() => {
      if (!kept) withdraw(channel);
      db.run(
        `INSERT INTO pairing_codes VALUES (:channel, :code, :bot, :expiresAt)
         ON CONFLICT DO UPDATE SET bot = :bot, expires_at = :expiresAt`,
        { channel, code, bot, expiresAt },
      );
    });
    return { code, expiresAt, link: bot ? LINKS[channel](bot, code) : undefined };
  }

  function guess(channel: PhoneChannel, sender: string, code: string): Guess {
    const offered = stored(channel);
    const misses = db.all<{ sender: string }>("SELECT sender FROM pairing_misses WHERE channel = ?", channel);
    if (!offered || misses.filter((miss) => miss.sender === sender).length >= GUESSES_EACH) return "wrong";
    if (timingSafeEqual(Buffer.from(code), Buffer.from(offered.code))) {
      return offered.expiresAt > clock.now() ? "right" : "spent";
    }
    db.run("INSERT INTO pairing_misses VALUES (?, ?)", channel, sender);
    return misses.length + 1 >= GUESSES_IN_ALL ? "spent" : "wrong";
  }

  return { offer, guess, withdraw };
}
