import type { ComponentChildren } from "preact";
import type { StepView, ToolCallView, Work } from "../../shapes.ts";
import { Badge, Say, type Tone } from "../controls.tsx";
import { useSpeech } from "../language.ts";

/** `isLive` is false for a job that has paused, whose current step is not really running. */
export function Steps({ steps, before, isLive }: { steps: StepView[]; before?: Work; isLive: boolean }) {
  const { t } = useSpeech();
  return (
    <ol class="steps">
      {before && (
        <li>
          <details>
            <Summary tone="off" mark="·" work={before}>
              {t("In the chat, before it became a job", "轉為工作之前，在對話裡")}
            </Summary>
            <div class="step">
              <ToolCalls {...before} />
            </div>
          </details>
        </li>
      )}
      {steps.map((step) => (
        <Step key={step.number} step={step} isLive={isLive} />
      ))}
    </ol>
  );
}

function Summary(props: { tone: Tone; mark: string; stage?: string; work: Work; children: ComponentChildren }) {
  const { t, count, duration } = useSpeech();
  const { effort, calls, callsLeftOut } = props.work;
  const [tools, tokens] = [calls.length + callsLeftOut, count(effort.promptTokens + effort.outputTokens)];
  const facts = [
    props.stage,
    tools > 0 && t(`${tools} tool call${tools === 1 ? "" : "s"}`, `${tools} 次工具呼叫`),
    effort.modelCalls > 0 && t(`${tokens} tokens`, `${tokens} token`),
    effort.ms > 0 && duration(effort.ms),
  ];
  return (
    <summary>
      <span class={`mark ${props.tone}`}>{props.mark}</span>
      <span>
        {props.children}
        <small>{facts.filter(Boolean).join(" · ")}</small>
      </span>
    </summary>
  );
}

function Step({ step, isLive }: { step: StepView; isLive: boolean }) {
  const { t } = useSpeech();
  const { evidence } = step;
  const live = (words: string): [Tone, string] => (isLive ? ["busy", words] : ["warn", t("paused", "已暫停")]);
  const stages: Record<StepView["stage"], [Tone, string]> = {
    ready: ["off", t("to do", "待辦")],
    running: live(t("running", "還在跑")),
    verifying: live(t("being verified", "驗證中")),
    splitting: live(t("being split", "拆分中")),
    "in-parts": live(t("in parts", "已拆分")),
    done: evidence?.verdict === "broken" ? ["warn", t("unverified", "未驗證")] : ["good", t("done", "做完")],
    skipped: ["bad", t("skipped", "已跳過")],
  };
  const [tone, stage] = stages[step.stage];
  const checks = {
    passed: <Badge tone="good">{t("passed", "通過")}</Badge>,
    failed: <Badge tone="bad">{t("failed", "未通過")}</Badge>,
    dropped: <Badge tone="warn">{t("could not run", "無法執行")}</Badge>,
    none: null,
  };
  const facts: [string, ComponentChildren][] = [
    [t("Items", "項目"), step.items?.join(", ")],
    [t("Done when", "完成條件"), step.doneWhen],
    [
      t("Check", "檢查"),
      step.check && (
        <>
          <code>{step.check}</code> {evidence && checks[evidence.check]}
          {evidence?.checkOutput && <pre>{evidence.checkOutput}</pre>}
        </>
      ),
    ],
    [t("Verdict", "驗證結論"), evidence?.reason],
    [t("Setback", "遇到的問題"), step.setback && <Say line={step.setback} />],
    [t("Result", "結果"), step.result],
  ];
  const tries = step.tries > 1 && t(`${step.tries} tries`, `試了 ${step.tries} 次`);
  const standing = [stage, tries, step.escalated && t("on Grok", "改用 Grok")].filter(Boolean).join(" · ");
  return (
    <li>
      <details>
        <Summary tone={tone} mark={step.number} stage={standing} work={step}>
          {step.task}
        </Summary>
        <div class="step">
          <dl class="facts">
            {facts
              .filter(([, fact]) => fact)
              .map(([label, fact]) => (
                <>
                  <dt>{label}</dt>
                  <dd>{fact}</dd>
                </>
              ))}
          </dl>
          <ToolCalls {...step} />
        </div>
      </details>
      {step.parts.length > 0 && <Steps steps={step.parts} isLive={isLive} />}
    </li>
  );
}

function ToolCalls({ calls, callsLeftOut }: Work) {
  const { t, duration } = useSpeech();
  const outcomes: Record<ToolCallView["outcome"], ComponentChildren> = {
    ok: null,
    failed: <Badge tone="bad">{t("failed", "失敗")}</Badge>,
    unknown: <Badge tone="warn">{t("no result yet", "尚無結果")}</Badge>,
  };
  return (
    <>
      {callsLeftOut > 0 && (
        <p class="soft">{t(`${callsLeftOut} earlier calls are not shown.`, `較早的 ${callsLeftOut} 次呼叫未列出。`)}</p>
      )}
      {calls.map(({ tool, input, output, outcome, ms }) => (
        <details class="call">
          <summary>
            <b>{tool}</b> <span>{input}</span> {outcomes[outcome]} <small>{duration(ms)}</small>
          </summary>
          <pre>{input}</pre>
          {output && <pre>{output}</pre>}
        </details>
      ))}
    </>
  );
}
