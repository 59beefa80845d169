import { undoCommand } from "../../bridge/chat/commands/undo.ts";
import type { Changes } from "../../runner/confinement.ts";
import { Checkpoints } from "../../safety/undo/checkpoints.ts";
import type { Feature } from "../feature.ts";
import type { Parts } from "../parts.ts";

export function undoFeature({ core, confinement, notify, jobs }: Parts): Feature & { changes: Changes } {
  const checkpoints = new Checkpoints(core, confinement, notify);
  const { command, actions } = undoCommand({ core, checkpoints, notify, jobs });
  return {
    changes: checkpoints,
    commands: [command],
    actions,
    start: () => void checkpoints.start(),
    close: () => checkpoints.close(),
  };
}
