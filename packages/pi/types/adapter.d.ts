import type { exchange } from "shepherd-guard-component-runtime";

/** Runs children. Each must load the extension, and find `bindings` where pi-subagents puts them. */
export interface Provider {
  envelope: exchange.Envelope;
  /** Starts a child in the background, and gives the id of its run. */
  spawn(child: { agent: string; task: string; model?: string; bindings: unknown }): Promise<string>;
  /** Wakes a stopped child, and gives the id of its new run. */
  resume(run: string, message: string): Promise<string>;
  /** Ends a run if it still goes on, and gives the child's session file if it has one. */
  stop(run: string): Promise<string | undefined>;
}

/** Each method rejects with Shepherd's reason when it is refused. */
export interface Adapter {
  /** `task` names its job as any dispatch does. Gives the id of the run. */
  spawn(role: string, task: string): Promise<string>;
  resume(run: string, message: string): Promise<string>;
  stop(run: string): Promise<void>;
}

/** Binds `session` as a main agent working in `cwd`. */
export function createAdapter(provider: Provider, place: { session: string; cwd: string }): Promise<Adapter>;
