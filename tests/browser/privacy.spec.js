import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { expect, test } from "@playwright/test";
import { PAGE } from "../../scripts/page.js";
import * as app from "./app.js";

const served = [];
const server = createServer((request, response) => {
  served.push(request.url);
  response.writeHead(200, { "content-type": "text/html", "access-control-allow-origin": "*" }).end(readFileSync(PAGE));
});
const serverUrl = () => `http://127.0.0.1:${server.address().port}/lab/tools/oncowire/`;

test.beforeAll(() => new Promise((resolve) => server.listen(0, "127.0.0.1", resolve)));
test.afterAll(() => void server.close());
test.beforeEach(() => void served.splice(0));

for (const [place, url] of [
  ["disk", () => app.PAGE_URL],
  ["a server", serverUrl],
]) {
  test(`an analysis from ${place} makes no request and stores nothing`, async ({ page, context }) => {
    const [requests, complaints] = [[], []];
    context.on("request", (request) => /^(blob|data):/.test(request.url()) || requests.push(request.url()));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    await page.addInitScript(() =>
      addEventListener("securitypolicyviolation", (event) => console.error(event.violatedDirective)),
    );
    await page.goto(url());
    await app.runExample(page, "Simulated study");
    await app.saved(page, page.getByRole("button", { name: "PNG" }).first());
    for (const name of await page.getByRole("tab").allTextContents()) await app.openTab(page, name);
    await app.resultFile(page, "report.html");

    expect(requests).toEqual([url()]);
    expect(served).toEqual(place === "disk" ? [] : ["/lab/tools/oncowire/"]);
    expect(complaints).toEqual([]);
    expect(page.url()).toBe(url());
    expect(await context.cookies()).toEqual([]);
    const stored = await page.evaluate(async () => {
      const inOrigin = location.protocol === "file:" ? 0 : (await navigator.storage.estimate()).usage;
      return localStorage.length + sessionStorage.length + (await indexedDB.databases()).length + inOrigin;
    });
    expect(stored).toBe(0);
  });

  test(`a worker from ${place} cannot fetch`, async ({ page }) => {
    await page.goto(url());
    await page.getByText("Choose files").waitFor();
    const attempt = (target) =>
      fetch(target).then(
        () => "fetched",
        (error) => error.name,
      );
    expect(await page.workers()[0].evaluate(attempt, `${serverUrl()}probe`)).toBe("TypeError");
    expect(served).not.toContain("/lab/tools/oncowire/probe");
  });
}

test("the page starts with its policy, and is under 25 MB", () => {
  expect(readFileSync(PAGE, "utf8").slice(0, 500)).toMatch(
    /<head>\s*<meta http-equiv="Content-Security-Policy" content="default-src 'none'/,
  );
  expect(statSync(PAGE).size).toBeLessThan(25e6);
});
