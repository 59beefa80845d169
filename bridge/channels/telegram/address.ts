import { addressOf } from "../channel.ts";

/** Where a message goes, in the Bot API's own field names. */
export interface Target {
  chat_id: number;
  message_thread_id?: number;
}

/** Each topic is a chat of its own: `telegram:<chat id>/<topic>`. */
export const chatAt = (id: number, topic?: number) => `telegram:${id}${topic === undefined ? "" : `/${topic}`}`;

export function targetOf(chat: string): Target {
  const [id, topic] = addressOf(chat).split("/");
  return { chat_id: Number(id), message_thread_id: topic ? Number(topic) : undefined };
}

/** Users have positive ids, and groups negative ones. */
export const isPrivate = (target: Target) => target.chat_id > 0;
