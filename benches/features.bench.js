// Every analysis that the simulated study allows, then the papers' simulations, all with their defaults.

import { goTo, runExample, settle } from "../tests/browser/app.js";
import { timeFeatures } from "./features.js";
import { withPage, withScratch } from "./harness.js";

const SETTINGS = { "Epigenomic evidence": { "Genome build": "other" } };

export default function () {
  return withPage(async (page) => {
    await runExample(page, "Simulated study");
    await page.getByRole("button", { name: "Close" }).click();
    await goTo(page, "Ask");
    await settle(page);
    const labels = await page.locator(".question[aria-pressed] small").allTextContents();
    const names = labels.map((label) => label.split(" · ")[0]).map((name) => [name, SETTINGS[name]]);
    return withScratch((scratch) => timeFeatures(page, names, ["--example=simulated"], scratch));
  });
}
