import { url } from "./kinds.ts";

export const voice = {
  TRANSCRIBE_URL: url(undefined, {
    en: "An OpenAI-compatible transcription endpoint, for voice notes.",
    zh: "相容 OpenAI 的語音轉文字端點，用於語音訊息。",
  }),
};
