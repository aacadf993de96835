// The transport: one process of the binary a request, and the component's check of its answer.

/** @import { Component, exchange } from "shepherd-guard-component-runtime" */

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";

const TIMEOUT_MS = 120_000;
const MAX_OUTPUT_BYTES = 32 << 20;

/**
 * @typedef {{ outcome: "answered", context?: string, answer: exchange.Answer }
 *   | { outcome: "refused" | "failed", reason: string }
 *   | { outcome: "outside" }} Outcome
 */

/**
 * @param {unknown} cause
 * @returns {{ outcome: "failed", reason: string }}
 */
export function fault(cause) {
  const detail = cause instanceof Error ? cause.message : cause;
  const next = "Ask the user to run `shepherd doctor`.";
  const reason = `Shepherd has a fault, and cannot allow this: ${detail}. ${next}`;
  return { outcome: "failed", reason };
}

/**
 * Asks the binary. It never rejects, and gives only an answer that the component has checked.
 * @param {Component} component
 * @param {exchange.Request} request
 * @param {string} folder Where the binary starts, whose repository comes before the request's.
 * @returns {Promise<Outcome>}
 */
export async function ask(component, request, folder) {
  try {
    const printed = JSON.parse(await run(["dispatch", request.operation.tag], encode(request), folder));
    const { outcome, reason } = printed;
    if (outcome === "outside") return { outcome };
    if (outcome === "refused" || outcome === "failed") return { outcome, reason: String(reason) };
    if (outcome !== "answered") throw new Error(`the binary printed the outcome ${outcome}`);
    const [[tag, val]] = Object.entries(printed.operation);
    const response = { ...printed, operation: { tag, val } };
    component.check(request, response);
    return { outcome, context: response.context ?? undefined, answer: response.operation };
  } catch (cause) {
    return fault(cause);
  }
}

/**
 * Tells the binary that a call has run. If that fails, its changes are recorded as nobody's.
 * @param {{ returned: string, actor: exchange.Request["actor"], cwd: string }} event
 * @param {string} folder
 */
export async function tell(event, folder) {
  await run(["hook", "--harness", "pi"], JSON.stringify(event), folder).catch(() => {});
}

/** @param {exchange.Request} request */
function encode({ operation: { tag, val }, ...rest }) {
  const fields = tag === "resolve" ? { ...val, input: JSON.parse(val.input) } : val;
  return JSON.stringify({ ...rest, operation: { [tag]: fields } });
}

/**
 * @param {string[]} args
 * @param {string} input
 * @param {string} cwd
 * @returns {Promise<string>}
 */
function run(args, input, cwd) {
  const binary = process.env.SHEPHERD_NATIVE_BIN || "shepherd";
  const options = { cwd, timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES };
  return new Promise((resolve, reject) => {
    const child = execFile(binary, args, options, (error, stdout) => {
      if (error && !existsSync(cwd)) {
        reject(new Error(`${cwd} is gone`));
      } else if (error?.code === "ENOENT") {
        reject(new Error(`there is no \`${binary}\`; put it on PATH, or set SHEPHERD_NATIVE_BIN`));
      } else if (error && !stdout) {
        reject(error);
      } else {
        resolve(stdout);
      }
    });
    // A binary that exits without reading is reported above.
    child.stdin?.on("error", () => {}).end(input);
  });
}
