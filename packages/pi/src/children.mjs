// A parent's watch over its direct children, whose ends it hears of from untrusted rows.

/** @import { exchange } from "shepherd-guard-component-runtime" */
/** @import { Outcome } from "./native.mjs" */

import { sessionIdIn } from "./session-file.mjs";

export const MAX_ROWS = 64;
export const MAX_TRIES = 3;

/** @typedef {{ run: string, index?: number, carrier?: string, sessionFile?: string }} Row */

/**
 * One life of a child.
 * @typedef {exchange.Child & {
 *   earlierRuns: string[],
 *   goesOn?: boolean,
 *   stopped?: boolean,
 *   owed?: { stop: exchange.Operation, reason: string },
 * }} Life
 */

/**
 * @typedef {object} Channel
 * @property {(signal: exchange.Signal) => exchange.Operation | undefined} plan
 * @property {(operation: exchange.Operation) => Promise<Outcome>} send
 */

export class Children {
  /** @type {Map<string, Life>} By the call that began the life. */
  #lives = new Map();
  /** @type {Map<string, { row: Row, tries: number }>} */
  #rows = new Map();
  /** @type {Promise<unknown>} Stops are recorded one at a time. */
  #latest = Promise.resolve();
  #channel;

  /** @param {Channel} channel */
  constructor(channel) {
    this.#channel = channel;
  }

  /**
   * @param {string} call
   * @param {exchange.Launch} launch
   */
  launched(call, launch) {
    this.#lives.set(call, { launch, revision: 0, earlierRuns: [] });
  }

  /**
   * The child that one of whose runs has this id, or begins with it.
   * @param {string} id
   */
  named(id) {
    const found = [...this.#lives.values()].filter(({ run, earlierRuns }) =>
      [run, ...earlierRuns].some((known) => known?.startsWith(id)),
    );
    return found.length === 1 ? found[0] : undefined;
  }

  /**
   * @param {string} call
   * @param {Life} old
   * @param {exchange.Resume} answer
   */
  resumed(call, old, { revision, resumed }) {
    for (const [key, life] of this.#lives) if (life === old) this.#lives.delete(key);
    const earlierRuns = old.earlierRuns.concat(old.run ?? []);
    this.#lives.set(call, { launch: old.launch, revision, agent: resumed, earlierRuns });
  }

  /**
   * The provider has answered `call`, which may have nothing to do with a child.
   * @param {string} call
   * @param {{ run?: string, goesOn: boolean, rows: Row[] }} result
   */
  async returned(call, { run, goesOn, rows }) {
    const life = this.#lives.get(call);
    if (!life) return;
    Object.assign(life, { run, goesOn });
    for (const row of rows) this.#enqueue(row);
    await this.settle();
  }

  /**
   * `call` is over, whether or not it ran, so a child that it has not started never will be.
   * @param {string} call
   */
  async ended(call) {
    const life = this.#lives.get(call);
    if (!life || life.goesOn) return;
    await this.#inTurn(async () => {
      if (life.stopped || life.owed) return;
      const stop = this.#channel.plan({ tag: "abandoned", val: life });
      if (stop) await this.#record(life, stop, true);
    });
  }

  /**
   * Queues a row from the bus and gives it its first try.
   * @param {Row} row
   */
  async heard(row) {
    if (this.#enqueue(row)) await this.#inTurn(() => this.#tryRows(1));
  }

  /**
   * Retries what is outstanding, and gives the reason if a believed stop is still not recorded.
   * @returns {Promise<string | undefined>}
   */
  settle() {
    return this.#inTurn(async () => {
      for (const life of this.#lives.values()) {
        if (life.owed) await this.#record(life, life.owed.stop, true);
      }
      await this.#tryRows(MAX_TRIES);
      return [...this.#lives.values()].find((life) => life.owed)?.owed?.reason;
    });
  }

  /**
   * @template T
   * @param {() => Promise<T>} work
   */
  #inTurn(work) {
    const done = this.#latest.then(work, work);
    this.#latest = done;
    return done;
  }

  /** @param {string} run */
  #lifeOf(run) {
    return [...this.#lives.values()].find((life) => life.run === run);
  }

  /** @param {Row} row */
  #enqueue(row) {
    const key = JSON.stringify(row);
    if (this.#rows.has(key) || this.#lifeOf(row.run)?.stopped) return false;
    this.#rows.set(key, { row, tries: 0 });
    if (this.#rows.size > MAX_ROWS) {
      // A flood of strangers must not push out a row about a real child.
      const queued = [...this.#rows];
      const [victim] = queued.find(([, { row }]) => !this.#lifeOf(row.run)) ?? queued[0];
      this.#rows.delete(victim);
    }
    return true;
  }

  /** @param {number} limit Rows that have had as many tries are left for later. */
  async #tryRows(limit) {
    for (const [key, entry] of [...this.#rows]) {
      const life = this.#lifeOf(entry.row.run);
      if (entry.tries >= limit || life?.owed) continue;
      entry.tries += 1;
      if (life && !life.stopped) await this.#believe(life, entry.row);
      if (life?.stopped || life?.owed || entry.tries === MAX_TRIES) this.#rows.delete(key);
    }
  }

  /**
   * @param {Life} life
   * @param {Row} row
   */
  async #believe(life, { sessionFile, ...row }) {
    const agent = sessionFile === undefined ? undefined : sessionIdIn(sessionFile);
    const stop = this.#channel.plan({ tag: "reported", val: [life, { ...row, agent }] });
    // Anyone can name a run, so a row with nothing more is believed only once the binary agrees.
    if (stop) await this.#record(life, stop, agent !== undefined);
  }

  /**
   * @param {Life} life
   * @param {exchange.Operation} stop
   * @param {boolean} isBelieved
   */
  async #record(life, stop, isBelieved) {
    const result = await this.#channel.send(stop);
    life.owed =
      isBelieved && result.outcome === "failed" ? { stop, reason: result.reason } : undefined;
    if (result.outcome === "answered" && result.answer.tag === "stop") {
      Object.assign(life, { stopped: true, agent: result.answer.val.child });
    }
  }
}
