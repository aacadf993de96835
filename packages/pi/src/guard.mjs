// One agent's conversation with the binary. It knows nothing of Pi's events.

/** @import { Component, exchange } from "shepherd-guard-component-runtime" */
/** @import { Outcome } from "./native.mjs" */
/** @import { ToolCall } from "../types/extension.js" */

import { homedir } from "node:os";

import { Children } from "./children.mjs";
import { ask, fault, tell } from "./native.mjs";
import { TOOL, applyLaunch } from "./provider.mjs";

/** The tools whose changes are recorded. */
const WRITING_TOOLS = ["write", "edit", "bash"];

/**
 * What a host says of a session.
 * @typedef {object} Self
 * @property {string} id
 * @property {string} cwd
 * @property {boolean} isChild
 * @property {string} [carrier]
 * @property {exchange.Launch} [launch]
 */

export class Guard {
  #component;
  #self;
  #actor;
  /** @type {number | undefined} Which of its lives this is, once a child has started. */
  #revision;
  /** @type {Set<string>} The allowed calls that may write, until they return. */
  #writing = new Set();
  /** @type {string[]} What the agent is still to be told. */
  #notices = [];
  children = new Children({
    plan: (signal) => this.#plan(signal),
    send: async (operation) => {
      const result = await this.#send(operation);
      if (result.outcome === "answered" && result.context) this.#notices.push(result.context);
      return result;
    },
  });

  /**
   * @param {Component} component
   * @param {Self} self
   */
  constructor(component, self) {
    const { id, isChild, carrier, launch } = self;
    this.#component = component;
    this.#self = self;
    this.#actor = isChild
      ? component.canonicalIdentity("pi", launch?.session ?? id, id, carrier)
      : component.canonicalIdentity("pi", id, undefined, undefined);
  }

  /**
   * Binds a main agent, or shows a child's ticket.
   * @param {exchange.Mode} mode
   * @returns {Promise<Outcome>}
   */
  async open(mode) {
    const { carrier, launch } = this.#self;
    const result = await this.#follow({ tag: "opened", val: { mode, carrier, launch } });
    if (result.outcome === "answered" && result.answer.tag === "start") {
      this.#revision = result.answer.val.revision;
    }
    return result;
  }

  /**
   * Judges a tool call, and rewrites its input to the terms on which it may run.
   * @param {ToolCall} call
   * @param {string} cwd
   * @param {(question: string) => Promise<boolean>} confirm
   * @returns {Promise<Outcome>}
   */
  async resolve({ toolName: name, toolCallId: call, input }, cwd, confirm) {
    // The binary knows the child that a message is for by its ticket, not by the provider's id.
    const isMessage = name === TOOL && Boolean(input.message && input.id);
    const to = isMessage ? this.children.named(String(input.id)) : undefined;
    const shown = to ? { ...input, id: to.launch.ticket } : input;
    const tool = { name, input: JSON.stringify(shown), home: homedir() };
    const result = await this.#send({ tag: "resolve", val: tool }, call, cwd);
    if (result.outcome !== "answered" || result.answer.tag !== "resolve") return result;
    if (result.context) this.#notices.push(result.context);
    const { ask, command, prompt, launch } = result.answer.val;
    if (ask && !(await confirm(ask.question))) return { outcome: "refused", reason: ask.refusal };
    if (WRITING_TOOLS.includes(name)) this.#writing.add(call);
    if (command) input.command = command;
    if (prompt) input.task = prompt;
    if (launch) {
      applyLaunch(input, launch);
      this.children.launched(call, launch);
    }
    return name === TOOL && input.action === "resume" ? this.#resume(call, input, result) : result;
  }

  /**
   * Has the changes of a call that has run recorded.
   * @param {string} call
   */
  async returned(call) {
    if (!this.#writing.delete(call)) return;
    const { cwd, launch } = this.#self;
    await tell({ returned: call, actor: this.#actor, cwd }, launch?.project ?? cwd);
  }

  /** Gives what the agent is still to be told, once. */
  takeNotices() {
    return this.#notices.splice(0).join("\n");
  }

  /** Records what is outstanding and, for a child, its own end. */
  async close() {
    await this.children.settle();
    const { launch } = this.#self;
    if (launch && this.#revision !== undefined) {
      await this.#follow({ tag: "closing", val: { launch, revision: this.#revision } });
    }
  }

  /**
   * A child that was launched before Pi last started is not known here. It takes its job again,
   * or is refused it, when it shows its ticket.
   * @param {string} call
   * @param {Record<string, unknown>} input
   * @param {Outcome} allowed
   */
  async #resume(call, input, allowed) {
    const life = this.children.named(String(input.id));
    if (!life) return allowed;
    const result = await this.#follow({ tag: "resuming", val: life }, call);
    if (result.outcome === "answered" && result.answer.tag === "resume") {
      this.children.resumed(call, life, result.answer.val);
    }
    return result;
  }

  /**
   * @param {exchange.Signal} signal
   * @param {string} [call]
   * @returns {Promise<Outcome>}
   */
  async #follow(signal, call) {
    const operation = this.#plan(signal);
    if (!operation) return fault(`the component has no step for "${signal.tag}"`);
    return this.#send(operation, call);
  }

  /** @param {exchange.Signal} signal */
  #plan(signal) {
    try {
      const step = this.#component.plan(this.#actor, signal);
      return step.tag === "send" ? step.val : undefined;
    } catch {
      return undefined;
    }
  }

  /**
   * @param {exchange.Operation} operation
   * @param {string} [call]
   * @returns {Promise<Outcome>}
   */
  async #send(operation, call, cwd = this.#self.cwd) {
    const { place = {}, project = this.#self.cwd } = this.#self.launch ?? {};
    const request = { actor: this.#actor, place, call, cwd, operation };
    const result = await ask(this.#component, request, project);
    // A child with a ticket was given a job, and is not set free when its project goes missing.
    return result.outcome === "outside" && this.#self.launch
      ? fault(`${project} no longer uses Shepherd`)
      : result;
  }
}
