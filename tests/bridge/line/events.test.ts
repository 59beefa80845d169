import fc from "fast-check";
import { expect, test } from "vitest";
import { readEvent } from "../../../bridge/channels/line/events.ts";
import { unpreviewed } from "../../../bridge/channels/line/previews.ts";

const read = (message: object) =>
  readEvent({ type: "message", source: { userId: "U1" }, message: { id: "1", ...message } }, () => undefined);

test("a message that is malformed in any field is still heard, so that it can be answered", () => {
  const type = fc.constantFrom("text", "image", "audio", "file", "location", "sticker", "new-kind");
  const fields = ["text", "mention", "quotedMessageId", "imageSet", "contentProvider", "fileName", "latitude"];
  fc.assert(
    fc.property(type, fc.dictionary(fc.constantFrom(...fields), fc.jsonValue({ maxDepth: 2 })), (type, junk) => {
      expect(read({ ...junk, type })?.incoming).toMatchObject({ chat: "line:U1", sender: "U1" });
    }),
    { seed: 1 },
  );
});

test("taking out the bot's mentions takes nothing else", () => {
  const pieces = fc.array(fc.constantFrom("@Bot", "@Other", "😀", "早安", " ", "a"), { maxLength: 10 });
  fc.assert(
    fc.property(pieces, (typed) => {
      const mentionees = typed.flatMap((piece, at) =>
        piece.startsWith("@")
          ? { index: typed.slice(0, at).join("").length, length: piece.length, isSelf: piece === "@Bot" }
          : [],
      );
      const { content } = read({ type: "text", text: typed.join(""), mention: { mentionees } }).incoming;
      expect(content).toMatchObject({ text: typed.join("").replaceAll("@Bot", "").trim() });
    }),
    { seed: 1 },
  );
});

test("what stands for a Flex message in notifications and quotes holds no live address", () => {
  expect(unpreviewed("See https://example.com/a")).toMatchObject({ altText: "See https[:]//example[.]com/a" });
});
