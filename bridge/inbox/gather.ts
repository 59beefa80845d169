import type { Cancel, Clock } from "../../core/clock.ts";
import type { Heard, IncomingMessage, Role } from "../channels/channel.ts";
import type { Fetched } from "./attachments.ts";

/** How long after one piece the next may still come. An album of known size is worth a longer wait. */
const PATIENCE_MS = { paste: 1500, album: 1000, countedAlbum: 15_000 };

export interface Arrival {
  id: number;
  chat: string;
  sender: string | undefined;
  role: Role;
  message: IncomingMessage;
  /** Set when an earlier run already gathered and fetched it. */
  ready?: Heard["content"];
  /** Whether, by now, there is a question that was not there to see when this came. */
  crossed?(): boolean;
}

export type Gathered = Arrival & { fetched: Fetched[] };
/** The pieces of one turn, in the order that they came. */
export type Bundle = [Gathered, ...Gathered[]];

interface Open {
  pieces: Bundle;
  fetching: number;
  /** Set while more pieces are expected. */
  stopWaiting?: Cancel;
  abandon?: AbortController;
  endPresence?: () => void;
}

export interface GatherPorts {
  fetch(arrival: Arrival, signal: AbortSignal): Promise<Fetched[]>;
  /** Shows that something is happening in the chat, until the returned function is called. */
  present(chat: string): () => void;
  release(bundle: Bundle): void;
}

const hasFiles = ({ attachments }: IncomingMessage) => attachments?.some(({ kind }) => kind !== "voice") ?? false;

function belongs(arrival: Arrival, { pieces }: Open, isLast: boolean): boolean {
  const { message, sender, ready } = pieces.at(-1) ?? pieces[0];
  if (sender !== arrival.sender || ready || arrival.ready) return false;
  const { album, attachments } = arrival.message;
  if (album && pieces.some((piece) => piece.message.album?.id === album.id)) return true;
  if (!isLast) return false;
  return message.cutOff && !attachments?.length ? true : hasFiles(message) && hasFiles(arrival.message);
}

function patienceFor(pieces: Bundle): number {
  const { album, cutOff } = (pieces.at(-1) ?? pieces[0]).message;
  if (!album) return cutOff ? PATIENCE_MS.paste : 0;
  if (album.size === undefined) return PATIENCE_MS.album;
  const here = pieces.filter(({ message }) => message.album?.id === album.id).length;
  return here < album.size ? PATIENCE_MS.countedAlbum : 0;
}

/**
 * Groups pieces as they arrive, fetches their files side by side, and releases each chat's bundles in order.
 * A whole message with nothing ahead of it is released before `add` returns.
 */
export function createGatherer(clock: Clock, ports: GatherPorts) {
  const chats = new Map<string, Open[]>();
  const fetches = new Set<Promise<void>>();

  function releaseReady(chat: string): void {
    for (let next = chats.get(chat)?.[0]; next && !next.stopWaiting && !next.fetching; next = chats.get(chat)?.[0]) {
      chats.get(chat)?.shift();
      if (chats.get(chat)?.length === 0) chats.delete(chat);
      ports.release(next.pieces);
      next.endPresence?.();
    }
  }

  function fetchFor(open: Open, piece: Gathered): void {
    open.abandon ??= new AbortController();
    open.endPresence ??= ports.present(piece.chat);
    open.fetching++;
    const fetch = ports.fetch(piece, open.abandon.signal).then((fetched) => {
      fetches.delete(fetch);
      piece.fetched = fetched;
      open.fetching--;
      releaseReady(piece.chat);
    });
    fetches.add(fetch);
  }

  /** Gives up what a chat has not yet released, and returns the ids of its pieces. */
  function abandon(chat: string): number[] {
    const waiting = chats.get(chat) ?? [];
    chats.delete(chat);
    for (const open of waiting) {
      open.stopWaiting?.();
      open.abandon?.abort();
      open.endPresence?.();
    }
    return waiting.flatMap(({ pieces }) => pieces.map(({ id }) => id));
  }

  return {
    abandon,

    add(arrival: Arrival): void {
      const piece: Gathered = { ...arrival, fetched: [] };
      const waiting = chats.get(piece.chat) ?? [];
      chats.set(piece.chat, waiting);
      const joined = waiting.find((each) => belongs(piece, each, each === waiting.at(-1)));
      const open: Open = joined ?? { pieces: [piece], fetching: 0 };
      if (joined) joined.pieces.push(piece);
      else waiting.push(open);

      open.stopWaiting?.();
      const patience = piece.ready ? 0 : patienceFor(open.pieces);
      const giveUp = () => {
        open.stopWaiting = undefined;
        releaseReady(piece.chat);
      };
      open.stopWaiting = patience > 0 ? clock.after(patience, giveUp) : undefined;
      if (piece.role === "owner" && !piece.ready && piece.message.attachments?.length) fetchFor(open, piece);
      releaseReady(piece.chat);
    },

    async close(): Promise<void> {
      for (const chat of [...chats.keys()]) abandon(chat);
      await Promise.all(fetches);
    },
  };
}
