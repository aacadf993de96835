import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { MAX_ROWS, MAX_TRIES } from "../src/children.mjs";
import { MAX_HEADER_BYTES } from "../src/session-file.mjs";
import { CODER, Project } from "./support.mjs";

const FAILURE = '{"outcome":"failed","reason":"the disk is full"}';

async function mainAndCoder(t) {
  const project = new Project(t);
  const main = await project.open();
  return { project, main, coder: await main.dispatch("a/**") };
}

test("each kind of true row frees the scope, with one request however often it comes", async (t) => {
  const project = new Project(t);
  const main = await project.open();
  for (const report of [
    (coder) => main.complete(coder),
    ({ id, launched }) => {
      const row = { runId: launched.run, taskIndex: 0, agent: CODER, sessionFile: project.sessionFile(id) };
      main.bus.emit("subagent:foreground-complete", row);
    },
  ]) {
    const coder = await main.dispatch("a/**");
    const before = project.requests("stop").length;
    for (let round = 0; round < 2; round++) {
      report(coder);
      report(coder);
      assert.equal(await main.write("x"), "allowed");
    }
    assert.equal(project.requests("stop").length, before + 1);
    assert.equal(await main.findsClaimed("a/**"), false);
  }
});

test("a foreground result ends its child, unless the child has detached", async (t) => {
  const project = new Project(t);
  const main = await project.open();
  for (const detached of [false, true]) {
    const [input, toolCallId] = [{ agent: CODER, task: "Scope: a/**" }, `detached-${detached}`];
    await main.call("subagent", input, toolCallId);
    const { id } = await project.open({ carrier: CODER, bindings: input.options.extensionBindings });
    const results = [{ index: 0, agent: CODER, sessionFile: project.sessionFile(id), detached }];
    await main.fire("tool_result", { toolCallId, details: { runId: toolCallId, results } });
    await main.fire("tool_execution_end", { toolCallId });
    assert.equal(await main.findsClaimed("a/**"), detached);
  }
});

test("forged rows and odd session files neither block nor stop anyone", async (t) => {
  const { project, main, coder } = await mainAndCoder(t);
  const sibling = await main.dispatch("b/**");
  const [link, fifo] = ["link", "fifo"].map((name) => join(project.scratch, name));
  fs.symlinkSync(project.sessionFile(coder.id), link);
  execFileSync("mkfifo", [fifo]);
  const header = (fields) => `${JSON.stringify({ type: "session", id: coder.id, ...fields })}\n`;
  const files = [
    link,
    fifo,
    project.scratch,
    join(project.scratch, "absent"),
    project.sessionFile(sibling.id),
    project.sessionFile(main.id),
    project.sessionFile("stranger"),
    project.file("message", header({ type: "message" })),
    project.file("long", header({ padding: "x".repeat(MAX_HEADER_BYTES) })),
    7,
  ];
  const rows = [{ runId: "other" }, { runId: sibling.launched.run }, { index: 1 }, { index: 2 ** 32 }, { agent: "worker" }];
  for (const row of [...rows, ...files.map((sessionFile) => ({ sessionFile }))]) main.complete(coder, row);
  for (const name of main.bus.eventNames()) {
    for (const event of [null, "text", { runId: {} }, { runId: coder.launched.run, results: [null] }]) main.bus.emit(name, event);
  }
  main.bus.emit("subagent:async-started", { id: coder.launched.run, runId: coder.launched.run });
  sibling.complete(coder);

  for (let round = 0; round < MAX_TRIES; round++) assert.equal(await main.write("x"), "allowed");
  const asked = project.requests("stop").length;
  assert.equal(await main.write("x"), "allowed");
  assert.equal(project.requests("stop").length, asked, "a row had more than its tries");
  assert.deepEqual([await main.findsClaimed("a/**"), await main.findsClaimed("b/**")], [true, true]);
  main.complete(coder);
  assert.deepEqual([await main.findsClaimed("a/**"), await main.findsClaimed("b/**")], [false, true]);
});

test("a flood costs bounded work, and does not drown a true row", async (t) => {
  const { project, main, coder } = await mainAndCoder(t);
  const sibling = await main.dispatch("b/**");
  main.complete(sibling);
  for (let n = 0; n < 10_000; n++) main.bus.emit("subagent:process-terminal", { runId: `stranger-${n}` });
  assert.equal(await main.findsClaimed("b/**"), false);

  const undo = project.can("stop", '{"outcome":"refused","reason":"no such child"}');
  const before = project.requests("stop").length;
  for (let n = 0; n < 3 * MAX_ROWS; n++) main.complete(coder, { sessionFile: project.sessionFile(`fake-${n}`) });
  assert.equal(await main.write("x"), "allowed");
  assert.equal(project.requests("stop").length - before, 2 * MAX_ROWS);
  undo();
});

test("a failed stop blocks mutation until exactly that stop is recorded", async (t) => {
  const { project, main, coder } = await mainAndCoder(t);
  const repair = project.can("stop", FAILURE);
  main.complete(coder);
  for (let round = 0; round <= MAX_TRIES; round++) {
    assert.match(await main.write("x"), /not yet recorded.*the disk is full/);
    main.complete(coder);
    main.complete(coder, { sessionFile: project.sessionFile("stranger") });
    main.bus.emit("subagent:process-terminal", { runId: coder.launched.run });
  }
  assert.match(await main.call("bash", { command: "touch x" }), /not yet recorded/);
  assert.equal(await main.call("bash", { command: "shepherd doctor" }), "allowed");
  assert.equal(await main.call("read", { path: "x" }), "allowed");

  repair();
  assert.equal(await main.write("x"), "allowed");
  const [first, ...retries] = project.requests("stop");
  assert.equal(first.operation.stop.child, coder.id);
  assert.deepEqual(retries, retries.map(() => first));
  assert.equal(await main.findsClaimed("a/**"), false);
});

test("a row with only a run blocks nothing when the binary cannot be asked", async (t) => {
  const { project, main, coder } = await mainAndCoder(t);
  project.can("stop", FAILURE);
  main.bus.emit("subagent:process-terminal", { runId: coder.launched.run });
  assert.equal(await main.write("x"), "allowed");
});

test("a child that dies before it starts frees its scope, even if the row outruns the result", async (t) => {
  const main = await new Project(t).open();
  await main.call("subagent", { agent: CODER, task: "Scope: a/**" }, "call");
  main.bus.emit("subagent:process-terminal", { runId: "run" });
  await main.fire("tool_result", { toolCallId: "call", details: { asyncId: "run" } });
  assert.equal(await main.findsClaimed("a/**"), false);
});

test("late news of an earlier life does not stop a resumed child", async (t) => {
  const { project, main, coder } = await mainAndCoder(t);
  const resume = () => ({ action: "resume", id: coder.launched.run.slice(0, -2), message: "More." });
  assert.match(await main.call("subagent", resume()), /still at work/);
  main.complete(coder);
  const rival = await main.dispatch("a/file.txt");
  assert.match(await main.call("subagent", resume()), /claim-overlap/);
  await rival.fire("session_shutdown");

  const runId = await main.background(resume());
  const again = await project.open({ ...coder.launched, id: coder.id });
  main.complete(coder);
  await coder.fire("session_shutdown");
  assert.equal(await main.findsClaimed("a/**"), true);
  assert.equal(await again.write("a/x"), "allowed");
  main.complete(coder, { runId });
  assert.equal(await main.findsClaimed("a/**"), false);
});

test("a child resumed by a parent that has restarted takes its job by its ticket", async (t) => {
  const { project, main, coder } = await mainAndCoder(t);
  await coder.fire("session_shutdown");
  const restarted = await project.open({ id: main.id });
  await restarted.background({ action: "resume", id: coder.launched.run, message: "More." });
  const again = await project.open({ ...coder.launched, id: coder.id });
  assert.equal(await restarted.findsClaimed("a/**"), true);
  await again.fire("session_shutdown");
  assert.equal(await restarted.findsClaimed("a/**"), false);
});
