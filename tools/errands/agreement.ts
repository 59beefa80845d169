import type { Ballot } from "./ballot.ts";

export type Vote = Exclude<Ballot, { kind: "spoilt" }>;

/** A result that is empty, or that left out something which the request names, is what most mistakes look like. */
const isDoubtful = (votes: readonly Vote[]) => votes.every((vote) => vote.kind === "result" && vote.doubtful);

/** Tries that agree, the likeliest group first. */
export function groupsOf(ballots: readonly Ballot[]): Vote[][] {
  const groups = new Map<string, Vote[]>();
  for (const ballot of ballots) {
    if (ballot.kind !== "spoilt") groups.set(ballot.key, [...(groups.get(ballot.key) ?? []), ballot]);
  }
  const weight = (group: Vote[]) => group.length * (isDoubtful(group) ? 0.3 : 1);
  return [...groups.values()].sort((a, b) => weight(b) - weight(a));
}

/**
 * The result that counts, if there is one yet. Two tries must agree, and lead every other sound result. What deletes
 * something must lead by two. A doubtful result must lead by three, with no sound rival at all.
 */
export function agreed(ballots: readonly Ballot[]): Vote | undefined {
  const [votes = [], ...rivals] = groupsOf(ballots);
  const [first] = votes;
  if (!first || votes.length < 2 || (first.kind === "result" && first.stray)) return undefined;
  const sound = rivals.find((rival) => !isDoubtful(rival))?.length ?? 0;
  if (isDoubtful(votes)) return sound === 0 && votes.length - (rivals[0]?.length ?? 0) >= 3 ? first : undefined;
  return votes.length - sound >= (first.kind === "result" && first.lossy ? 2 : 1) ? first : undefined;
}
