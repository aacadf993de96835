// Usage: node bench.mjs MODULES load | node bench.mjs MODULES write ROUNDS
// Prints milliseconds as JSON. MODULES holds both packages, and the current folder uses Shepherd.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";

const [modules, subject, rounds] = process.argv.slice(2);

/** @param {string} path */
const load = (path) => import(pathToFileURL(join(modules, path)).href);

/** @param {() => Promise<unknown>} work */
async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** From nothing imported to an instance that can be called, and then its first answer. */
async function loadComponent() {
  const start = performance.now();
  const component = await (await load("shepherd-guard-component-runtime/index.mjs")).loadComponent();
  const loaded = performance.now() - start;
  return [loaded, await time(async () => assert.equal(component.canonicalIdentity("pi", "s").session, "s"))];
}

/** A coder's write through the extension, and the binary started to do nothing, in turn. */
async function writes() {
  const { Session } = await load("shepherd-guard-pi/src/session.mjs");
  const cwd = process.cwd();
  const main = new Session({ id: "main", cwd, isChild: false }, {});
  await main.open("startup");
  const input = { agent: "shepherd:coder", task: "Scope: src/**" };
  assert.equal(await main.judge({ toolName: "subagent", toolCallId: "d", input }, cwd), undefined);
  const [launch] = Object.values(Object(input).options.extensionBindings);
  const coder = new Session({ id: "coder", cwd, isChild: true, carrier: input.agent, launch }, {});
  await coder.open("startup");

  const content = "One line of an ordinary file.\n".repeat(50);
  /** @param {string} path */
  const write = (path) => coder.judge({ toolName: "write", toolCallId: "w", input: { path, content } }, cwd);
  assert.match(await write("stray.txt"), /SCOPE OVERFLOW/);
  /** @type {number[][]} */
  const [guarded, bare] = [[], []];
  for (let round = 0; round < Number(rounds); round++) {
    guarded.push(await time(async () => assert.equal(await write("src/notes.txt"), undefined)));
    bare.push(await time(() => promisify(execFile)("shepherd", ["--version"])));
  }
  return [guarded, bare];
}

console.log(JSON.stringify(subject === "load" ? await loadComponent() : await writes()));
