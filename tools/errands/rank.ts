/** Okapi BM25, with each term counted once a document: how well each matches the query, in their order. */
export function scoresOf(query: readonly string[], documents: readonly (readonly string[])[]): number[] {
  const sets = documents.map((terms) => new Set(terms));
  const average = sets.reduce((sum, set) => sum + set.size, 0) / (sets.length || 1);
  const weights = [...new Set(query)].map((term) => {
    const holders = sets.filter((set) => set.has(term)).length;
    return { term, weight: Math.log(1 + (sets.length - holders + 0.5) / (holders + 0.5)) };
  });
  return sets.map((set) => {
    const matched = weights.reduce((sum, { term, weight }) => sum + (set.has(term) ? weight : 0), 0);
    return (matched * 2.2) / (1 + 1.2 * (0.6 + (0.4 * set.size) / (average || 1)));
  });
}
