import { useState } from "preact/hooks";
import type { Pairing, PhoneName } from "../../shapes.ts";
import { send } from "../api.ts";
import { Button, Refused } from "../controls.tsx";
import { useLooking, useTask } from "../hooks.ts";
import { useSpeech } from "../language.ts";

/** Asking keeps the code alive, and picks up a new one if too many wrong guesses ended it. */
const RENEW_MS = 5000;

export function PairPhone({ channel }: { channel: PhoneName }) {
  const { t } = useSpeech();
  const [offer, setOffer] = useState<Pairing | null>(null);
  const { run, refusal } = useTask();
  const ask = (fresh: boolean) =>
    run(async () => setOffer(await send<Pairing | null>("POST", `/setup/pairing/${channel}`, { fresh })));
  useLooking(() => ask(false), channel, RENEW_MS);
  if (!offer) return <Refused refusal={refusal} />;
  const { code, link, qr } = offer;
  return (
    <div class="pairing">
      {qr && (
        <svg viewBox={`0 0 ${qr.length} ${qr.length}`} role="img" aria-label={t("Pairing QR code", "配對 QR 碼")}>
          <path d={qr.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : ""))).join("")} />
        </svg>
      )}
      <div>
        <p>
          {t(
            "Scan this with your phone, or send the code to your bot. Whoever sends it becomes the owner.",
            "用手機掃描，或把配對碼傳給你的機器人。傳送配對碼的人會成為擁有者。",
          )}
        </p>
        <p class="headline">{code}</p>
        <div class="actions">
          <Button onClick={() => ask(true)}>{t("New code", "換一組")}</Button>
          {link && (
            <a href={link} target="_blank" rel="noreferrer">
              {t("Open the chat", "開啟對話")}
            </a>
          )}
        </div>
      </div>
    </div>
  );
}
