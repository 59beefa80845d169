import { join } from "node:path";
import { BUILT } from "../fakes/open-world.ts";

/** Where a run happens, and on what model. */
export interface Setting {
  home: string;
  url: string;
  model: string;
  window: number;
}

export interface Launch {
  command: string[];
  env: Record<string, string | undefined>;
}

export interface System {
  name: string;
  kind: "ours" | "runner peer" | "chat peer";
  workspace(home: string): string;
  launch(setting: Setting, prompt: string): Launch | Promise<Launch>;
  /** The final text as the owner would read it. */
  replyIn(stdout: string): string;
  /** Whether this output, from before the end, is a reply to the owner. */
  isReply?(stderr: string): boolean;
  /** The run ends where it asks the model for this decision. */
  endsAt?: string;
}

function legwork(name: string, settings: Record<string, string> = {}): System {
  return {
    name,
    kind: "ours",
    workspace: (home) => join(home, "legwork"),
    launch: ({ home, url }, prompt) => ({
      command: [process.execPath, BUILT, "ask", prompt],
      env: {
        PATH: process.env.PATH,
        HOME: home,
        LOCAL_BASE_URL: url,
        LOCAL_MODEL: process.env.LOCAL_MODEL,
        ...settings,
      },
    }),
    replyIn: (stdout) => stdout.trim(),
    // Saying that the model is slow is no reply.
    isReply: (stderr) => !/^(Still working|還在)/.test(stderr),
  };
}

export const SYSTEMS: System[] = [
  legwork("legwork"),
  // A turn that loops or fills its window becomes a job whatever the settings, so there this one is ended.
  { ...legwork("no-plan", { LEGWORK_HANDOFF_ROUND: "100", LEGWORK_FOREGROUND_SECONDS: "86400" }), endsAt: "plan" },
];
