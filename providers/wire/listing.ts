import * as z from "zod";
import type { Fault } from "./fault.ts";
import { type Endpoint, fetchPage } from "./http.ts";

/** A size that a server may leave out, or give as null or 0. */
export const reported = z.int().positive().optional().catch(undefined);

const listing = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      owned_by: z.string().optional().catch(undefined),
      meta: z.object({ n_ctx: reported, n_params: reported }).optional().catch(undefined),
      max_model_len: reported,
      context_length: reported,
    }),
  ),
});

export interface Listed {
  id: string;
  owner: string | undefined;
  /** The served window, never the trained one. */
  window: number | undefined;
  /** How many weights it has. */
  parameters: number | undefined;
}

/** `GET /models`, which is free everywhere. */
export async function listModels({ base, key }: Endpoint): Promise<Listed[] | Fault> {
  const page = await fetchPage(`${base}/models`, key);
  if (page.kind === "fault") return page;
  return (listing.safeParse(page.json).data?.data ?? []).map((model) => ({
    id: model.id,
    owner: model.owned_by,
    window: model.meta?.n_ctx ?? model.max_model_len ?? model.context_length,
    parameters: model.meta?.n_params,
  }));
}
