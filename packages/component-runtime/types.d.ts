import type { instantiate } from "./runtime/shepherd.js";

export type * as content from "./runtime/interfaces/exports/shepherd-guard-content.js";
export type * as exchange from "./runtime/interfaces/exports/shepherd-guard-exchange.js";
export type * as guard from "./runtime/interfaces/exports/shepherd-guard-guard.js";

/** What a replacement module's `instantiate` must return. */
export type Exports = Pick<ReturnType<typeof instantiate>, "guard" | "exchange" | "content">;

/** Every function of the world. Each may throw a {@link ComponentFault} or a {@link ComponentRejection}. */
export type Component = Exports["guard"] & Exports["exchange"] & Exports["content"];

/** The component did not answer. A host must refuse whatever it was asking about. */
export class ComponentFault extends Error {}

/** The component answered with the error case of a `result`. */
export class ComponentRejection extends Error {}

/** Starts an instance, which is replaced after a fault. */
export function loadComponent(): Promise<Component>;
