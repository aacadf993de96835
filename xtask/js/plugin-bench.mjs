// Usage: bun plugin-bench.mjs ROUNDS, in a repository that is wired for OpenCode.
// Prints milliseconds as JSON: a coder's writes through the plugin, and the binary doing nothing.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { pathToFileURL } from "node:url";

const { Shepherd } = await import(pathToFileURL(".opencode/plugins/shepherd.js").href);
const sessions = { main: { id: "main" }, coder: { id: "coder", parentID: "main", agent: "shepherd-coder" } };
/** @param {{ path: { id: keyof sessions } }} request */
const get = async ({ path }) => ({ data: sessions[path.id] });
const plugin = await Shepherd({ client: { session: { get } }, directory: process.cwd() });
const [before, after] = [plugin["tool.execute.before"], plugin["tool.execute.after"]];

const args = { subagent_type: "shepherd-coder", prompt: "Scope: src/**" };
await before({ tool: "task", sessionID: "main", callID: "d" }, { args });
const part = { callID: "d", state: { status: "running", metadata: { sessionId: "coder" } } };
await plugin.event({ event: { type: "message.part.updated", properties: { part } } });
await plugin["chat.message"]({ sessionID: "coder" }, { message: {}, parts: [{ text: args.prompt }] });

const call = { tool: "write", sessionID: "coder", callID: "w" };
const content = "One line of an ordinary file.\n".repeat(50);
/** @param {string} filePath */
const write = (filePath) => before(call, { args: { filePath, content } });
await assert.rejects(write("stray.txt"), /SCOPE OVERFLOW/);

const steps = [
  () => write("src/notes.txt"),
  () => after(call, { output: "" }),
  async () => assert.equal(spawnSync("shepherd", ["--version"]).status, 0),
];
const samples = steps.map(() => /** @type {number[]} */ ([]));
for (let round = 0; round < Number(process.argv[2]); round++) {
  for (const [index, step] of steps.entries()) {
    const start = performance.now();
    await step();
    samples[index].push(performance.now() - start);
  }
}
console.log(JSON.stringify(samples));
