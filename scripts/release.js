// `npm run release [-- SITE]` adds this version to a static site: `SITE/VERSION/` for good, and `SITE/` as the latest.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { notices } from "./notices.js";
import { buildPage, PAGE } from "./page.js";
import { ROOT, setUp, stop } from "./setup.js";

const site = process.argv[2] ?? join(ROOT, "dist/release");
const version = readFileSync(join(ROOT, "Cargo.toml"), "utf8").match(/^version = "(.+)"/m)?.[1] ?? "";

setUp();
await buildPage("release");
const page = readFileSync(PAGE);
const published = join(site, version, "index.html");
if (existsSync(published) && !readFileSync(published).equals(page))
  stop(`${published} is another build of ${version}, which recipes may rely on. Raise the version in Cargo.toml.`);

const checksum = `${createHash("sha256").update(page).digest("hex")}  index.html\n`;
const files = { "index.html": page, SHA256SUMS: checksum, "NOTICES.txt": notices() };
for (const folder of [join(site, version), site]) {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
}
console.log(`Oncowire ${version} is in ${site}\n${checksum}`);
