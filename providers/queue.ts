import PQueue from "p-queue";
import { sleep, systemClock } from "../core/clock.ts";
import type { Priority } from "./model.ts";

const RANK: Record<Priority, number> = { owner: 4, job: 2, guest: 0 };
/** After this many, a call runs to its end and the owner waits for it: otherwise it might never finish. */
export const MOST_PREEMPTIONS = 3;
/**
 * How long a slot is kept for the owner's next call. It bridges this process's own work between two calls, so it is
 * real time. Without it a job slips in, and the server reads a batch of its prompt before it notices the hang-up.
 */
const KEPT_FOR_OWNER_MS = 300;

export interface Ticket<Result> {
  /** Asked again whenever it matters, since a chat's call can become a job's while it runs. */
  priority(): Priority;
  /** Ends the wait for a slot. */
  signal: AbortSignal;
  /** Whether the owner's call may take this one's slot. */
  preemptible: boolean;
  /** Called once for each try. It must return soon after `preempted` aborts. */
  work(preempted: AbortSignal): Promise<Result | "preempted">;
  /** Whether another call from the same caller is about to follow this result. */
  isFollowed?(result: Result): boolean;
}

interface Holder {
  /** The lowest gives way first. `undefined` never does. */
  yieldsAt(): number | undefined;
  control: AbortController;
}

/** As wide as the server's slots: the owner first, then jobs, then guests. */
export class CallQueue {
  readonly #queue = new PQueue({ concurrency: 1 });
  readonly #holders = new Set<Holder>();
  #ownersWaiting = 0;

  set slots(slots: number) {
    if (slots !== this.#queue.concurrency) this.#queue.concurrency = slots;
  }

  get load(): { running: number; waiting: number } {
    return { running: this.#queue.pending, waiting: this.#queue.size };
  }

  /** `undefined` when `signal` aborted first. A pre-empted call is sent again, ahead of its equals. */
  async run<Result>(ticket: Ticket<Result>): Promise<Result | undefined> {
    const { priority, signal } = ticket;
    let slot = this.#take(RANK[priority()], priority() === "owner", signal);
    for (let preemptions = 0; ; preemptions++) {
      const release = await slot;
      if (!release) return undefined;
      const mayYield = ticket.preemptible && preemptions < MOST_PREEMPTIONS;
      const yieldsAt = () => (mayYield && priority() !== "owner" ? RANK[priority()] : undefined);
      let linger = false;
      try {
        const result = await this.#hold(yieldsAt, ticket.work);
        if (result !== "preempted") {
          linger = priority() === "owner" && this.#queue.size > 0 && ticket.isFollowed?.(result) === true;
          return result;
        }
        slot = this.#take(RANK[priority()] + 1, false, signal);
      } finally {
        if (linger) void this.#keepForOwner().then(release);
        else release();
      }
    }
  }

  #keepForOwner(): Promise<void> {
    return this.#hold(
      () => RANK.guest - 1,
      (wanted) => sleep(systemClock, KEPT_FOR_OWNER_MS, wanted),
    );
  }

  /** Resolves with the function that gives the slot back. */
  #take(rank: number, isOwner: boolean, signal: AbortSignal): Promise<(() => void) | undefined> {
    return new Promise((resolve) => {
      if (signal.aborted) return resolve(undefined);
      // p-queue would also free a running task's slot on abort, before the server has been hung up on.
      const waiting = new AbortController();
      const giveUp = () => waiting.abort();
      const stopWaiting = (release?: () => void) => {
        signal.removeEventListener("abort", giveUp);
        if (isOwner) this.#ownersWaiting--;
        resolve(release);
      };
      signal.addEventListener("abort", giveUp);
      if (isOwner) this.#ownersWaiting++;
      this.#queue
        .add(() => new Promise<void>(stopWaiting), { priority: rank, signal: waiting.signal })
        .catch(() => stopWaiting());
      this.#makeRoom();
    });
  }

  async #hold<Result>(yieldsAt: Holder["yieldsAt"], work: (preempted: AbortSignal) => Promise<Result>) {
    const holder = { yieldsAt, control: new AbortController() };
    this.#holders.add(holder);
    this.#makeRoom();
    try {
      return await work(holder.control.signal);
    } finally {
      this.#holders.delete(holder);
    }
  }

  /** Frees one slot for each of the owner's waiting calls. Among equals the newest goes, as it has least to lose. */
  #makeRoom(): void {
    if (this.#ownersWaiting === 0) return;
    const holders = [...this.#holders].reverse();
    // A slot that is changing hands, or whose holder has been told to go, is as good as free.
    const free = this.#queue.concurrency - holders.filter(({ control }) => !control.signal.aborted).length;
    const candidates = holders
      .filter(({ yieldsAt, control }) => yieldsAt() !== undefined && !control.signal.aborted)
      .sort((a, b) => (a.yieldsAt() ?? 0) - (b.yieldsAt() ?? 0));
    for (const { control } of candidates.slice(0, Math.max(0, this.#ownersWaiting - free))) control.abort();
  }
}
