import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { GrantRow, MemoryView, SkillsView, StrangerRow, TimerRow } from "../../shapes.ts";
import { send } from "../api.ts";
import { Badge, Button, Card, Empty, Field, Form, Notice, Once, Refused, Say, SureButton } from "../controls.tsx";
import { useData, useTask } from "../hooks.ts";
import { useSpeech } from "../language.ts";

const REFRESH_MS = 4000;
const PAGE = 50;
const SHELVES = [
  { name: "grants", en: "Grants", zh: "授權", View: Grants },
  { name: "skills", en: "Skills", zh: "技能", View: Skills },
  { name: "memory", en: "Memory", zh: "記憶", View: Memory },
  { name: "timers", en: "Timers", zh: "定時", View: Timers },
  { name: "strangers", en: "Strangers", zh: "陌生人", View: Strangers },
] as const;

export function ManageView({ shelf }: { shelf?: string }) {
  const { t } = useSpeech();
  const chosen = SHELVES.find(({ name }) => name === shelf) ?? SHELVES[0];
  return (
    <>
      <nav class="tabs" aria-label={t("What to manage", "管理項目")}>
        {SHELVES.map(({ name, en, zh }) => (
          <a href={`#/manage/${name}`} aria-current={name === chosen.name}>
            {t(en, zh)}
          </a>
        ))}
      </nav>
      <Card title={t(chosen.en, chosen.zh)}>
        <chosen.View />
      </Card>
    </>
  );
}

/** A list that the owner changes: it is read again after each change. */
function useShelf<Data>(path: string) {
  const loaded = useData<Data>(path, REFRESH_MS);
  const { run, refusal } = useTask(loaded.reload);
  return { loaded, refusal, run, change: (...call: Parameters<typeof send>) => run(() => send(...call)) };
}

function Rows<Row>({ of, empty, children }: { of: Row[]; empty: string; children(row: Row): ComponentChildren }) {
  return of.length === 0 ? <Empty>{empty}</Empty> : <ul class="rows">{of.map(children)}</ul>;
}

function More({ shown, limit, onMore }: { shown: number; limit: number; onMore(limit: number): void }) {
  const { t } = useSpeech();
  if (shown < limit || limit >= 5000) return null;
  return <Button onClick={() => onMore(Math.min(limit * 4, 5000))}>{t("Show more", "顯示更多")}</Button>;
}

function Grants() {
  const { t, moment } = useSpeech();
  const { loaded, refusal, change } = useShelf<GrantRow[]>("/grants");
  return (
    <>
      <p class="soft">
        {t(
          "What you have allowed beyond the workspace. Only your answer in a chat adds one.",
          "你允許它在工作資料夾以外做的事。只有你在對話裡的回答才能新增授權。",
        )}
      </p>
      <Refused refusal={refusal} />
      <Once loaded={loaded}>
        {(grants) => (
          <Rows of={grants} empty={t("Nothing is granted.", "目前沒有任何授權。")}>
            {({ id, line, always, grantedAt }) => (
              <li key={id}>
                <div>
                  <Say line={line} />
                  <p class="soft">
                    {always ? t("Always", "永遠") : t("For one job", "僅限一件工作")} · {moment(grantedAt)}
                  </p>
                </div>
                <Button onClick={() => change("DELETE", `/grants/${id}`)}>{t("Revoke", "撤銷")}</Button>
              </li>
            )}
          </Rows>
        )}
      </Once>
    </>
  );
}

function Skills() {
  const { t } = useSpeech();
  const { loaded, refusal, change } = useShelf<SkillsView>("/skills");
  const [reading, setReading] = useState<string>();
  const pathOf = (name: string) => `/skills/${encodeURIComponent(name)}`;
  return (
    <>
      <p class="soft">
        {t(
          "A skill that you remove is moved to removed-skills in the data folder.",
          "移除的技能會搬到資料夾裡的 removed-skills。",
        )}
      </p>
      <Refused refusal={refusal} />
      <Once loaded={loaded}>
        {({ skills, broken }) => (
          <>
            {broken.map(({ file, line }) => (
              <Notice tone="warn">
                <code>{file}</code> <Say line={line} />
              </Notice>
            ))}
            <Rows of={skills} empty={t("There are no skills.", "目前沒有技能。")}>
              {({ name, description, file, always, removable }) => (
                <li key={name}>
                  <div>
                    <b>{name}</b> {always && <Badge tone="off">{t("Always loaded", "一律載入")}</Badge>}
                    <p class="soft">{description}</p>
                    {reading === name && <SkillText path={pathOf(name)} file={file} />}
                  </div>
                  <div class="actions">
                    {removable && (
                      <SureButton onSure={() => change("DELETE", pathOf(name))}>{t("Remove", "移除")}</SureButton>
                    )}
                    <Button onClick={() => setReading(reading === name ? undefined : name)}>
                      {reading === name ? t("Hide", "收起") : t("Read", "檢視")}
                    </Button>
                  </div>
                </li>
              )}
            </Rows>
          </>
        )}
      </Once>
    </>
  );
}

const SkillText = ({ path, file }: { path: string; file: string }) => (
  <>
    <small>{file}</small>
    <Once loaded={useData<string>(path)}>{(text) => <pre>{text}</pre>}</Once>
  </>
);

function Memory() {
  const { t, count, moment } = useSpeech();
  const [words, setWords] = useState("");
  const [limit, setLimit] = useState(PAGE);
  const [fact, setFact] = useState("");
  const [draft, setDraft] = useState<string>();
  const { loaded, refusal, change, run } = useShelf<MemoryView>(
    `/memory?limit=${limit}&words=${encodeURIComponent(words)}`,
  );
  const remember = () => run(() => send("POST", "/memory", { text: fact }).then(() => setFact("")));
  return (
    <Once loaded={loaded}>
      {({ brief, facts, longest, count: kept }) => (
        <>
          <Form onSubmit={({ text }) => change("POST", "/memory/brief", { text })}>
            <Field label={t("About you: goes with every conversation", "關於你：每段對話都會帶上")}>
              <textarea
                name="text"
                rows={2}
                maxLength={longest.brief}
                value={draft ?? brief}
                onInput={(event) => setDraft(event.currentTarget.value)}
              />
            </Field>
            <Button disabled={(draft ?? brief).trim() === brief}>{t("Save", "儲存")}</Button>
          </Form>
          <Form onSubmit={remember}>
            <Field label={t("A new fact: recalled when it is relevant", "新增記憶：相關時才會想起")}>
              <input
                required
                maxLength={longest.fact}
                value={fact}
                onInput={(event) => setFact(event.currentTarget.value)}
              />
            </Field>
            <Button>{t("Remember", "記住")}</Button>
          </Form>
          <Refused refusal={refusal} />
          <div class="toolbar">
            <b>{t(`Facts: ${count(kept)}`, `共 ${count(kept)} 則記憶`)}</b>
            <input
              type="search"
              maxLength={200}
              aria-label={t("Search memory", "搜尋記憶")}
              placeholder={t("Search memory", "搜尋記憶")}
              onInput={(event) => setWords(event.currentTarget.value.toWellFormed())}
            />
          </div>
          <Rows
            of={facts}
            empty={words ? t("No fact matches.", "沒有符合的記憶。") : t("Nothing yet.", "還沒有記憶。")}
          >
            {({ id, text, savedAt }) => (
              <li key={id}>
                <div>
                  {text}
                  <p class="soft">{moment(savedAt)}</p>
                </div>
                <SureButton onSure={() => change("DELETE", `/memory/${id}`)}>{t("Forget", "忘記")}</SureButton>
              </li>
            )}
          </Rows>
          <More shown={facts.length} limit={limit} onMore={setLimit} />
        </>
      )}
    </Once>
  );
}

function Timers() {
  const { t } = useSpeech();
  const [limit, setLimit] = useState(PAGE);
  const { loaded, refusal, change } = useShelf<TimerRow[]>(`/timers?limit=${limit}`);
  const kinds = { reminder: t("Reminder", "提醒"), task: t("Task", "任務"), watcher: t("Watcher", "監看") };
  return (
    <Once loaded={loaded}>
      {(timers) => (
        <>
          <Refused refusal={refusal} />
          <Rows of={timers} empty={t("No timers. Ask for one in the chat.", "目前沒有定時，可以在對話裡請它設定。")}>
            {({ id, kind, text, command, schedule }) => (
              <li key={id}>
                <div>
                  {text} {command && <code>{command}</code>}
                  <p class="soft">
                    {kinds[kind]} · <Say line={schedule} />
                  </p>
                </div>
                <SureButton onSure={() => change("DELETE", `/timers/${id}`)}>{t("Cancel", "取消")}</SureButton>
              </li>
            )}
          </Rows>
          <More shown={timers.length} limit={limit} onMore={setLimit} />
        </>
      )}
    </Once>
  );
}

function Strangers() {
  const { t, moment } = useSpeech();
  const { loaded, refusal, change } = useShelf<StrangerRow[]>("/strangers");
  return (
    <>
      <p class="soft">
        {t(
          "People and groups that wrote and were ignored. Those you let in can chat, with no tools and nothing of yours.",
          "傳過訊息但被忽略的人與群組。允許後他們可以聊天，但不能使用工具，也看不到你的任何資料。",
        )}
      </p>
      <Refused refusal={refusal} />
      <Once loaded={loaded}>
        {(strangers) => (
          <Rows of={strangers} empty={t("No stranger has written.", "沒有陌生人傳過訊息。")}>
            {({ channel, kind, id, name, messages, lastAt }) => {
              const path = `/strangers/${channel}/${encodeURIComponent(id)}`;
              return (
                <li key={path}>
                  <div>
                    <code>{id}</code> <bdi>{kind === "group" ? t("A group", "群組") : name}</bdi>
                    <p class="soft">
                      {channel === "line" ? "LINE" : "Telegram"} · {t(`Messages: ${messages}`, `${messages} 則訊息`)} ·{" "}
                      {moment(lastAt)}
                    </p>
                  </div>
                  <div class="actions">
                    <Button onClick={() => change("POST", `${path}/allow`)}>{t("Let chat", "允許聊天")}</Button>
                    <Button onClick={() => change("DELETE", path)}>{t("Dismiss", "略過")}</Button>
                  </div>
                </li>
              );
            }}
          </Rows>
        )}
      </Once>
    </>
  );
}
