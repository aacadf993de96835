// Reading the header of a file whose path came from an untrusted row.

import { closeSync, constants, fstatSync, lstatSync, openSync, readSync } from "node:fs";

export const MAX_HEADER_BYTES = 16 << 10;

/**
 * The session id on the first line of a regular file.
 * @param {string} path
 * @returns {string | undefined}
 */
export function sessionIdIn(path) {
  try {
    const { type, id } = JSON.parse(firstLine(path) ?? "{}");
    return type === "session" && typeof id === "string" ? id : undefined;
  } catch {
    return undefined;
  }
}

/** @param {string} path */
function firstLine(path) {
  const named = lstatSync(path, { bigint: true });
  if (!named.isFile()) return undefined;
  // The path may have become a link or a FIFO since.
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const opened = fstatSync(file, { bigint: true });
    if (!opened.isFile() || opened.dev !== named.dev || opened.ino !== named.ino) return undefined;
    const buffer = Buffer.alloc(MAX_HEADER_BYTES);
    const end = buffer.subarray(0, readSync(file, buffer)).indexOf("\n");
    return end < 0 ? undefined : buffer.toString("utf8", 0, end);
  } finally {
    closeSync(file);
  }
}
