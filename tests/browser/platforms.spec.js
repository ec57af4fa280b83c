// One real study through all five methods: the command line's recipes must verify in Chromium and in Firefox.

import { writeFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { PAGE_URL } from "./app.js";
import { commandLine } from "./command-line.js";

const STUDY = ["expression.tsv.gz", "clinical.tsv"].map((name) => `data/examples/bladder-gse3167/${name}`);
/** The most variable genes, and few of everything, keep this quick. */
const METHODS = {
  discern: ["--shuffles=3"],
  sparrow: [],
  influence: [],
  idea: ["--group=phenotype", "--case=mTCC"],
  corex: ["--genes=300", "--factors=12,3"],
};
const recipes = {};

test.beforeAll(() => {
  for (const [method, settings] of Object.entries(METHODS)) {
    const study = ["--expression", STUDY[0], "--clinical", STUDY[1], "--most-variable=1500"];
    recipes[method] = commandLine(method, ...study, ...settings)["recipe.json"];
  }
});

/** Gives each method's verdict. Playwright's and Puppeteer's pages differ only in how files are chosen. */
async function verifyAll(page, choose) {
  const verdicts = [];
  for (const [method, recipe] of Object.entries(recipes)) {
    const path = test.info().outputPath(`${method}.json`);
    writeFileSync(path, recipe);
    await page.evaluate(() => document.querySelector("nav button").click());
    await page.waitForFunction(() => document.querySelector(".drop-zone"));
    await choose([...STUDY, path]);
    await page.waitForFunction(() => document.querySelector(".notice, .error"));
    verdicts.push(`${method}: ${await page.evaluate(() => document.querySelector(".notice p, .error p").textContent)}`);
    await page.evaluate(() => document.querySelector(".notice button, .error button").click());
  }
  return verdicts;
}

const IDENTICAL = Object.keys(METHODS).map((method) => expect.stringContaining(`${method}: Identical`));

test("Chromium gives the command line's digests", async ({ page }) => {
  await page.goto(PAGE_URL);
  await page.locator("nav").waitFor();
  expect(await verifyAll(page, (paths) => page.getByLabel("Choose files").setInputFiles(paths))).toEqual(IDENTICAL);
});

test("Firefox gives the command line's digests", async () => {
  test.skip(!process.env.ONCOWIRE_FIREFOX, "needs Firefox");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.ONCOWIRE_FIREFOX });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(180_000);
    await page.goto(PAGE_URL);
    await page.waitForSelector("nav");
    expect(await verifyAll(page, async (paths) => (await page.$(".drop-zone input")).uploadFile(...paths))).toEqual(
      IDENTICAL,
    );
  } finally {
    await browser.close();
  }
});
