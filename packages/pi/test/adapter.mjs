import assert from "node:assert/strict";
import { test } from "node:test";

import { createAdapter } from "../src/adapter.mjs";
import { Project } from "./support.mjs";

const ENVELOPE = { capabilities: ["read", "shell", "write"], bindings: true, models: true, resume: true, stop: true };

test("an embedder's children are guarded from spawn to stop and again when resumed", async (t) => {
  const project = new Project(t);
  let [spawned, child] = [];
  const start = async (run) => {
    child = await project.open({ id: "child", carrier: spawned.agent, bindings: spawned.bindings });
    return run;
  };
  const provider = {
    envelope: ENVELOPE,
    spawn: (asked) => ((spawned = asked), start("first")),
    resume: () => start("second"),
    stop: async () => project.sessionFile("child"),
  };
  const adapter = await createAdapter(provider, { session: "embedder", cwd: project.root });
  const other = await project.open();

  const run = await adapter.spawn("coder", "Scope: a/**");
  assert.deepEqual([spawned.agent, spawned.model], ["shepherd:coder", "p/m"]);
  assert.match(await child.write("b/x"), /SCOPE OVERFLOW/);
  await assert.rejects(adapter.spawn("coder", "Scope: a/x.txt"), /claim-overlap/);
  await adapter.stop(run);
  assert.equal(await other.findsClaimed("a/**"), false);
  const again = await adapter.resume(run, "More.");
  assert.equal(await other.findsClaimed("a/**"), true);
  await adapter.stop(again);
  assert.equal(await other.findsClaimed("a/**"), false);
});

test("a provider that lacks what a role needs is not called, and one that fails leaves no claim", async (t) => {
  const project = new Project(t);
  const provider = { envelope: { ...ENVELOPE, bindings: false }, spawn: () => Promise.reject(new Error("no room")) };
  const adapter = await createAdapter(provider, { session: "embedder", cwd: project.root });
  await assert.rejects(adapter.spawn("engineer", "Scope: a/**"), /lacks dispatch, bindings\./);
  provider.envelope = ENVELOPE;
  await assert.rejects(adapter.spawn("coder", "Scope: a/**"), /no room/);
  assert.equal(await (await project.open()).findsClaimed("a/**"), false);
});
