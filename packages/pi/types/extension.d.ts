/** The part of Pi's context that the extension uses. */
export interface Context {
  cwd: string;
  hasUI?: boolean;
  ui: { confirm(title: string, message: string): Promise<boolean> };
  sessionManager: { getSessionId(): string };
  getSystemPrompt(): string;
}

export interface ToolCall {
  toolName: string;
  toolCallId: string;
  /** Pi runs the tool with this very object, so a rewrite changes it in place. */
  input: Record<string, unknown>;
}

/** The events that the extension handles, and the fields that it reads. */
export interface Events {
  session_start: { reason?: string };
  before_agent_start: { systemPromptOptions: { sections: Record<string, string> } };
  session_compact: unknown;
  tool_call: ToolCall;
  tool_result: { toolCallId: string; details?: unknown };
  tool_execution_end: { toolCallId: string };
  session_shutdown: unknown;
}

/** The part of Pi's extension API that the extension uses. */
export interface Pi {
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown): void;
  events: { on(name: string, handler: (row: unknown) => void): unknown };
  getAllTools(): unknown;
  sendMessage(message: { customType: string; content: string; display: boolean }): unknown;
}

/** Pi calls this once for each session, root or child. */
export default function shepherd(pi: Pi): void;
