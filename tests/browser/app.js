// Steps that the browser tests and the benchmarks share.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { PAGE } from "../../scripts/page.js";

export const PAGE_URL = pathToFileURL(PAGE).href;
export const DATA = process.env.ONCOWIRE_DATA;

export function studyFiles(name) {
  return ["expression.tsv.gz", "clinical.tsv"].map((file) => join(DATA, "studies", name, file));
}

export function textFile(name, text) {
  return { name, mimeType: "text/plain", buffer: Buffer.from(text) };
}

/** Goes to "Open", "Review", "Ask", "Explore" or a result such as "1. DISCERN". */
export async function goTo(page, step) {
  await page.getByRole("navigation").getByRole("button", { name: step }).first().click();
}

/** Chooses files on the start screen, and waits for the review. */
export async function openFiles(page, files) {
  await page.getByLabel("Choose files").setInputFiles(files);
  await page.getByRole("button", { name: "Continue" }).waitFor();
}

/** Waits until nothing is being read, run or redrawn. */
export async function settle(page) {
  await page.waitForFunction(() => !document.querySelector(".job, [aria-busy=true]"), null, { timeout: 0 });
}

export async function runExample(page, title) {
  await page.getByRole("button", { name: `Run ${title}` }).click();
  await page.locator(".result, .error").first().waitFor({ timeout: 0 });
  await settle(page);
  await expect(page.getByRole("alert")).toHaveText([]);
}

/** Sets controls by their labels. */
export async function fill(page, settings) {
  for (const [label, value] of Object.entries(settings)) {
    const control = page.getByLabel(label, { exact: true }).and(page.locator("input, select, textarea")).first();
    if (await control.evaluate((element) => element.tagName === "SELECT")) await control.selectOption(value);
    else if (typeof value === "boolean") await control.setChecked(value);
    else await control.fill(value).then(() => control.blur());
    await settle(page);
  }
}

/** Picks an analysis by its name and fills in its form, without running it. */
export async function ask(page, name, settings = {}) {
  await goTo(page, "Ask");
  await page.locator(".questions").waitFor();
  await page.locator(".questions > details").evaluateAll((all) => all.forEach((details) => (details.open = true)));
  await page.locator(".question", { has: page.locator("small", { hasText: new RegExp(`^${name}( ·|$)`) }) }).click();
  await settle(page);
  await page.locator(".settings > details").evaluate((details) => (details.open = true));
  await fill(page, settings);
}

export async function pressRun(page) {
  await page.getByRole("button", { name: "Run", exact: true }).click();
}

export async function run(page, name, settings) {
  await ask(page, name, settings);
  await pressRun(page);
  await settle(page);
  await expect(page.getByRole("alert")).toHaveText([]);
}

export async function openTab(page, name) {
  await page.getByRole("tab", { name, exact: true }).click();
  await settle(page);
}

/** Clicks something that saves a file, and gives that file's bytes. */
export async function saved(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFile(await download.path());
}

/** One file of the open result, as text. */
export async function resultFile(page, name) {
  const menu = page.locator(".menu", { has: page.getByText("Download", { exact: true }) });
  await menu.evaluate((details) => (details.open = true));
  const bytes = await saved(page, menu.getByRole("button", { name, exact: true }));
  await menu.evaluate((details) => (details.open = false));
  return bytes.toString();
}

/** The project, as a file to choose. */
export async function saveProject(page) {
  return textFile("project.oncowire", await saved(page, page.getByRole("button", { name: "Save project" })));
}
