import { randomBytes } from "node:crypto";

/** `legwork chat` is one conversation, which goes on from one sitting to the next. */
export const TERMINAL_CHAT = "terminal:chat";

const ONE_OFF = "terminal:ask-";

/** Each `legwork ask` is a chat of its own, with no history and no one left to read it afterwards. */
export const newOneOffChat = () => `${ONE_OFF}${randomBytes(6).toString("hex")}`;
export const isOneOff = (chat: string) => chat.startsWith(ONE_OFF);
