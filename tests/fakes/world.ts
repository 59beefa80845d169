// Loaded here, the product is compiled before any test's time limit starts.
import "../../cli/app.ts";
import { onTestFinished } from "vitest";
import { openWorld, type WorldOptions } from "./open-world.ts";

export type { World } from "./open-world.ts";
export { until } from "./open-world.ts";

/** Legwork between its fakes, for one test. The test fails if a fake had to refuse anything that it was sent. */
export async function startWorld(options: WorldOptions & { allowRefusals?: boolean } = {}) {
  const world = await openWorld(options);
  onTestFinished(async () => {
    await world.close();
    const refusals = [...world.model.refusals, ...world.telegram.refusals];
    if (refusals.length > 0 && !options.allowRefusals) throw new Error(`Refused: ${JSON.stringify(refusals, null, 1)}`);
  });
  return world;
}
