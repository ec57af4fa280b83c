// The five methods with their defaults, in today's page and in that of version 0.1.0.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT, TARGET } from "../scripts/setup.js";
import { DATA, goTo, openFiles, PAGE_URL, settle, studyFiles } from "../tests/browser/app.js";
import { METHODS } from "./features.js";
import { figure, seconds, timeRun, withPage, withScratch } from "./harness.js";
import { writeStudy } from "./studies.js";

const RELEASE = "d39477c";

/** Builds the released page once, from the repository's history. */
function releasedPage() {
  const folder = join(TARGET, `release-${RELEASE}`);
  const page = join(folder, "dist/index.html");
  if (!existsSync(folder)) {
    mkdirSync(folder, { recursive: true });
    const archive = execFileSync("git", ["archive", RELEASE], { cwd: ROOT, maxBuffer: Infinity });
    execFileSync("tar", ["-x"], { cwd: folder, input: archive });
  }
  if (!existsSync(page)) execFileSync("node", ["scripts/build.js"], { cwd: folder, stdio: "inherit" });
  return pathToFileURL(page).href;
}

/** Each method's seconds from Run to the drawn result, on two workers. */
function timeMethods(url, files, methods) {
  return withPage(async (page) => {
    await openFiles(page, files);
    const times = {};
    for (const name of methods) times[name] = (await timeRun(page, name, { Workers: "2" })).total;
    times.all = methods.reduce((sum, name) => sum + times[name], 0);
    return times;
  }, url);
}

/** Gives the released page's times, and a row for each method. */
async function compare(study, files, methods, targets) {
  const before = await timeMethods(releasedPage(), files, methods);
  const now = await timeMethods(PAGE_URL, files, methods);
  const row = (name) => {
    const what = `${study}, ${name}: ${before[name].toFixed(1)} s in 0.1.0, ${now[name].toFixed(1)} s now`;
    return figure(what, before[name] / now[name], "times as fast", { atLeast: targets[name] });
  };
  return { before, rows: Object.keys(now).map(row) };
}

/** Seconds until the first result of "What is going on in this cohort?" is drawn, and until all have ended. */
function timeFindings() {
  const lesions = ["mutations.maf.tsv.gz", "copy_number.tsv.gz"].map((name) => join(DATA, "studies/tcga-luad", name));
  return withPage(async (page) => {
    await openFiles(page, [...studyFiles("tcga-luad"), ...lesions]);
    await goTo(page, "Ask");
    const first = await seconds(async () => {
      await page.getByRole("button", { name: "What is going on in this cohort?" }).click();
      await page.locator(".result figure").first().waitFor();
    });
    return { first, all: first + (await seconds(() => settle(page))) };
  });
}

export default async function () {
  const lung = await compare("lung", studyFiles("tcga-luad"), METHODS, { all: 2 });
  const findings = await timeFindings();
  const tall = await withScratch((scratch) =>
    compare("5,000 samples", writeStudy(scratch, 3000, 5000), ["IDEA", "CorEx"], { IDEA: 3, CorEx: 3 }),
  );
  return [
    ...lung.rows,
    figure("lung with lesions, the first findings", findings.first, "s", { atMost: 5 }),
    figure("all findings", findings.all, "s"),
    figure("against the five methods of 0.1.0", findings.all / lung.before.all, "times as long", { atMost: 0.6 }),
    ...tall.rows,
  ];
}
