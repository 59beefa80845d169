import { useState } from "preact/hooks";
import type { SettingsEdits, SettingsView, SettingView } from "../../shapes.ts";
import { send } from "../api.ts";
import { Badge, Button, Card, Empty, Notice, Once, Refused } from "../controls.tsx";
import { useData, useTask } from "../hooks.ts";
import { useSpeech } from "../language.ts";
import { SettingProblems } from "./now.tsx";

const LARGE_CONTEXT = 60_000;
const GROUPS: Record<string, [en: string, zh: string]> = {
  thresholds: ["Thresholds", "門檻"],
  models: ["Models", "模型"],
  general: ["General", "一般"],
  telegram: ["Telegram", "Telegram"],
  line: ["LINE", "LINE"],
  voice: ["Voice", "語音"],
  mail: ["Mail", "郵件"],
  web: ["Web search", "網路搜尋"],
  skills: ["Skills", "技能"],
};
/** A group with no tab of its own is one more way to reach a model. */
const tabOf = ({ group }: SettingView) => (Object.hasOwn(GROUPS, group) ? group : "models");

export type Edits = ReturnType<typeof useEdits>;

/** What has been typed and not yet saved. */
export function useEdits() {
  const [changes, setChanges] = useState<SettingsEdits>({});
  return {
    changes,
    clear: () => setChanges({}),
    set({ name, value }: SettingView, typed: string | null) {
      setChanges(({ [name]: _, ...others }) => (typed === value ? others : { ...others, [name]: typed }));
    },
  };
}

export function TuneView({ group: asked = "", edits }: { group?: string; edits: Edits }) {
  const { t, lang } = useSpeech();
  const loaded = useData<SettingsView>("/settings", 5000);
  const [words, setWords] = useState("");
  const saving = useTask<SettingsView>(loaded.reload);
  const group = Object.hasOwn(GROUPS, asked) ? asked : "thresholds";
  const edited = Object.keys(edits.changes).length;
  const wanted = words.trim().toLowerCase();
  const isShown = (setting: SettingView) =>
    wanted
      ? `${setting.name} ${setting.name.replaceAll("_", " ")} ${setting.help[lang]}`.toLowerCase().includes(wanted)
      : tabOf(setting) === group;

  const save = (event: Event) => {
    event.preventDefault();
    void saving.run(async () => {
      const saved = await send<SettingsView>("PATCH", "/settings", edits.changes);
      edits.clear();
      return saved;
    });
  };

  return (
    <Once loaded={loaded}>
      {({ settings, problems }) => (
        <>
          <SettingProblems problems={problems} />
          <div class="toolbar">
            <nav class="tabs" aria-label={t("Groups of settings", "設定分類")}>
              {Object.entries(GROUPS).map(([name, title]) => (
                <a href={`#/tune/${name}`} aria-current={!wanted && name === group} onClick={() => setWords("")}>
                  {t(...title)}
                </a>
              ))}
            </nav>
            <input
              type="search"
              aria-label={t("Find a setting", "搜尋設定")}
              placeholder={t("Find a setting", "搜尋設定")}
              value={words}
              onInput={(event) => setWords(event.currentTarget.value)}
            />
          </div>
          <form class="stack" noValidate onSubmit={save}>
            <Card title={wanted ? t("Found", "搜尋結果") : t(...(GROUPS[group] ?? ["", ""]))}>
              {!settings.some(isShown) && <Empty>{t("No setting matches.", "沒有符合的設定。")}</Empty>}
              <SettingRows settings={settings.filter(isShown)} edits={edits} />
            </Card>
            {(edited > 0 || saving.result) && (
              <div class="save-bar">
                {edited > 0 && <Refused refusal={saving.refusal} />}
                <div class="actions">
                  <span role="status">
                    {edited > 0 ? t(`${edited} unsaved`, `${edited} 項尚未儲存`) : t("Saved.", "已儲存。")}
                  </span>
                  {edited > 0 && <Button onClick={edits.clear}>{t("Discard", "捨棄")}</Button>}
                  {edited > 0 && (
                    <Button look="primary" busy={saving.busy}>
                      {t("Save", "儲存")}
                    </Button>
                  )}
                </div>
              </div>
            )}
          </form>
        </>
      )}
    </Once>
  );
}

export const SettingRows = ({ settings, edits }: { settings: SettingView[]; edits: Edits }) => (
  <ul class="rows">
    {settings.map((setting) => (
      <SettingRow key={setting.name} setting={setting} edits={edits} />
    ))}
  </ul>
);

function SettingRow({ setting, edits }: { setting: SettingView; edits: Edits }) {
  const { t, lang, count } = useSpeech();
  const { name, kind, help, fallback, bounds, choices, locked, isSet } = setting;
  const edit = edits.changes[name];
  const typed = edit === undefined ? setting.value : (edit ?? "");
  const isOutside = bounds && typed.trim() !== "" && !(Number(typed) >= bounds.min && Number(typed) <= bounds.max);
  const range = bounds && `${count(bounds.min)}–${count(bounds.max)}`;
  const usual = bounds ? count(Number(fallback)) : fallback;
  const hints = [!choices && fallback && t(`Default ${usual}`, `預設 ${usual}`), range];
  const saved = locked ? "••••••••" : t("Saved; type to replace", "已儲存，輸入即可更換");
  const hasSecret = kind === "secret" && isSet && edit !== null;
  const control = {
    id: name,
    value: typed,
    disabled: locked,
    "aria-describedby": `${name}-help`,
    onInput: (event: { currentTarget: { value: string } }) => edits.set(setting, event.currentTarget.value),
  };
  return (
    <li class={edit === undefined ? "setting" : "setting edited"}>
      <div>
        <label for={name}>{name}</label>{" "}
        {locked && <Badge tone="off">{t("Set by the environment", "由環境變數鎖定")}</Badge>}
        <p class="soft" id={`${name}-help`}>
          {help[lang]}
        </p>
        {name === "LEGWORK_COMPACT_TOKENS" && Number(typed) > LARGE_CONTEXT && (
          <Notice tone="warn">
            {t(
              `Over ${count(LARGE_CONTEXT)} tokens most models grow slow and forgetful, whatever their window.`,
              `超過 ${count(LARGE_CONTEXT)} token 後，不論上下文多大，多數模型都會變慢、變健忘。`,
            )}
          </Notice>
        )}
      </div>
      <div class="control">
        {choices ? (
          <select {...control}>
            <option value="">{t(`Default (${fallback})`, `預設（${fallback}）`)}</option>
            {choices.map((choice) => (
              <option value={choice}>{choice}</option>
            ))}
          </select>
        ) : (
          <input
            {...control}
            {...(kind === "secret" ? { type: "password" } : { type: "text" })}
            inputMode={kind === "number" ? "decimal" : undefined}
            autocomplete={kind === "secret" ? "new-password" : "off"}
            spellcheck={false}
            placeholder={hasSecret ? saved : fallback}
            aria-invalid={isOutside}
          />
        )}
        <small class={isOutside ? "wrong" : undefined}>
          {hints.filter(Boolean).join(" · ")}
          {isSet && !locked && edit !== null && (
            <Button look="quiet" onClick={() => edits.set(setting, null)}>
              {kind === "secret" ? t("Remove", "移除") : t("Reset", "還原")}
            </Button>
          )}
        </small>
      </div>
    </li>
  );
}
