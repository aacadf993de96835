// For embedders who call a provider's spawn, resume and stop themselves, with no model in between.

/** @import { Adapter, Provider } from "../types/adapter.js" */
/** @import { Outcome } from "./native.mjs" */

import { randomUUID } from "node:crypto";

import { loadComponent } from "shepherd-guard-component-runtime";

import { Guard } from "./guard.mjs";
import { TOOL } from "./provider.mjs";

/** @param {Outcome} result */
function requireAnswer(result) {
  if (result.outcome === "outside") {
    throw new Error("This repository does not use Shepherd. Run `shepherd init --harness pi`.");
  }
  if (result.outcome !== "answered") throw new Error(result.reason);
}

/**
 * @param {Provider} provider
 * @param {{ session: string, cwd: string }} place
 * @returns {Promise<Adapter>}
 */
export async function createAdapter(provider, { session, cwd }) {
  const component = await loadComponent();
  const guard = new Guard(component, { id: session, cwd, isChild: false });
  const { children } = guard;
  requireAnswer(await guard.open("startup"));

  async function requireStopsRecorded() {
    const reason = await children.settle();
    if (reason) throw new Error(reason);
  }

  /**
   * @param {Record<string, unknown>} input The `subagent` call that would do the same.
   * @param {() => Promise<string>} begin
   */
  async function launch(input, begin) {
    await requireStopsRecorded();
    const toolCallId = randomUUID();
    const call = { toolName: TOOL, toolCallId, input };
    requireAnswer(await guard.resolve(call, cwd, async () => false));
    try {
      const run = await begin();
      await children.returned(toolCallId, { run, goesOn: true, rows: [] });
      return run;
    } finally {
      await children.ended(toolCallId);
    }
  }

  return {
    async spawn(role, task) {
      const needs = component.unmetNeeds(role, provider.envelope);
      if (needs.length > 0) {
        const names = needs.map((need) => (need.tag === "capability" ? need.val : need.tag));
        throw new Error(`The provider cannot run ${role}: its envelope lacks ${names.join(", ")}.`);
      }
      /**
       * @type {{
       *   agent: string, task: string, model?: string, options?: { extensionBindings: unknown },
       * }}
       */
      const input = { agent: role.startsWith("shepherd") ? role : `shepherd:${role}`, task };
      return launch(input, () => {
        const { agent, task, model, options } = input;
        return provider.spawn({ agent, task, model, bindings: options?.extensionBindings });
      });
    },

    resume(run, message) {
      return launch({ action: "resume", id: run, message }, () => provider.resume(run, message));
    },

    async stop(run) {
      const sessionFile = await provider.stop(run);
      const carrier = children.named(run)?.launch.carrier;
      await children.heard(sessionFile ? { run, index: 0, carrier, sessionFile } : { run });
      await requireStopsRecorded();
    },
  };
}
