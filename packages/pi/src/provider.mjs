// What the extension knows of the provider of the `subagent` tool.

/** @import { exchange } from "shepherd-guard-component-runtime" */
/** @import { Row } from "./children.mjs" */
/** @import { Pi } from "../types/extension.js" */

import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

export const TOOL = "subagent";
export const BINDINGS_KEY = "shepherd/1";
export const UNAVAILABLE =
  "Pi subagent provider unavailable. Run `pi install npm:pi-subagents`, then restart Pi.";

/** Far above any real id, name or path. */
const MAX_FIELD_LENGTH = 4096;

/**
 * The provider's tool, whether active or not.
 * @param {Pi} pi
 * @returns {{ sourceInfo?: { baseDir?: unknown } } | undefined}
 */
export function findTool(pi) {
  try {
    const tools = pi.getAllTools();
    return Array.isArray(tools) ? tools.find((tool) => tool?.name === TOOL) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Makes every child of `sessionId` load the extension, where the provider offers that.
 * @param {NonNullable<ReturnType<typeof findTool>>} tool
 * @param {string} sessionId
 * @param {string} path
 * @returns {Promise<{ dispose(): void } | undefined>}
 */
export async function requireInChildren(tool, sessionId, path) {
  let entry;
  try {
    const beside = createRequire(join(String(tool.sourceInfo?.baseDir), "package.json"));
    entry = beside.resolve("pi-subagents/required-child-extensions");
  } catch {
    return undefined;
  }
  const { registerRequiredChildExtensions: register } = await import(pathToFileURL(entry).href);
  const extensions = [{ id: "shepherd", path }];
  return register({ sessionId, extensions, requireForAllRunners: true });
}

/**
 * What the environment says of this session. It is right only while the factory runs: later it
 * may describe a parent or a sibling.
 * @returns {{ isChild: boolean, launch?: exchange.Launch }}
 */
export function ancestry() {
  const { PI_SUBAGENT_EXTENSION_BINDINGS: bindings, PI_SUBAGENT_CHILD: marked } = process.env;
  const isChild = Boolean(bindings || marked);
  try {
    return { isChild, launch: JSON.parse(bindings ?? "{}")[BINDINGS_KEY] ?? undefined };
  } catch {
    return { isChild };
  }
}

/**
 * The agent definition that a child runs. Its own tag comes before any in the project's files.
 * @param {string} systemPrompt
 */
export function carrierIn(systemPrompt) {
  return /^<active_agent name="([^"]*)"\/>$/m.exec(systemPrompt)?.[1];
}

/**
 * Rewrites a `subagent` call to start exactly the child that was allowed.
 * @param {Record<string, unknown>} input
 * @param {exchange.Launch} launch
 */
export function applyLaunch(input, launch) {
  input.agent = launch.carrier;
  if (launch.model) input.model = launch.model;
  // An agent's own file can name a file to write and commands to run; the call's values win.
  input.output = false;
  const extensionBindings = { [BINDINGS_KEY]: launch };
  input.options = { ...Object(input.options), acceptance: false, extensionBindings };
}

/**
 * A row of bounded, well-typed fields, or none.
 * @param {unknown} run
 * @param {{ index?: unknown, agent?: unknown, sessionFile?: unknown }} [child]
 * @returns {Row[]}
 */
function row(run, child) {
  /** @type {(value: unknown) => value is string} */
  const isText = (value) => typeof value === "string" && value.length <= MAX_FIELD_LENGTH;
  if (!isText(run)) return [];
  const { index, agent: carrier, sessionFile } = Object(child);
  if (child === undefined) return [{ run }];
  const isWhole =
    Number.isInteger(index) && index === index >>> 0 && isText(carrier) && isText(sessionFile);
  return isWhole ? [{ run, index, carrier, sessionFile }] : [];
}

/**
 * Reads the `details` of the result of a call that starts or wakes a child.
 * @param {unknown} details
 * @returns {{ run?: string, goesOn: boolean, rows: Row[] }}
 */
export function readResult(details) {
  const { runId, asyncId, results } = Object(details);
  const run = row(asyncId ?? runId)[0]?.run;
  const child = Array.isArray(results) ? results[0] : undefined;
  const goesOn = Boolean(asyncId || child?.detached);
  return { run, goesOn, rows: goesOn || !child ? [] : row(run, child) };
}

/**
 * The bus events that say that a child has ended, and the rows in each.
 * @type {Record<string, (event: Record<string, unknown>) => Row[]>}
 */
export const COMPLETIONS = {
  "subagent:foreground-complete": ({ runId, taskIndex, agent, sessionFile }) =>
    row(runId, { index: taskIndex, agent, sessionFile }),
  "subagent:async-complete": ({ runId, results }) => {
    const rows = Array.isArray(results) ? row(runId, results[0]) : [];
    return rows.length > 0 ? rows : row(runId);
  },
  "subagent:process-terminal": ({ runId }) => row(runId),
};
