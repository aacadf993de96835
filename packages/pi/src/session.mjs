// One Pi session: whether Shepherd applies to it, and what is blocked without asking the binary.

/** @import { exchange } from "shepherd-guard-component-runtime" */
/** @import { Self } from "./guard.mjs" */
/** @import { Outcome } from "./native.mjs" */
/** @import { ToolCall } from "../types/extension.js" */

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

import { loadComponent } from "shepherd-guard-component-runtime";

import { Guard } from "./guard.mjs";
import { fault } from "./native.mjs";
import { TOOL, UNAVAILABLE, requireInChildren } from "./provider.mjs";

/** These always run. */
export const READING_TOOLS = ["read", "grep", "find", "ls"];
/** These never run without an answer from the binary. */
export const MUTATING_TOOLS = ["write", "edit", "bash", "powershell", TOOL];

/** An unrecorded stop must not stand in the way of finding out why. */
const DIAGNOSIS = /^shepherd doctor( --json)?$/;

export class Session {
  /** @type {Guard | undefined} */
  guard;
  /** @type {Outcome} */
  #opening = fault("the session has not opened");
  /** @type {{ dispose(): void } | undefined} */
  #registration;
  /** @type {string | undefined} Why children might not load the extension. */
  #unrequired;
  #self;
  #provider;
  #extension;

  /**
   * @param {Self} self
   * @param {Parameters<typeof requireInChildren>[0] | undefined} provider The `subagent` tool.
   * @param {string} extension The file that children must load.
   */
  constructor(self, provider, extension) {
    this.#self = self;
    this.#provider = provider;
    this.#extension = extension;
  }

  /** Whether the binary has accepted the session. */
  get isOpen() {
    return this.#opening.outcome === "answered";
  }

  /**
   * Gives what the agent should be told.
   * @param {exchange.Mode} mode
   */
  async open(mode) {
    try {
      this.guard ??= new Guard(await loadComponent(), this.#self);
      this.#opening = await this.guard.open(mode);
    } catch (cause) {
      this.#opening = fault(cause);
    }
    const { id, cwd, isChild, launch } = this.#self;
    if (this.#opening.outcome === "failed" && !launch && !hasShepherdFolder(cwd)) {
      this.#opening = { outcome: "outside" };
    }
    // A registration passes to every descendant, so only the root makes one.
    if (this.#provider && !isChild && this.#opening.outcome !== "outside") {
      try {
        this.#registration ??= await requireInChildren(this.#provider, id, this.#extension);
        this.#unrequired = undefined;
      } catch (cause) {
        this.#unrequired = fault(cause).reason;
      }
    }
    return this.#opening.outcome === "answered" ? this.#opening.context : undefined;
  }

  /**
   * Gives the reason to block a call, or none, having rewritten its input.
   * @param {ToolCall} call
   * @param {string} cwd
   * @param {(question: string) => Promise<boolean>} confirm
   * @returns {Promise<string | undefined>}
   */
  async judge(call, cwd, confirm) {
    if (READING_TOOLS.includes(call.toolName)) return undefined;
    if (this.#opening.outcome === "failed") await this.open("startup");
    if (this.#opening.outcome === "outside") return undefined;
    const mutates = MUTATING_TOOLS.includes(call.toolName);
    const obstacle = mutates ? await this.#obstacle(call) : undefined;
    if (obstacle) return obstacle;
    const result = (await this.guard?.resolve(call, cwd, confirm)) ?? this.#opening;
    const blocks = result.outcome === "refused" || (result.outcome === "failed" && mutates);
    return blocks ? result.reason : undefined;
  }

  async close() {
    this.#registration?.dispose();
    await this.guard?.close();
  }

  /** @param {ToolCall} call */
  async #obstacle({ toolName, input }) {
    const { isChild, launch } = this.#self;
    if (this.#opening.outcome === "refused") return this.#opening.reason;
    if (this.#opening.outcome === "failed" && isChild) return this.#opening.reason;
    // A child lacks the tool unless its agent lists it, but only a provider can have started it.
    if (!this.#provider && !launch) return UNAVAILABLE;
    if (toolName === TOOL && this.#unrequired) return this.#unrequired;
    const unrecorded = await this.guard?.children.settle();
    if (!unrecorded || DIAGNOSIS.test(String(input.command))) return undefined;
    return `A child's end is not yet recorded, and every call tries again. ${unrecorded}`;
  }
}

/**
 * Only for when the binary cannot be asked: a broken install must not touch other repositories.
 * @param {string} folder
 * @returns {boolean}
 */
function hasShepherdFolder(folder) {
  const above = dirname(folder);
  return existsSync(join(folder, ".shepherd")) || (above !== folder && hasShepherdFolder(above));
}
