// Usage: node transpile.mjs OUT [CORE.wasm]
// Writes the component's declarations into OUT and, given the built module, the component itself.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { generateHostTypes, transpileBytes, writeFiles } from "@bytecodealliance/jco-transpile";
import { componentNew } from "@bytecodealliance/jco-transpile/wasm-tools";

const [outDir, core] = process.argv.slice(2);
const wit = fileURLToPath(new URL("../../crates/component/wit", import.meta.url));
const options = { name: "shepherd", outDir };

if (core) {
  const component = await componentNew(readFileSync(core), []);
  const { files } = await transpileBytes(component, {
    ...options,
    instantiation: "sync",
    wasiShim: false,
    minify: true,
  });
  await writeFiles(files);
} else {
  await writeFiles(await generateHostTypes(wit, { ...options, instantiation: { tag: "sync" } }));
}
