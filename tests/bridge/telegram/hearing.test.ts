import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readUpdate } from "../../../bridge/channels/telegram/update.ts";
import type { SayOptions } from "../../fakes/telegram.ts";
import { telegramRig } from "./rig.ts";

const bot = { id: 4242, username: "legwork_bot" };
const read = (message: SayOptions) => {
  const base = { message_id: 9, from: { id: 1001 }, chat: { id: 1001, type: "private" } };
  const reading = readUpdate({ update_id: 1, message: { ...base, ...message } }, bot);
  return "incoming" in reading ? reading.incoming : reading.kind;
};
const group = { chat: { id: -5, type: "supergroup" } } as object;
const fromBot = { message_id: 3, from: { id: bot.id }, text: "Earlier" };
const forward_origin = { type: "user", sender_user: { id: 7, first_name: "Ann" } };

test.each([
  ["@Legwork_Bot, hello", "hello", true],
  ["請問@legwork_bot 幾點", "請問幾點", true],
  ["/jobs@legwork_bot now", "/jobs now", true],
  ["/jobs@other_bot", "/jobs@other_bot", false],
  ["@legwork_bot2 hi", "@legwork_bot2 hi", false],
  ["me@legwork_bot.test", "me@legwork_bot.test", false],
])("in a group, %j is heard as %j", (typed, text, addressed) => {
  expect(read({ ...group, text: typed })).toMatchObject({ group: { id: "-5", addressed }, content: { text } });
});

test.each<[string, SayOptions, object]>([
  [
    "a reply quotes, and addresses the bot",
    { ...group, text: "why?", reply_to_message: fromBot },
    { group: { addressed: true }, content: { text: "why?", quoted: "Earlier", replyTo: "3" } },
  ],
  ["a chosen quote", { text: "?", reply_to_message: fromBot, quote: { text: "Ear" } }, { content: { quoted: "Ear" } }],
  [
    "a forward is never the sender's words",
    { ...group, text: "/stop @legwork_bot", forward_origin },
    { group: { addressed: false }, content: { text: "", forwarded: "From Ann:\n/stop @legwork_bot" } },
  ],
  ["a forwarded voice note", { voice: { file_id: "v" }, forward_origin }, { content: { forwarded: "From Ann:" } }],
  ["an anonymous admin has no sender", { ...group, text: "hi", sender_chat: { id: -5 } }, { sender: undefined }],
  [
    "a topic is its own chat, and its first message no quote",
    {
      ...group,
      text: "hi",
      is_topic_message: true,
      message_thread_id: 3,
      reply_to_message: { ...fromBot, forum_topic_created: {} },
    },
    { chat: "telegram:-5/3", group: { addressed: false }, content: { quoted: undefined } },
  ],
  ["a chain of replies is no topic", { ...group, text: "hi", message_thread_id: 3 }, { chat: "telegram:-5" }],
  [
    "a photo in an album, at its largest",
    { caption: "these", media_group_id: "g", photo: [{ file_id: "s" }, { file_id: "l", file_size: 9 }] },
    { content: { text: "these", album: { id: "g" }, attachments: [{ kind: "photo", ref: "l", bytes: 9 }] } },
  ],
  [
    "a reply to a document brings it along",
    { text: "sum it", reply_to_message: { message_id: 2, document: { file_id: "d", file_name: "a.csv" } } },
    { content: { attachments: [{ kind: "document", name: "a.csv" }] } },
  ],
  [
    "a place",
    { location: { latitude: 25.03, longitude: 121.56 }, venue: { title: "101", address: "Taipei" } },
    { content: { text: "📍 101, Taipei (25.03, 121.56)" } },
  ],
  [
    "a link behind words",
    { text: "read this", entities: [{ type: "text_link", offset: 5, length: 4, url: "https://example.com/" }] },
    { content: { text: "read this\nhttps://example.com/" } },
  ],
  ["a paste at the limit", { text: "x".repeat(4096) }, { content: { cutOff: true } }],
  ["a sticker", { sticker: {} }, { content: { kind: "unsupported", what: "sticker" } }],
  ["a malformed message can still be answered", { text: 5 }, { sender: "1001", content: { kind: "unsupported" } }],
])("%s", (_, message, expected) => expect(read(message)).toMatchObject(expected));

test("service messages are not heard", () => expect(read({ pinned_message: {} })).toBe("nothing"));

test("no update, however malformed, throws", () => {
  const fields = ["text", "chat", "from", "photo", "entities", "reply_to_message", "forward_origin", "location"];
  const junk = fc.dictionary(fc.constantFrom(...fields), fc.jsonValue());
  fc.assert(
    fc.property(junk, (message) => void read(message)),
    { seed: 1 },
  );
});

test("every tap is answered; only the owner's takes the buttons away, and never a card's", async () => {
  const { telegram, put, listen, heard } = await telegramRig();
  listen();
  put("card", { card: "c" }, ["Stop"]);
  put("May I?", {}, ["Yes", "No"]);
  const [card, question] = [await telegram.next(), await telegram.next()];
  telegram.tap("Stop");
  telegram.tap("No", { from: 999 });
  telegram.tap("Yes");
  await telegram.until(() => question.buttons.length === 0 && telegram.callsTo("answerCallbackQuery").length === 3);
  expect(heard.map(({ sender, content }) => [sender, content])).toEqual([
    ["1001", { kind: "tap", button: "b0" }],
    ["999", { kind: "tap", button: "b1" }],
    ["1001", { kind: "tap", button: "b0" }],
  ]);
  expect(telegram.callsTo("editMessageReplyMarkup")).toHaveLength(1);
  expect(card.buttons).toHaveLength(1);
  expect(telegram.refusals).toEqual([]);
});

test("a download gives the bytes, and a refusal names the cause", async () => {
  const { telegram, channel } = await telegramRig();
  const download = (ref: string) => channel.download({ kind: "document", ref }, new AbortController().signal);
  telegram.files.set("d", Buffer.from("hello"));
  expect((await buffer(await download("d"))).toString()).toBe("hello");
  await expect(download("other")).rejects.toThrow("invalid file_id");
});
