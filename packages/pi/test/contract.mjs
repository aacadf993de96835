import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { MAX_ROWS, MAX_TRIES } from "../src/children.mjs";
import { BINDINGS_KEY, TOOL, UNAVAILABLE } from "../src/provider.mjs";
import { MAX_HEADER_BYTES } from "../src/session-file.mjs";
import { MUTATING_TOOLS, READING_TOOLS } from "../src/session.mjs";
import { Project } from "./support.mjs";

const at = (path) => new URL(`../${path}`, import.meta.url);
const read = (path) => fs.readFileSync(at(path), "utf8");
const contract = JSON.parse(read("shepherd.pi.json"));

test("the code does what shepherd.pi.json says", async (t) => {
  const project = new Project(t);
  const main = await project.open();
  const coder = await main.dispatch("a/**");
  await coder.fire("session_shutdown");
  await main.background({ action: "resume", id: coder.launched.run, message: "More." });
  const logs = fs.readdirSync(project.scratch).filter((name) => name.startsWith("all-"));

  assert.deepEqual(logs.map((name) => name.slice("all-".length)).sort(), contract.native.operations);
  assert.deepEqual([...main.handlers.keys()], contract.events);
  assert.deepEqual({ reading: READING_TOOLS, mutating: MUTATING_TOOLS }, contract.tools);
  const completions = main.bus.eventNames();
  assert.deepEqual({ tool: TOOL, bindings: BINDINGS_KEY, unavailable: UNAVAILABLE, completions }, contract.provider);
  assert.deepEqual({ max_rows: MAX_ROWS, max_tries: MAX_TRIES, max_header_bytes: MAX_HEADER_BYTES }, contract.stops);
});

test("the package holds all that its manifest lists, and each agent reloads the extension", () => {
  const { pi } = JSON.parse(read("package.json"));
  const counts = [pi.skills, pi.prompts, pi.subagents.agents].map(([folder]) => fs.readdirSync(at(folder)).length);
  assert.deepEqual(counts, [9, 9, 7]);
  for (const name of fs.readdirSync(at("agents"))) {
    const field = (key) => new RegExp(`^${key}: (.*)$`, "m").exec(read(`agents/${name}`))[1];
    assert.equal(at(`agents/${field("extensions")}`).href, at(pi.extensions[0]).href);
    assert.ok(field("tools").split(", ").includes(contract.provider.tool));
    assert.deepEqual({ model: field("model"), max_depth: Number(field("maxSubagentDepth")) }, contract.agents);
  }
});
