import {
  installed,
  launchOf,
  PATIENCE_S,
  type Peer,
  packageVersion,
  peersNode,
  replyTokens,
  type Setup,
} from "./peer.ts";

const root = () => installed("openclaw/node_modules/openclaw");

const run = (setup: Setup, ...args: string[]) =>
  launchOf(setup, [peersNode(), `${root()}/openclaw.mjs`, ...args], {
    OPENCLAW_NO_AUTO_UPDATE: "1",
    OPENCLAW_DISABLE_BONJOUR: "1",
    OPENCLAW_OFFLINE: "1",
  });

function chatSettings({ url, token, users }: NonNullable<Setup["telegram"]>) {
  const allowFrom = users.map(String);
  return {
    channels: { telegram: { enabled: true, botToken: token, apiRoot: url, dmPolicy: "allowlist", allowFrom } },
    commands: { ownerAllowFrom: [`telegram:${users[0]}`] },
    session: { dmScope: "per-channel-peer" },
    // By default it waits 300 ms for a further message.
    messages: { inbound: { debounceMs: 0 } },
  };
}

const settings = (setup: Setup) => ({
  gateway: { mode: "local", bind: "loopback", auth: { mode: "token", token: "a-made-up-token-for-loopback" } },
  logging: { file: `${setup.home}/.openclaw/openclaw.log` },
  update: { checkOnStart: false },
  telemetry: { enabled: false },
  discovery: { mdns: { mode: "off" } },
  memory: { search: { provider: "none" } },
  models: {
    catalogRefresh: { enabled: false },
    providers: {
      local: {
        baseUrl: setup.modelUrl,
        apiKey: "none",
        api: "openai-completions",
        timeoutSeconds: PATIENCE_S,
        models: [
          {
            id: setup.model,
            name: "Local",
            input: ["text"],
            contextWindow: setup.window,
            maxTokens: replyTokens(setup),
          },
        ],
      },
    },
  },
  agents: {
    defaults: {
      model: { primary: `local/${setup.model}` },
      workspace: setup.workspace,
      timeoutSeconds: PATIENCE_S,
      // Without its first-run interview and persona files, and with no model call of its own accord.
      skipBootstrap: true,
      heartbeat: { every: "0m" },
    },
  },
  // What it turns on by itself for Ollama and LM Studio: most tools' schemas stay out of the prompt.
  tools: { toolSearch: { mode: "tools" } },
  ...(setup.telegram && chatSettings(setup.telegram)),
});

export const openclaw: Peer = {
  name: "OpenClaw",
  version: () => packageVersion(root()),
  files: (setup) => ({ ".openclaw/openclaw.json": JSON.stringify(settings(setup)) }),
  ask: (setup, text) => run(setup, "agent", "exec", "--timeout", String(PATIENCE_S), text),
  gateway: (setup) => run(setup, "gateway", "run"),
  read: (path) => ({ name: "read", args: { path } }),
  shell: (command) => ({ name: "exec", args: { command } }),
};
