interface Going {
  work: string;
  ended: Promise<void>;
  abort(): void;
}

/** The calls that are still going on after their round, by journal id. */
export class Background {
  readonly #going = new Map<number, Going>();

  track(call: number, going: Going): void {
    this.#going.set(call, { ...going, ended: going.ended.finally(() => this.#going.delete(call)) });
  }

  /** Undefined when the call is not going on in this process. */
  endOf(call: number): Promise<void> | undefined {
    return this.#going.get(call)?.ended;
  }

  /** Ends one work's calls, or all of them. */
  async abort(work?: string): Promise<void> {
    const ending = [...this.#going.values()].filter((going) => work === undefined || going.work === work);
    for (const going of ending) going.abort();
    await Promise.all(ending.map((going) => going.ended));
  }
}
