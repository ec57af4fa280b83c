// What the benchmarks share. A benchmark is a `*.bench.js` file whose default export returns rows of figures.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { findProgram, ROOT, TARGET } from "../scripts/setup.js";
import { ask, PAGE_URL, pressRun, settle } from "../tests/browser/app.js";

/** Runs `use` on the page in a new browser, so that no code is warm. */
export async function withPage(use, url = PAGE_URL) {
  const browser = await chromium.launch({ executablePath: process.env.ONCOWIRE_CHROMIUM ?? findProgram("chromium") });
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    // Waits for a run have no limit of their own. This one ends a benchmark that has lost step with the page.
    page.setDefaultTimeout(120_000);
    page.on("dialog", (dialog) => dialog.accept());
    await page.goto(url);
    return await use(page);
  } finally {
    await browser.close();
  }
}

/** Runs `use` on a folder that is removed afterwards. */
export async function withScratch(use) {
  const folder = mkdtempSync(join(tmpdir(), "oncowire-"));
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function seconds(action) {
  const started = performance.now();
  await action();
  return (performance.now() - started) / 1000;
}

/**
 * Runs an analysis of the open study. Gives the seconds from Run to the drawn result (`total`), from the first
 * task worker's start to the last task's end (`compute`), and the largest task worker's memory (`megabytes`).
 */
export async function timeRun(page, name, settings) {
  await ask(page, name, settings);
  await page.evaluate(() => {
    const span = (window.span = {});
    window.PlainWorker ??= Worker;
    window.Worker = class extends window.PlainWorker {
      constructor(...parts) {
        super(...parts);
        span.first ??= performance.now();
        this.addEventListener("message", () => (span.last = performance.now()));
      }
    };
  });
  let megabytes = 0;
  const measure = (worker) =>
    worker
      .evaluate(() => self.memory.buffer.byteLength)
      .then(
        (bytes) => (megabytes = Math.max(megabytes, bytes / 1e6)),
        () => {},
      );
  const watch = setInterval(() => page.workers().slice(1).forEach(measure), 250);
  const total = await seconds(() => pressRun(page).then(() => settle(page)));
  clearInterval(watch);
  const [error] = await page.getByRole("alert").allTextContents();
  if (error) throw new Error(error);
  return { total, megabytes, compute: await page.evaluate(() => (window.span.last - window.span.first) / 1000) };
}

/** Seconds for a command of the command line, which include reading the study and writing every file. */
export function timeCommand(...args) {
  return seconds(() => execFileSync(join(TARGET, "release/oncowire"), args, { stdio: "pipe" }));
}

/** Runs a Python or R script of `benches/peers` on one core, and gives the JSON on its last line. */
export function peer(script, ...args) {
  const program = script.endsWith(".R") ? "Rscript" : (process.env.ONCOWIRE_PYTHON ?? join(ROOT, ".venv/bin/python"));
  const env = {
    ...process.env,
    OMP_NUM_THREADS: "1",
    OPENBLAS_NUM_THREADS: "1",
    NUMBA_NUM_THREADS: "1",
    RAYON_NUM_THREADS: "1",
  };
  // A forced kernel would slow the peer down.
  delete env.OPENBLAS_CORETYPE;
  delete env.OPENBLAS_L2_SIZE;
  const output = execFileSync(program, [join(ROOT, "benches/peers", script), ...args.map(String)], {
    env,
    encoding: "utf8",
  });
  return JSON.parse(output.trim().split("\n").at(-1));
}

/** A row of the report. The target is `{ atLeast }` or `{ atMost }`, if there is one. */
export function figure(what, value, unit, { atLeast, atMost } = {}) {
  const target = atLeast !== undefined ? `at least ${atLeast}` : atMost !== undefined ? `at most ${atMost}` : "";
  const isMissed = value < atLeast || value > atMost;
  return {
    what,
    measured: `${Number(value.toPrecision(3))} ${unit}`,
    target,
    verdict: target && (isMissed ? "MISSED" : "met"),
  };
}
