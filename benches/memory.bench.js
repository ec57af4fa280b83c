// The page's memory over twenty runs of DISCERN on the leukaemia study, with each result kept and with each closed.

import { ask, pressRun, runExample, settle } from "../tests/browser/app.js";
import { figure, withPage } from "./harness.js";

const RUNS = 20;

/** The engine's memory and the page's own heap. Task workers end with their job. */
async function megabytes(page) {
  const browser = await page.context().newCDPSession(page);
  await browser.send("HeapProfiler.collectGarbage");
  const { usedSize, backingStorageSize } = await browser.send("Runtime.getHeapUsage");
  if (page.workers().length > 1) throw new Error("Task workers outlived their job");
  return (
    (usedSize + backingStorageSize + (await page.workers()[0].evaluate(() => self.memory.buffer.byteLength))) / 1e6
  );
}

function growth(closes) {
  return withPage(async (page) => {
    await runExample(page, "Acute lymphoblastic leukaemia");
    const sizes = [];
    for (let seed = 1; seed <= RUNS; seed++) {
      if (closes) await page.getByRole("button", { name: "Close" }).click();
      await ask(page, "DISCERN", { "Penalties (lambda)": "0.3,0.3", Shuffles: "2", Seed: String(seed) });
      await pressRun(page);
      await settle(page);
      sizes.push(await megabytes(page));
    }
    return (sizes.at(-1) - sizes[0]) / (RUNS - 1);
  });
}

export default async function () {
  return [
    figure("growth per run, each result closed", await growth(true), "MB", { atMost: 0.2 }),
    figure("growth per run, each result kept", await growth(false), "MB"),
  ];
}
