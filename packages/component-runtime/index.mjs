/** @import { Component, Exports } from "./types.js" */

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

/** The component did not answer. A host must refuse whatever it was asking about. */
export class ComponentFault extends Error {}

/** The component answered with the error case of a `result`. */
export class ComponentRejection extends Error {}

/** @type {Map<string, WebAssembly.Module>} */
const compiled = new Map();

/** @param {URL} url */
function compile(url) {
  const module = compiled.get(url.href) ?? new WebAssembly.Module(readFileSync(url));
  compiled.set(url.href, module);
  return module;
}

/** Compiles the built-in module on another thread, while this one parses the glue. */
async function precompile() {
  const url = new URL("./runtime/shepherd.core.wasm", import.meta.url);
  if (!compiled.has(url.href)) compiled.set(url.href, await WebAssembly.compile(readFileSync(url)));
}

// The glue tries `WebAssembly.promising` on each export, and drops the result. Where that is missing,
// the exception makes V8 parse all the glue again, which takes longer than the rest of loading.
const shim = { globals: { WebAssembly: Object.create(WebAssembly, { promising: { value: () => {} } }) } };

/** @returns {Promise<Component>} */
export async function loadComponent() {
  const replacement = process.env.SHEPHERD_COMPONENT_MODULE;
  const glue = replacement
    ? pathToFileURL(replacement)
    : new URL("./runtime/shepherd.js", import.meta.url);
  /** @type {[typeof import("./runtime/shepherd.js"), unknown]} */
  const [{ instantiate }] = await Promise.all([import(glue.href), replacement || precompile()]);
  const fresh = () => instantiate((name) => compile(new URL(name, glue)), {}, undefined, { shim });
  /** @type {Exports | undefined} */
  let instance = fresh();

  /**
   * @template {unknown[]} Arguments, Result
   * @param {(exports: Exports) => (...args: Arguments) => Result} pick
   * @returns {(...args: Arguments) => Result}
   */
  function guarded(pick) {
    return (...args) => {
      try {
        return pick((instance ??= fresh()))(...args);
      } catch (cause) {
        if (cause instanceof Error && "payload" in cause) {
          throw new ComponentRejection(String(cause.payload));
        }
        // An instance that trapped, or was left halfway through a call, can never be used again.
        instance = undefined;
        throw new ComponentFault(`the component failed: ${cause}`, { cause });
      }
    };
  }

  return {
    judge: guarded(({ guard }) => guard.judge),
    judgeText: guarded(({ guard }) => guard.judgeText),
    canonicalIdentity: guarded(({ exchange }) => exchange.canonicalIdentity),
    plan: guarded(({ exchange }) => exchange.plan),
    unmetNeeds: guarded(({ exchange }) => exchange.unmetNeeds),
    check: guarded(({ exchange }) => exchange.check),
    compile: guarded(({ content }) => content.compile),
    hosts: guarded(({ content }) => content.hosts),
    compileFor: guarded(({ content }) => content.compileFor),
    measure: guarded(({ content }) => content.measure),
  };
}
