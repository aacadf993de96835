// A stand-in for Pi's API round the real extension, component and binary.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { EventEmitter } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import shepherd from "../src/extension.mjs";

export const BINARY = process.env.SHEPHERD_NATIVE_BIN || "shepherd";
export const CODER = "shepherd:coder";

const CONFIG = '[model_targets.pi]\neconomy = "p/s"\nstandard = "p/m"\nreasoning-high = "p/l"\n';

/** Records each exchange, and prints `canned-OPERATION` in place of the binary's answer. */
const WRAPPER = `#!/bin/sh
here=$(dirname "$0")
cat > "$here/request-$2"
cat "$here/request-$2" >> "$here/all-$2" && echo >> "$here/all-$2"
if [ -e "$here/canned-$2" ]; then exec cat "$here/canned-$2"; fi
exec "${BINARY}" "$@" < "$here/request-$2"
`;

let serial = 0;

/** Sets a variable until the test ends. */
export function setEnv(t, name, value) {
  process.env[name] = value;
  t.after(() => delete process.env[name]);
}

/** A scratch repository, beside a folder for everything else. */
export class Project {
  constructor(t, { initialised = true } = {}) {
    this.scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "shepherd-pi-")));
    t.after(() => fs.rmSync(this.scratch, { recursive: true }));
    this.root = join(this.scratch, "repo");
    execFileSync("git", ["init", "-q", this.root]);
    if (initialised) this.init();
    setEnv(t, "SHEPHERD_NATIVE_BIN", this.file("wrapper", WRAPPER));
  }

  init() {
    fs.mkdirSync(join(this.root, ".shepherd"));
    fs.writeFileSync(join(this.root, ".shepherd/shepherd.toml"), CONFIG);
  }

  file(name, text) {
    fs.writeFileSync(join(this.scratch, name), text, { mode: 0o755 });
    return join(this.scratch, name);
  }

  sessionFile(id) {
    return this.file(`${id}.jsonl`, `${JSON.stringify({ type: "session", version: 3, id })}\n`);
  }

  /** Answers `operation` with `text` until the returned function is called. */
  can(operation, text) {
    const file = this.file(`canned-${operation}`, text);
    return () => fs.rmSync(file);
  }

  requests(operation) {
    const file = join(this.scratch, `all-${operation}`);
    const lines = fs.existsSync(file) ? fs.readFileSync(file, "utf8").trimEnd().split("\n") : [];
    return lines.map((line) => JSON.parse(line));
  }

  /** Starts a session. With `bindings` or `carrier` it is a child. */
  async open({ id = `agent-${++serial}`, cwd = this.root, tools = () => [{ name: "subagent" }], bindings, carrier } = {}) {
    const agent = new Agent(this, { id, cwd, tools, carrier });
    if (bindings) process.env.PI_SUBAGENT_EXTENSION_BINDINGS = JSON.stringify(bindings);
    shepherd(agent.pi);
    delete process.env.PI_SUBAGENT_EXTENSION_BINDINGS;
    await agent.fire("session_start", { reason: "startup" });
    return agent;
  }
}

class Agent {
  handlers = new Map();
  bus = new EventEmitter();

  constructor(project, { id, cwd, tools, carrier }) {
    Object.assign(this, { project, id });
    this.pi = { on: (name, handler) => this.handlers.set(name, handler), events: this.bus, getAllTools: tools };
    const prompt = carrier ? `You help.\n\n<active_agent name="${carrier}"/>\n\nWork.` : "You help.";
    this.context = { cwd, sessionManager: { getSessionId: () => id }, getSystemPrompt: () => prompt };
  }

  fire(name, event) {
    return this.handlers.get(name)(event, this.context);
  }

  /** Gives the reason for which the call is blocked, or "allowed". */
  async call(toolName, input, toolCallId = `call-${++serial}`) {
    const verdict = await this.fire("tool_call", { toolName, toolCallId, input });
    return verdict?.block ? verdict.reason : "allowed";
  }

  write(path) {
    return this.call("write", { path, content: "text\n" });
  }

  /** Makes a `subagent` call that must be allowed, and reports it as running in the background. */
  async background(input) {
    const [toolCallId, run] = [`call-${++serial}`, `run-${serial}-of-${this.id}`];
    assert.equal(await this.call("subagent", input, toolCallId), "allowed");
    await this.fire("tool_result", { toolCallId, details: { runId: run, asyncId: run, results: [] } });
    await this.fire("tool_execution_end", { toolCallId });
    return run;
  }

  /** Launches a child, and gives its run and what the provider would hand it. */
  async launch(scope, agent = CODER) {
    const input = { agent, task: `Work.\nScope: ${scope}` };
    const run = await this.background(input);
    return { run, carrier: input.agent, bindings: input.options.extensionBindings };
  }

  /** Launches a child and starts it. */
  async dispatch(scope, agent) {
    const launched = await this.launch(scope, agent);
    return Object.assign(await this.project.open(launched), { launched });
  }

  /** Says that `child` has ended, with any of the row's fields replaced. */
  complete(child, { runId = child.launched.run, ...fields } = {}) {
    const row = { index: 0, agent: child.launched.carrier, sessionFile: this.project.sessionFile(child.id) };
    this.bus.emit("subagent:async-complete", { runId, results: [{ ...row, ...fields }] });
  }

  /** Whether a live claim keeps this agent from handing out `scope`. */
  async findsClaimed(scope) {
    const toolCallId = `call-${++serial}`;
    const verdict = await this.call("subagent", { agent: CODER, task: `Scope: ${scope}` }, toolCallId);
    await this.fire("tool_execution_end", { toolCallId });
    assert.match(verdict, /^allowed$|claim-overlap/);
    return verdict !== "allowed";
  }
}
