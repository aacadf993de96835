// Reads guard requests, one a line, and prints the component's answers in the CLI's formats.

import { readFileSync } from "node:fs";

import { loadComponent } from "shepherd-guard-component-runtime";

const component = await loadComponent();

const camel = (key) => key.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const record = (object) => Object.fromEntries(Object.entries(object).map(([key, value]) => [camel(key), value]));
const verdict = ({ tag, val: { haltCode, ...rest } = {} }) => ({ decision: tag, ...rest, halt_code: haltCode });

const isText = (value) => typeof value === "string";
const isObject = (value) => value?.constructor === Object;
const isWellTyped = ([key, value]) => {
  if (value === null) return true;
  if (/^write_(paths|scope)$/.test(key)) return Array.isArray(value) && value.every(isText);
  return /eligible|_in_|^is_|hit|present/.test(key) ? typeof value === "boolean" : isText(value);
};
const fits = (object) => isObject(object) && Object.entries(object).every(isWellTyped);

/** The request in WIT's types, unless it is malformed in a way that they rule out. */
function typed(request) {
  const { predicate, action, role, context = {}, tool_name, tool_input, dispatch } = Object(request);
  if (!isText(role)) return undefined;
  if (predicate !== undefined) {
    const isTyped = isText(predicate) && isText(action) && fits(context);
    return isTyped ? { tag: "normalized", val: { predicate, action, role, context: record(context) } } : undefined;
  }
  const isWhole = fits(dispatch) && dispatch.schema === "shepherd.identity-resolution/1" && isText(dispatch.role)
    && (tool_name !== "Bash" || ("agent_id" in dispatch && "lane" in dispatch));
  if (!isText(tool_name) || (dispatch !== undefined && !isWhole)) return undefined;
  const val = { toolName: tool_name, toolInput: JSON.stringify(tool_input), role, dispatch: dispatch && record(dispatch) };
  return { tag: "raw", val };
}

const verdicts = readFileSync(0, "utf8").trimEnd().split("\n").map((line) => {
  const request = typed(JSON.parse(line));
  return { text: verdict(component.judgeText(line)), typed: request && verdict(component.judge(request)) };
});
const digests = Object.fromEntries(["claude", "codex", "pi"].map((target) => [target, component.compile(target, []).digest]));
const byName = Object.fromEntries(component.hosts().map((host) => [host, component.compileFor(host, []).digest]));
console.log(JSON.stringify({ verdicts, digests, byName, size: component.measure("café au\nlait") }));
