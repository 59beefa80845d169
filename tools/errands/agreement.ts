import type { Ballot } from "./ballot.ts";
import { keyOfAnswer } from "./same.ts";

export type Vote = Exclude<Ballot, { kind: "spoilt" }>;

const all = (votes: readonly Vote[], mark: "doubtful" | "empty") =>
  votes.every((vote) => vote.kind === "result" && vote[mark]);

/** Tries that agree, the likeliest group first. */
export function groupsOf(ballots: readonly Ballot[]): Vote[][] {
  const groups = new Map<string, Vote[]>();
  for (const ballot of ballots) {
    if (ballot.kind !== "spoilt") groups.set(ballot.key, [...(groups.get(ballot.key) ?? []), ballot]);
  }
  const weight = (group: Vote[]) => group.length * (all(group, "empty") ? 0.15 : all(group, "doubtful") ? 0.3 : 1);
  return [...groups.values()].sort((a, b) => weight(b) - weight(a));
}

/**
 * The result that counts, if there is one yet. Two tries must agree, and lead every other sound result. What deletes
 * something needs three, and a lead of two. A doubtful result must lead by three, with no sound rival at all.
 */
export function agreed(ballots: readonly Ballot[]): Vote | undefined {
  const [votes = [], ...rivals] = groupsOf(ballots);
  const [first] = votes;
  if (!first || (first.kind === "result" && first.stray)) return undefined;
  const sound = rivals.find((rival) => !all(rival, "doubtful"))?.length ?? 0;
  const lossy = first.kind === "result" && first.lossy;
  const counts = all(votes, "doubtful")
    ? sound === 0 && votes.length - (rivals[0]?.length ?? 0) >= 3
    : votes.length >= (lossy ? 3 : 2) && votes.length - sound >= (lossy ? 2 : 1);
  return counts ? resultOf(votes) : undefined;
}

/** Tries that agree on changes may print anything beside them. That is kept only where two of them say the same. */
export function resultOf(votes: readonly Vote[]): Vote | undefined {
  const [first] = votes;
  if (first?.kind !== "result" || first.rehearsal.steps.length === 0) return first;
  const said = votes.map((vote) => (vote.kind === "result" ? keyOfAnswer(vote.rehearsal.printed, vote.code) : ""));
  const seconded = votes[said.findIndex((key, at) => key && said.lastIndexOf(key) > at)];
  return seconded ?? { ...first, rehearsal: { ...first.rehearsal, printed: [] } };
}
