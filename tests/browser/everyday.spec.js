import { expect, test } from "@playwright/test";
import { fill, goTo, openTab, PAGE_URL, run, saved, settle } from "./app.js";

const figure = (page, name) => page.locator(`figure[data-name="${name}"]`);

async function find(page, text) {
  await page.getByLabel("Find a page").fill(text);
  await page.getByLabel("Find a page").press("Enter");
  await expect(page.getByLabel("Find a page")).toHaveValue("");
  await settle(page);
}

async function press(page, name) {
  await page.getByRole("button", { name }).click();
  await settle(page);
  await expect(page.getByRole("alert")).toHaveText([]);
}

test("from what differs to a gene, its sets, cell content and a patient", async ({ page }) => {
  await page.goto(`${PAGE_URL}#example/bladder/differential`);
  await expect(figure(page, "volcano")).toBeVisible();

  await goTo(page, "Explore");
  await expect(figure(page, "expression")).toContainText("tumour minus normal");
  await expect(page.locator(".problem")).toHaveCount(0);
  await find(page, "her2");
  await expect(page.locator(".facts")).toContainText("17q12");
  await page.locator('[data-name="gene-ranks"]').getByRole("button", { name: "1. Differential" }).first().click();
  await openTab(page, "Gene");
  await expect(figure(page, "expression")).toContainText("ERBB2");

  const row = page.locator('[data-name="genes"] [aria-rowindex="3"]');
  const gene = await row.getByRole("gridcell").first().textContent();
  await row.getByLabel("Open its page").click();
  await expect(page.locator(".explore .facts")).toContainText(gene);

  await goTo(page, "1. Differential");
  await openTab(page, "Volcano");
  await press(page, "Signed GSEA of the hallmarks");
  await expect(page.locator(".result h1")).toContainText("GSEA");
  await goTo(page, "1. Differential");
  await press(page, "Adjust for cell content");
  await expect(page.locator(".compared")).toContainText("adjusted for cells:immune, cells:stromal");

  await run(page, "Activity", { "Group by": "group" });
  await expect(figure(page, "activity-volcano")).toBeVisible();
  await press(page, "Screen every score against the clinical columns");
  await expect(figure(page, "association")).toBeVisible();

  await goTo(page, "Explore");
  await openTab(page, "Patient");
  await expect(figure(page, "patient-cells")).toContainText("GSM");
  await fill(page, { "Neutral sample ids": true });
  await find(page, "S0007");
  await expect(figure(page, "patient-cells")).toContainText("S0007");
  await expect(page.locator(".explore")).not.toContainText("GSM");
  const archive = await saved(page, page.getByRole("button", { name: "Export for R or Python" }));
  expect(archive.includes("expression.tsv.gz")).toBe(true);
});
