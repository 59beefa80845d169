/** What the model calls of one stretch of time came to. The page's browser code shares this, so it imports nothing. */
export interface Period {
  /** When it starts. */
  at: number;
  calls: number;
  promptTokens: number;
  cachedTokens: number;
  outputTokens: number;
  meanFirstTokenMs: number | null;
  meanTotalMs: number;
  usd: number;
}
