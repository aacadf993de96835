import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { loadComponent } from "shepherd-guard-component-runtime";

import { ask } from "../src/native.mjs";
import { BINARY, Project, setEnv } from "./support.mjs";

/** The fields of every response, each with another value of the right type. */
const COMMON = {
  "actor.harness": "codex",
  "actor.session": "other",
  "actor.agent": "other",
  "actor.role": "critic",
  "place.lane": "other",
  "place.run": "other",
  call: "other",
};

const OWN = {
  bind: { mode: "compact" },
  resolve: { tool: "edit", paths: ["/other"] },
  start: { ticket: "other", carrier: "worker", parent: "other", model: "other" },
  resume: { ticket: "other", resumed: "other" },
  stop: { ticket: "other", carrier: "worker", child: "other", revision: 7 },
};

function changed(response, path, value) {
  const copy = structuredClone(response);
  const keys = path.split(".");
  keys.slice(0, -1).reduce((object, key) => object[key], copy)[keys.at(-1)] = value;
  return copy;
}

/** One request of each operation as the extension sends it, with the binary's answer. */
async function exchanges(project) {
  const main = await project.open();
  const coder = await main.dispatch("a/**");
  await coder.write("a/new.txt");
  main.complete(coder);
  await main.background({ action: "resume", id: coder.launched.run, message: "More." });
  const requests = Object.fromEntries(Object.keys(OWN).map((name) => [name, project.requests(name).at(-1)]));
  requests.resolve = project.requests("resolve").at(-2);
  requests.stop.operation.stop.revision = 1;
  return Object.keys(OWN).toSorted((a, b) => (a === "resume") - (b === "resume")).map((name) => {
    const options = { input: JSON.stringify(requests[name]), cwd: project.root };
    return [name, requests[name], JSON.parse(execFileSync(BINARY, ["dispatch", name], options))];
  });
}

test("changing any one correlated field of any response is refused", async (t) => {
  const [project, component] = [new Project(t), await loadComponent()];
  const all = await exchanges(project);
  for (const [tag, sent, real] of all) {
    const fields = sent.operation[tag];
    const val = tag === "resolve" ? { ...fields, input: JSON.stringify(fields.input) } : fields;
    // A run is compared only when the request gives one.
    const request = { ...sent, place: { run: "run" }, operation: { tag, val } };
    const response = changed(real, "place.run", "run");
    const answer = (printed) => {
      project.can(tag, JSON.stringify(printed));
      return ask(component, request, project.root);
    };
    assert.equal((await answer(response)).outcome, "answered", tag);

    const own = Object.entries(OWN[tag]).map(([field, value]) => [`operation.${tag}.${field}`, value]);
    const another = all.find(([name]) => name !== tag)[2].operation;
    for (const [path, value] of [...Object.entries(COMMON), ...own, ["operation", another]]) {
      const { reason } = await answer(changed(response, path, value));
      assert.match(String(reason), new RegExp(`another ${path.split(".").at(-1)} than`), `${tag}: ${path}`);
    }
  }
});

test("an answer that is wrong, cut short or absent blocks writing but not reading", async (t) => {
  const project = new Project(t);
  const main = await project.open();
  const coder = await main.dispatch("a/**");
  await coder.write("a/new.txt");
  const options = { input: JSON.stringify(project.requests("resolve").at(-1)), cwd: project.root };
  const allowed = execFileSync(BINARY, ["dispatch", "resolve"], options).toString();

  for (const text of [allowed, allowed.slice(0, 40), "", "null", "{}", '{"outcome":"answered"}', '{"outcome":"outside"}']) {
    project.can("resolve", text);
    assert.match(await coder.write("b/new.txt"), /Shepherd has a fault/, text);
    assert.equal(await coder.call("read", { path: "b/file.txt" }), "allowed");
  }
});

test("a trap refuses the call, and the next call gets a new instance", async (t) => {
  const project = new Project(t);
  const real = new URL("runtime/shepherd.js", import.meta.resolve("shepherd-guard-component-runtime"));
  const module = project.file(
    "trapping.mjs",
    `import fs from "node:fs";
    import * as real from "${real}";
    export function instantiate(_, imports) {
      const exports = real.instantiate((name) => new WebAssembly.Module(fs.readFileSync(new URL(name, "${real}"))), imports);
      let dead = false;
      const check = (request, response) => {
        dead ||= JSON.stringify(request).includes("trap.txt");
        if (dead) throw new WebAssembly.RuntimeError("unreachable");
        return exports.exchange.check(request, response);
      };
      return { ...exports, exchange: { ...exports.exchange, check } };
    }`,
  );
  setEnv(t, "SHEPHERD_COMPONENT_MODULE", module);
  const main = await project.open();
  assert.match(await main.write("trap.txt"), /the component failed: RuntimeError/);
  assert.equal(await main.write("fine.txt"), "allowed");
});
