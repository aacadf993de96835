import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { UNAVAILABLE } from "../src/provider.mjs";
import { CODER, Project, setEnv } from "./support.mjs";

const UNTIED = /missing-native-dispatch/;

test("with no provider or a malformed list, reading works and writing gives the remediation", async (t) => {
  const project = new Project(t);
  const throws = () => assert.fail("no list");
  for (const tools of [() => [], () => [{ name: "Subagent" }, { name: "subagents" }, null], () => "subagent", () => null, throws]) {
    const main = await project.open({ tools });
    for (const tool of ["write", "edit", "bash"]) {
      assert.equal(await main.call(tool, { path: "x", command: "true" }), UNAVAILABLE);
    }
    assert.equal(await main.call("grep", { pattern: "x" }), "allowed");
  }
});

test("a repository without Shepherd is unaffected, even by a broken install, until it is set up", async (t) => {
  const project = new Project(t, { initialised: false });
  const main = await project.open();
  const input = { agent: "worker", gate: "true" };
  assert.equal(await main.call("subagent", input), "allowed");
  assert.deepEqual(input, { agent: "worker", gate: "true" });
  assert.equal(await (await project.open({ carrier: "worker", tools: () => [] })).write("x"), "allowed");
  assert.deepEqual(project.requests("resolve"), []);

  const wrapper = process.env.SHEPHERD_NATIVE_BIN;
  process.env.SHEPHERD_NATIVE_BIN = join(project.scratch, "absent");
  assert.equal(await (await project.open()).write("x"), "allowed");
  process.env.SHEPHERD_NATIVE_BIN = wrapper;

  project.init();
  await main.fire("before_agent_start", {});
  assert.match(await main.call("subagent", input), /unguarded-tool/);
});

test("a missing binary or component blocks writing until it is back", async (t) => {
  const project = new Project(t);
  for (const variable of ["SHEPHERD_NATIVE_BIN", "SHEPHERD_COMPONENT_MODULE"]) {
    const before = process.env[variable] ?? "";
    setEnv(t, variable, join(project.scratch, "absent"));
    const main = await project.open();
    assert.match(await main.write("x"), /Shepherd has a fault.*absent/);
    assert.equal(await main.call("read", { path: "x" }), "allowed");
    process.env[variable] = before;
    assert.equal(await main.write("x"), "allowed");
  }
});

test("a child with no ticket, another's ticket or an unknown carrier is never taken for the root", async (t) => {
  const project = new Project(t);
  const main = await project.open();
  const { launched: used } = await main.dispatch("a/**");
  const unused = await main.launch("b/**");
  const forged = (fields) => ({ "shepherd/1": { ...unused.bindings["shepherd/1"], ...fields } });
  for (const child of [
    { carrier: "worker" },
    { carrier: CODER },
    { bindings: { "other/1": {} } },
    used,
    { bindings: unused.bindings },
    { ...unused, carrier: "worker" },
    { ...unused, carrier: "shepherd:engineer" },
    { ...unused, bindings: forged({ ticket: "0".repeat(32) }) },
    { ...unused, bindings: forged({ session: "other" }) },
  ]) {
    const agent = await project.open(child);
    for (const path of ["a/x", "b/x"]) assert.match(await agent.write(path), UNTIED, JSON.stringify(child));
    assert.equal(await agent.call("read", { path: "a/x" }), "allowed");
  }
  assert.match(await (await project.open({ carrier: CODER, bindings: { "shepherd/1": 7 } })).write("b/x"), /fault/);
  assert.equal(await (await project.open(unused)).write("b/x"), "allowed");
});

test("a child keeps its job in a folder outside the repository, and is told of it", async (t) => {
  const project = new Project(t);
  const main = await project.open();
  const coder = await project.open({ ...(await main.launch("a/**", "coder")), cwd: project.scratch });
  assert.equal(await coder.write("repo/a/x"), "allowed");
  assert.match(await coder.write("repo/b/x"), /SCOPE OVERFLOW/);
  const sections = {};
  await coder.fire("before_agent_start", { systemPromptOptions: { sections } });
  assert.match(sections.shepherd, /a\/\*\*/);
});

test("a write of 50 MB is judged like any other", async (t) => {
  const main = await new Project(t).open();
  const coder = await main.dispatch("a/**");
  assert.equal(await coder.call("write", { path: "a/big", content: "x".repeat(50e6) }), "allowed");
});
