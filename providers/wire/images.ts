import { constants, open } from "node:fs/promises";
import type { Message } from "../model.ts";

const LARGEST_BYTES = 20 * 1024 * 1024;
const SIGNATURES = { png: /^.PNG/s, jpeg: /^\xff\xd8\xff/, gif: /^GIF8/, webp: /^RIFF.{4}WEBP/s };

export const imagesOf = (message: Message): readonly string[] => ("images" in message && message.images) || [];

/** The file is read again for each request, and may have been swapped since: only a real image is ever sent. */
async function dataUrlOf(path: string): Promise<string | undefined> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile() || stats.size > LARGEST_BYTES) return undefined;
    const bytes = await file.readFile();
    const [type] = Object.entries(SIGNATURES).find(([, start]) => start.test(bytes.toString("latin1", 0, 12))) ?? [];
    return type && `data:image/${type};base64,${bytes.toString("base64")}`;
  } finally {
    await file.close();
  }
}

/** Turns each image path into a data URL, or into a note that keeps the model from pretending to have seen it. */
export function inlineImages(messages: readonly Message[], sees: boolean): Promise<Message[]> {
  return Promise.all(
    messages.map(async (message) => {
      const paths = imagesOf(message);
      if (paths.length === 0) return message;
      const urls = await Promise.all(paths.map((path) => (sees ? dataUrlOf(path).catch(() => undefined) : undefined)));
      const notes = paths.filter((_, index) => !urls[index]).map((path) => `\n[You cannot see the image ${path}]`);
      return { ...message, content: message.content + notes.join(""), images: urls.filter((url) => url !== undefined) };
    }),
  );
}
