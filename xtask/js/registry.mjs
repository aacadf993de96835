// Usage: node registry.mjs FOLDER
// Serves FOLDER on loopback, both as files and as an npm registry of its tarballs, and prints the URL.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

const [folder] = process.argv.slice(2);
/** @type {Map<string, string | Buffer>} */
const pages = new Map();

const server = createServer((request, response) => {
  const page = pages.get(request.url ?? "");
  response.writeHead(page ? 200 : 404).end(page ?? "{}");
});

server.listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const url = `http://127.0.0.1:${port}`;
  for (const file of readdirSync(folder)) {
    const content = readFileSync(join(folder, file));
    pages.set(`/${file}`, content);
    if (!file.endsWith(".tgz")) continue;
    const text = execFileSync("tar", ["-xzOf", join(folder, file), "package/package.json"]);
    const manifest = JSON.parse(text.toString());
    const { name, version } = manifest;
    const integrity = `sha512-${createHash("sha512").update(content).digest("base64")}`;
    const versions = { [version]: { ...manifest, dist: { tarball: `${url}/${file}`, integrity } } };
    pages.set(`/${name}`, JSON.stringify({ name, "dist-tags": { latest: version }, versions }));
  }
  console.log(url);
});
