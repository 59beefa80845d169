import { useState } from "preact/hooks";
import type { Checked, FoundServer, SetupView } from "../../shapes.ts";
import { follow, send } from "../api.ts";
import { Button, Empty, Field, Form, Refused, Verdict } from "../controls.tsx";
import { type Task, useTask } from "../hooks.ts";
import { useSpeech } from "../language.ts";

type Changing = { onChange(): void };

export const Outcome = ({ task }: { task: Task<Checked> }) => (
  <>
    <Refused refusal={task.refusal} />
    <Verdict checked={task.result} />
  </>
);

export function ChooseModel({
  builtIn,
  isFirst,
  onChange,
}: Changing & Pick<SetupView, "builtIn"> & { isFirst: boolean }) {
  const { t } = useSpeech();
  const [startsOpen] = useState(isFirst);
  return (
    <>
      <details class="choice" open={startsOpen}>
        <summary>{t("A model server that you run", "你自己執行的模型伺服器")}</summary>
        <OwnServer onChange={onChange} />
      </details>
      <details class="choice">
        <summary>Grok</summary>
        <Grok onChange={onChange} />
      </details>
      <details class="choice">
        <summary>{t("The built-in model: no server, no key", "內建模型：不需要伺服器或金鑰")}</summary>
        <BuiltIn {...builtIn} onChange={onChange} />
      </details>
    </>
  );
}

function OwnServer({ onChange }: Changing) {
  const { t } = useSpeech();
  const looking = useTask<FoundServer[]>();
  const using = useTask<Checked>(onChange);
  const use = (server: object) => using.run(() => send("POST", "/setup/server", server));
  const states = {
    ready: "",
    loading: t(": still loading", "：還在載入"),
    "needs-key": t(": needs its key, so enter it below", "：需要金鑰，請在下方輸入"),
  };
  return (
    <div class="stack">
      <div class="actions">
        <Button
          look="primary"
          busy={looking.busy}
          onClick={() => looking.run(() => send("POST", "/setup/find-servers"))}
        >
          {t("Look on this computer", "在這台電腦上尋找")}
        </Button>
      </div>
      <Refused refusal={looking.refusal} />
      {looking.result?.length === 0 && (
        <Empty>
          {t("None was found. Start yours, or give its address.", "沒有找到。請先啟動伺服器，或輸入它的位址。")}
        </Empty>
      )}
      {looking.result?.map(({ url, name, models, state }) => (
        <Form key={url} onSubmit={({ model }) => use({ url, model })}>
          <Field label={`${name ?? ""} ${url}${states[state]}`}>
            <select name="model" disabled={models.length === 0}>
              {models.map((model) => (
                <option value={model}>{model}</option>
              ))}
            </select>
          </Field>
          <Button busy={using.busy} disabled={state === "needs-key"}>
            {t("Use this one", "使用這個")}
          </Button>
        </Form>
      ))}
      <Form onSubmit={use}>
        <Field label={t("Or its address", "或輸入位址")}>
          <input name="url" required placeholder="http://127.0.0.1:8080" spellcheck={false} />
        </Field>
        <Field label={t("Its key, if it has one", "金鑰（如果有）")}>
          <input name="key" type="password" autocomplete="new-password" />
        </Field>
        <Button busy={using.busy}>{t("Use this address", "使用這個位址")}</Button>
      </Form>
      <Outcome task={using} />
    </div>
  );
}

function Grok({ onChange }: Changing) {
  const { t } = useSpeech();
  const using = useTask<Checked>(onChange);
  const use = (values: object) => using.run(() => send("POST", "/setup/grok", values));
  return (
    <div class="stack">
      <Form onSubmit={use}>
        <Field label={t("xAI API key", "xAI API 金鑰")}>
          <input name="key" type="password" autocomplete="new-password" required />
        </Field>
        <Button busy={using.busy}>{t("Use this key", "使用這個金鑰")}</Button>
        <Button busy={using.busy} onClick={() => use({})}>
          {t("Use my Grok login", "使用我的 Grok 登入")}
        </Button>
      </Form>
      <Outcome task={using} />
    </div>
  );
}

function BuiltIn({ name, bytes, installed, onChange }: Changing & SetupView["builtIn"]) {
  const { t, count } = useSpeech();
  const [percent, setPercent] = useState<number | null>(null);
  const using = useTask<Checked>(onChange);
  const stage =
    percent === null
      ? t("Installing its engine…", "正在安裝引擎…")
      : t(`Downloading: ${percent}%`, `下載中：${percent}%`);
  return (
    <div class="stack">
      <p class="soft">
        <code>{name}</code> {bytes ? `${count(bytes / 1e9)} GB. ` : ""}
        {t(
          "It comes from Hugging Face and runs on this computer. Stay on this view meanwhile; a download that stops goes on from where it was.",
          "從 Hugging Face 下載，在這台電腦上執行。下載時請留在這個頁面；中斷後可以接續。",
        )}
      </p>
      <div class="actions">
        <Button
          busy={using.busy}
          onClick={() => using.run((signal) => follow("/setup/built-in", {}, setPercent, signal))}
        >
          {installed ? t("Use it", "使用") : t("Download and use it", "下載並使用")}
        </Button>
        {using.busy && <Button onClick={using.cancel}>{t("Cancel", "取消")}</Button>}
        {using.busy && <span class="soft">{stage}</span>}
      </div>
      {using.busy && <progress aria-label={stage} value={percent ?? 0} max={100} />}
      <Outcome task={using} />
    </div>
  );
}
