// Usage: node content.mjs RUNTIME OUT
// Compiles Pi's agents, prompts and skills into OUT with the staged runtime package.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

const [runtime, out] = process.argv.slice(2);
/** @type {typeof import("shepherd-guard-component-runtime")} */
const { loadComponent } = await import(pathToFileURL(join(runtime, "index.mjs")).href);

for (const { path, text } of (await loadComponent()).compile("pi", []).files) {
  mkdirSync(dirname(join(out, path)), { recursive: true });
  writeFileSync(join(out, path), text);
}
