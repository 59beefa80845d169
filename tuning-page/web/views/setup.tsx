import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { Checked, OptionalStep, SettingsView, SetupView as Setup, State } from "../../shapes.ts";
import { send } from "../api.ts";
import { Badge, Button, Card, Field, Form, Once, Refused, Say, Verdict } from "../controls.tsx";
import { type Loaded, type Task, useData, useTask } from "../hooks.ts";
import { useSpeech } from "../language.ts";
import { PairPhone } from "./pairing.tsx";
import { ChooseModel, Outcome } from "./setup-model.tsx";
import { SettingRows, useEdits } from "./tune.tsx";

const take = (task: Task<Checked>, step: string, body?: unknown) =>
  task.run(() => send("POST", `/setup/${step}`, body));

export function SetupView({ state, reload }: { state: State; reload(): void }) {
  const { t } = useSpeech();
  const setup = useData<Setup>("/setup");
  const settings = useData<SettingsView>("/settings");
  const onChange = () => {
    for (const again of [reload, setup.reload, settings.reload]) again();
  };
  const sandbox = useTask<Checked>();
  const [zoning, telegram] = [useTask<Checked>(onChange), useTask<Checked>(onChange)];
  useEffect(() => void take(sandbox, "sandbox"), []);
  const [bot, line] = (["telegram", "line"] as const).map((name) =>
    state.channels.find(({ channel }) => channel === name),
  );
  const { next } = state;

  return (
    <Once loaded={setup}>
      {({ zone, zoneConfirmed, builtIn, optional }) => (
        <>
          <Step title={t("1. Choose a model", "1. 選擇模型")} done={next.kind === "serving"}>
            {next.kind === "serving" && (
              <p>
                {t("In use: ", "使用中：")}
                <b>{next.model}</b>
              </p>
            )}
            <ChooseModel builtIn={builtIn} isFirst={next.kind === "failed"} onChange={onChange} />
          </Step>
          <Prove key={next.kind === "serving" ? next.model : ""} />
          <Step title={t("3. The sandbox", "3. 沙箱")} done={sandbox.result?.ok}>
            <Outcome task={sandbox} />
            <div class="actions">
              <Button busy={sandbox.busy} onClick={() => take(sandbox, "sandbox")}>
                {t("Check again", "重新檢查")}
              </Button>
            </div>
          </Step>
          <Step title={t("4. Your time zone", "4. 你的時區")} done={zoneConfirmed}>
            <Form onSubmit={(values) => take(zoning, "zone", values)}>
              <Field label={t("Time zone, for timers", "時區，用於定時")}>
                <input
                  name="zone"
                  required
                  list="zones"
                  defaultValue={zoneConfirmed ? zone : Intl.DateTimeFormat().resolvedOptions().timeZone}
                />
              </Field>
              <datalist id="zones">
                {Intl.supportedValuesOf("timeZone").map((name) => (
                  <option value={name} />
                ))}
              </datalist>
              <Button>{t("Confirm", "確認")}</Button>
            </Form>
            <Outcome task={zoning} />
          </Step>
          <Step title="5. Telegram" done={bot?.health?.ok && !bot.unpaired}>
            <p class="soft">
              {t(
                "Send /newbot to @BotFather and paste the token. You can skip this: legwork chat works in a terminal.",
                "向 @BotFather 傳送 /newbot，再把權杖貼上來。也可以略過，直接在終端機用 legwork chat 對話。",
              )}
            </p>
            <Form onSubmit={(values) => take(telegram, "telegram", values)}>
              <Field label={t("Bot token", "機器人權杖")}>
                <input name="token" type="password" autocomplete="new-password" required />
              </Field>
              <Button busy={telegram.busy}>{t("Connect", "連線")}</Button>
            </Form>
            <Refused refusal={telegram.refusal} />
            <Verdict checked={telegram.result?.ok === false ? telegram.result : bot?.health} />
            {bot?.unpaired && bot.health?.ok && <PairPhone channel="telegram" />}
          </Step>
          <Card title={t("Optional", "選用功能")}>
            <Extra step="line" title="LINE" names={optional.line.settings} {...{ settings, onChange }}>
              {line?.health && <Say line={line.health.line} />}
              {line?.unpaired && <PairPhone channel="line" />}
            </Extra>
            <Extra
              step="voice"
              title={t("Voice notes", "語音訊息")}
              names={optional.voice.settings}
              {...{ settings, onChange }}
            />
            <Extra
              step="search"
              title={t("Web search", "網路搜尋")}
              names={optional.search.settings}
              {...{ settings, onChange }}
            />
            <Extra
              step="mail"
              title={t("Sending mail", "寄送郵件")}
              names={optional.mail.settings}
              {...{ settings, onChange }}
            />
          </Card>
        </>
      )}
    </Once>
  );
}

function Step({ title, done, children }: { title: string; done?: boolean; children: ComponentChildren }) {
  const { t } = useSpeech();
  return (
    <Card title={title} aside={done && <Badge tone="good">{t("Done", "完成")}</Badge>}>
      {children}
    </Card>
  );
}

function Prove() {
  const { t } = useSpeech();
  const proof = useTask<Checked>();
  return (
    <Step title={t("2. Prove it", "2. 驗證模型")} done={proof.result?.ok}>
      <p class="soft">{t("One real call, to see that it can use a tool.", "實際呼叫一次，確認它會使用工具。")}</p>
      <div class="actions">
        <Button busy={proof.busy} onClick={() => take(proof, "prove")}>
          {t("Try a tool call", "試一次工具呼叫")}
        </Button>
      </div>
      <Outcome task={proof} />
    </Step>
  );
}

interface ExtraProps {
  step: OptionalStep;
  title: string;
  names: readonly string[];
  settings: Loaded<SettingsView>;
  onChange(): void;
  children?: ComponentChildren;
}

function Extra({ step, title, names, settings, onChange, children }: ExtraProps) {
  const { t } = useSpeech();
  const edits = useEdits();
  const saving = useTask<Checked>(onChange);
  async function save() {
    const checked = await send<Checked>("POST", `/setup/optional/${step}`, { edits: edits.changes });
    if (checked.ok) edits.clear();
    return checked;
  }
  return (
    <details class="choice">
      <summary>{title}</summary>
      <div class="stack">
        <SettingRows
          settings={settings.data?.settings.filter(({ name }) => names.includes(name)) ?? []}
          edits={edits}
        />
        <div class="actions">
          <Button busy={saving.busy} onClick={() => saving.run(save)}>
            {t("Check and save", "檢查並儲存")}
          </Button>
        </div>
        <Outcome task={saving} />
        {children}
      </div>
    </details>
  );
}
