export interface Result {
  system: string;
  task: string;
  steps: number;
  isQuestion: boolean;
  success: boolean;
  /** True without `success` when the work was done but the run never said so. */
  passesCheck: boolean;
  ended: "by itself" | "out of time" | "would plan" | "interrupted";
  reply: string;
  seconds: number;
  firstReplySeconds?: number;
  firstTokenSeconds?: number;
  calls: number;
  /** Tokens that the server had not cached. */
  read: number;
  written: number;
}

export const report = (results: Result[]) => results.map((r) => `${r.task} ${r.system} ${r.success}`).join("\n");
