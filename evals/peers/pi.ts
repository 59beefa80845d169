import { installed, launchOf, PATIENCE_S, type Peer, packageVersion, peersNode, replyTokens } from "./peer.ts";

const root = () => installed("pi/node_modules/@earendil-works/pi-coding-agent");

/** pi keeps this much of any window unused, which is half of a small one. It is told of that much more. */
const MARGIN_TOKENS = 4096;

export const pi: Peer = {
  name: "pi",
  version: () => packageVersion(root()),
  files(setup) {
    const maxTokens = replyTokens(setup);
    const models = [{ id: setup.model, contextWindow: setup.window + MARGIN_TOKENS, maxTokens }];
    return {
      ".pi/agent/models.json": JSON.stringify({
        providers: { local: { baseUrl: setup.modelUrl, api: "openai-completions", apiKey: "none", models } },
      }),
      ".pi/agent/settings.json": JSON.stringify({
        defaultProvider: "local",
        defaultModel: setup.model,
        httpIdleTimeoutMs: PATIENCE_S * 1000,
        compaction: {
          reserveTokens: MARGIN_TOKENS + maxTokens,
          keepRecentTokens: Math.min(20_000, Math.floor(setup.window / 4)),
        },
      }),
    };
  },
  ask: (setup, text) => launchOf(setup, [peersNode(), `${root()}/dist/bundle/cli.js`, "-p", text], { PI_OFFLINE: "1" }),
  read: (path) => ({ name: "read", args: { path } }),
  shell: (command) => ({ name: "bash", args: { command } }),
};
