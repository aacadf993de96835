// Pi's events, wired to a session. One process runs several sessions and loads this module once,
// so all state lives in the factory.

/** @import { Pi } from "../types/extension.js" */

import { fileURLToPath } from "node:url";

import { fault } from "./native.mjs";
import { COMPLETIONS, ancestry, carrierIn, findTool, readResult } from "./provider.mjs";
import { MUTATING_TOOLS, Session } from "./session.mjs";

/** @param {string} content */
const message = (content) => ({ customType: "shepherd", content, display: false });

/** @param {Pi} pi */
export default function shepherd(pi) {
  const born = ancestry();
  /** @type {Session | undefined} */
  let session;
  let isChild = born.isChild;
  /** @type {string | undefined} */
  let untold;

  const tell = () => {
    const notices = session?.guard?.takeNotices();
    if (notices) pi.sendMessage(message(notices));
  };

  pi.on("session_start", async ({ reason }, context) => {
    const carrier = carrierIn(context.getSystemPrompt());
    isChild = born.isChild || carrier !== undefined;
    const id = context.sessionManager.getSessionId();
    const self = { id, cwd: context.cwd, isChild, carrier, launch: born.launch };
    session = new Session(self, findTool(pi), fileURLToPath(import.meta.url));
    untold = await session.open(reason === "resume" || reason === "reload" ? "resume" : "startup");
  });

  pi.on("before_agent_start", async ({ systemPromptOptions }) => {
    // `shepherd init` may have been run since the last prompt.
    if (!isChild && !session?.isOpen) untold = await session?.open("startup");
    if (!untold) return undefined;
    // A child's job never changes, and a section outlives compaction. The root's is told afresh.
    if (isChild) {
      systemPromptOptions.sections.shepherd = untold;
      return undefined;
    }
    const told = { message: message(untold) };
    untold = undefined;
    return told;
  });

  pi.on("session_compact", async () => {
    const context = isChild ? undefined : await session?.open("compact");
    if (context) pi.sendMessage(message(context));
  });

  pi.on("tool_call", async (call, { cwd, hasUI, ui }) => {
    /** @param {string} question */
    const confirm = async (question) => Boolean(hasUI && (await ui.confirm("Shepherd", question)));
    const unopened = MUTATING_TOOLS.includes(call.toolName)
      ? fault("no session started").reason
      : undefined;
    const reason = session ? await session.judge(call, cwd, confirm) : unopened;
    return reason === undefined ? undefined : { block: true, reason };
  });

  pi.on("tool_result", async ({ toolCallId, details }) => {
    await session?.guard?.returned(toolCallId);
    await session?.guard?.children.returned(toolCallId, readResult(details));
    tell();
  });

  pi.on("tool_execution_end", async ({ toolCallId }) => {
    await session?.guard?.children.ended(toolCallId);
  });

  for (const [name, rowsIn] of Object.entries(COMPLETIONS)) {
    pi.events.on(name, (event) => {
      for (const row of rowsIn(Object(event))) void session?.guard?.children.heard(row).then(tell);
    });
  }

  pi.on("session_shutdown", () => session?.close());
}
