// Shepherd's plugin for OpenCode, written by `shepherd init`. It holds no policy: it tells the
// `shepherd` program who is doing what, and applies the answer.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/**
 * @typedef {Record<string, unknown>} Fields
 * @typedef {{ id: string, parentID?: string, agent?: string }} SessionInfo
 * @typedef {{ tool: string, sessionID: string, callID: string }} ToolCall
 * @typedef {{ output: string, metadata?: unknown }} ToolResult
 * @typedef {{ status: string, metadata?: { sessionId?: string } }} ToolState
 * @typedef {{ id: string, sessionID: string, callID?: string, state?: ToolState }} Part
 * @typedef {{ sessionID: string, info?: SessionInfo, part?: Part }} Properties
 * @typedef {{ session: { get(request: { path: { id: string } }): Promise<{ data?: SessionInfo }> } }} Client
 *
 * @typedef {object} Reply
 * @property {string} [permissionDecisionReason] Why the call is refused.
 * @property {Fields} [updatedInput] The arguments that it runs with instead.
 * @property {string} [model] The model for a dispatch's child, as `provider/model`.
 * @property {string} [additionalContext] What the agent should be told.
 */

/** The files that may say how to run Shepherd. The user's own comes before the repository's. */
const SETTINGS = ["../shepherd.local.json", "../shepherd.json"].map((name) =>
  fileURLToPath(new URL(name, import.meta.url)),
);
/** The tools after which Shepherd is called again. */
const FOLLOWED = new Set(["apply_patch", "bash", "edit", "task", "write"]);
/** The main agent dispatches a conductor, which dispatches a coder. OpenCode's default is 1. */
const SUBAGENT_DEPTH = 2;

/**
 * Sends one event to Shepherd and gives its reply, or throws. It blocks, which keeps events in order
 * and lets the last ones finish while OpenCode exits.
 * @param {string} directory
 * @param {Fields & { hook_event_name: string }} payload
 * @returns {Reply}
 */
function send(directory, payload) {
  const file = SETTINGS.find((path) => existsSync(path));
  if (!file) return {};
  const { hooks } = JSON.parse(readFileSync(file, "utf8"));
  const { command, args } = (hooks[payload.hook_event_name] ?? hooks.PreToolUse)[0].hooks[0];
  const options = { cwd: directory, input: JSON.stringify(payload), maxBuffer: Infinity };
  const ran = args ? spawnSync(command, args, options) : spawnSync("/bin/sh", ["-c", command], options);
  if (ran.status !== 0) {
    const cause = ran.error?.message ?? `${ran.signal ?? ran.status} ${ran.stderr}`;
    throw new Error(`Shepherd's hook failed (${cause}). The user can run \`shepherd doctor\`.`);
  }
  const reply = JSON.parse(ran.stdout.toString() || "{}");
  return reply.hookSpecificOutput ?? reply;
}

/** @param {{ client: Client, directory: string }} host */
export const Shepherd = async ({ client, directory }) => {
  /** @type {Map<string, SessionInfo>} */
  const sessions = new Map();
  /** The dispatch that each child came from. @type {Map<string, { call: string, model?: string }>} */
  const origins = new Map();
  /** The followed calls that have not ended. @type {Map<string, ToolCall & { model?: string }>} */
  const running = new Map();
  /** What each agent that has started is told. @type {Map<string, string | undefined>} */
  const contexts = new Map();

  /**
   * Loads a session and its ancestors, which may be from before this process. Gives the session.
   * @param {string} id
   * @returns {Promise<SessionInfo | undefined>}
   */
  async function load(id) {
    const info = sessions.get(id) ?? (await client.session.get({ path: { id } })).data;
    if (!info || (info.parentID && !(await load(info.parentID)))) return undefined;
    sessions.set(id, info);
    return info;
  }

  /**
   * Tells Shepherd of an event in a session that is loaded.
   * @param {string} event
   * @param {string} id
   * @param {Fields} [fields]
   */
  function ask(event, id, fields) {
    const own = sessions.get(id);
    let root = own;
    while (root?.parentID) root = sessions.get(root.parentID);
    if (!own || !root) throw new Error(`Shepherd cannot tell whose session ${id} is.`);
    const child = own.parentID && {
      agent_id: id,
      agent_type: own.agent,
      parent_agent_id: own.parentID,
      dispatch_id: origins.get(id)?.call,
    };
    const who = { session_id: root.id, cwd: directory, ...child };
    return send(directory, { hook_event_name: event, ...who, ...fields });
  }

  /**
   * The same, for an event whose failure must not stop OpenCode. The next tool call will show it.
   * @type {typeof ask}
   */
  function tell(event, id, fields) {
    try {
      return ask(event, id, fields);
    } catch {
      return {};
    }
  }

  /** @param {string} id */
  function start(id) {
    const event = sessions.get(id)?.parentID ? "SubagentStart" : "SessionStart";
    contexts.set(id, tell(event, id).additionalContext);
  }

  /**
   * Reports the end of a call, and adds to its result what Shepherd has to tell.
   * @param {string} id The call's.
   * @param {ToolResult} [result] None if it failed.
   */
  function end(id, result) {
    const call = running.get(id);
    if (!call) return;
    running.delete(id);
    const { additionalContext } = tell(result ? "PostToolUse" : "PostToolUseFailure", call.sessionID, {
      tool_name: call.tool,
      tool_use_id: id,
      tool_response: call.tool === "task" ? result?.metadata : undefined,
    });
    if (result && additionalContext) result.output += `\n\n${additionalContext}`;
  }

  /** @param {Part} part */
  function progress({ id, callID, state }) {
    // For a subagent that the user started, the hooks are given the part's id as the call's.
    const call = running.get(callID ?? id) ?? running.get(id);
    if (!call) return;
    const child = call.tool === "task" && state?.metadata?.sessionId;
    if (child && !origins.has(child)) origins.set(child, { call: call.callID, model: call.model });
    // No hook follows a call that failed or that the user's rules denied.
    if (state?.status === "error") end(call.callID);
  }

  return {
    /** @param {{ subagent_depth?: number }} config */
    async config(config) {
      config.subagent_depth ??= SUBAGENT_DEPTH;
      if (process.env.SHEPHERD_PLUGIN_PROBE) console.log(process.env.SHEPHERD_PLUGIN_PROBE);
    },

    /** @param {{ event: { type: string, properties: Properties } }} input */
    async event({ event: { type, properties } }) {
      if (type === "session.created" && properties.info) {
        sessions.set(properties.info.id, properties.info);
      } else if (type === "message.part.updated" && properties.part) {
        progress(properties.part);
      } else if (type === "session.idle") {
        const id = properties.sessionID;
        tell(sessions.get(id)?.parentID ? "SubagentStop" : "Stop", id);
      }
    },

    /**
     * @param {{ sessionID: string }} input
     * @param {{ message: Fields, parts: { text?: string, synthetic?: boolean }[] }} output
     */
    async "chat.message"({ sessionID }, { message, parts }) {
      const isChild = Boolean((await load(sessionID))?.parentID);
      if (isChild || !contexts.has(sessionID)) start(sessionID);
      const prompt = parts.find((part) => !part.synthetic)?.text;
      if (prompt && !isChild) tell("UserPromptSubmit", sessionID, { prompt });
      // A message that nobody typed is a background child's report.
      const news = !prompt && parts[0]?.text && tell("Notification", sessionID).additionalContext;
      if (news) parts[0].text += `\n\n${news}`;
      const [providerID, ...model] = origins.get(sessionID)?.model?.split("/") ?? [];
      if (providerID) message.model = { providerID, modelID: model.join("/") };
    },

    /** @param {{ sessionID: string }} input */
    async "experimental.session.compacting"({ sessionID }) {
      await load(sessionID);
      start(sessionID);
    },

    /**
     * @param {{ sessionID?: string }} input
     * @param {{ system: string[] }} output
     */
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const context = sessionID && contexts.get(sessionID);
      if (context) system.push(`As of your start or your last compaction:\n${context}`);
    },

    /**
     * A routed command finds its ticket by this, whichever folder it starts in.
     * @param {unknown} _input
     * @param {{ env: Record<string, string> }} output
     */
    async "shell.env"(_input, { env }) {
      env.SHEPHERD_SHELL_PROJECT = directory;
    },

    /**
     * @param {ToolCall} call
     * @param {{ args: Fields }} output
     */
    async "tool.execute.before"(call, { args }) {
      await load(call.sessionID);
      // With a `task_id` that it does not know, OpenCode starts a new child.
      const woken = call.tool === "task" && args.task_id ? await load(`${args.task_id}`) : undefined;
      const reply = ask("PreToolUse", call.sessionID, {
        tool_name: call.tool,
        tool_use_id: call.callID,
        tool_input: args,
        wakes_child: Boolean(woken?.parentID),
      });
      if (reply.permissionDecisionReason) throw new Error(reply.permissionDecisionReason);
      Object.assign(args, reply.updatedInput);
      if (FOLLOWED.has(call.tool)) running.set(call.callID, { ...call, model: reply.model });
    },

    /**
     * @param {ToolCall} call
     * @param {ToolResult} [result]
     */
    async "tool.execute.after"(call, result) {
      end(call.callID, result);
    },

    async dispose() {
      for (const id of contexts.keys()) if (!sessions.get(id)?.parentID) tell("SessionEnd", id);
    },
  };
};
