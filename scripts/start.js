import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { buildPage, PAGE } from "./page.js";
import { setUp } from "./setup.js";

setUp();
await buildPage();
const port = Number(process.env.PORT ?? 5173);
createServer((_, response) => response.writeHead(200, { "content-type": "text/html" }).end(readFileSync(PAGE))).listen(
  port,
  "127.0.0.1",
  () => console.log(`Oncowire is at http://127.0.0.1:${port}/ (dist/index.html also opens from disk)`),
);
