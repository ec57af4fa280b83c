// Makes the manual's four figures of the lung cohort, in the built page alone. Needs ONCOWIRE_DATA.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withPage } from "../../benches/harness.js";
import * as app from "../../tests/browser/app.js";

const FILES = ["expression.tsv.gz", "clinical.tsv", "mutations.maf.tsv.gz", "copy_number.tsv.gz"];
const TITLES = ["The cohort, and how tumours differ from normal lung", "Drivers", "Programmes", "Survival"];
const button = (place, name) => place.getByRole("button", { name, exact: true });

await withPage(async (page) => {
  await app.openFiles(
    page,
    FILES.map((name) => join(app.DATA, "studies/tcga-luad", name)),
  );
  await app.run(page, "Differential expression");
  await app.run(page, "Drivers");
  await app.run(page, "CorEx", { Genes: "1500", "Factors in each layer": "30,6", Starts: "1" });
  await app.run(page, "Programmes");

  const panels = TITLES.map(() => []);
  const pin = async (name, number, layout = {}) => {
    const figure = page.locator(`figure[data-name=${name}]`).first();
    await figure.getByText("Pin", { exact: true }).click();
    await figure
      .getByRole("button", { name: panels[number - 1].length > 0 ? `To figure ${number}` : "To a new" })
      .click();
    await app.settle(page);
    panels[number - 1].push(layout);
  };
  const open = async (step, tab) => {
    await app.goTo(page, step);
    await app.openTab(page, tab);
  };
  const adjustFor = async (column) => {
    await page
      .locator(".control", { hasText: "Adjust for" })
      .first()
      .getByLabel(column, { exact: true })
      .evaluate((box) => box.click());
    await app.settle(page);
  };

  await app.goTo(page, "Review");
  await pin("pca", 1);
  await open("1. Differential", "Volcano");
  await pin("volcano", 1, { title: "Tumour against normal lung" });
  await app.openTab(page, "Heat map");
  await app.fill(page, { "Genes drawn": "30" });
  await pin("heat-map", 1, { width: "Full width" });

  await open("2. Drivers", "Overview");
  await pin("oncoplot", 2, { width: "Full width" });
  await app.openTab(page, "Gene");
  await app.fill(page, { Gene: "KEAP1" });
  await pin("mutations-along-protein", 2);
  await pin("footprint", 2);
  await app.openTab(page, "Regions");
  await pin("copy-number", 2, { width: "Full width", height: "36" });

  await open("4. Programmes", "Overview");
  await pin("programme-map", 3, { width: "Two thirds" });
  await app.openTab(page, "Programme");
  await pin("programme-by-lesion", 3, { width: "A third" });
  await open("3. CorEx", "Hierarchy");
  await pin("hierarchy", 3);
  await app.openTab(page, "Module");
  await app.fill(page, { "Lesion tracks": "STK11_mutation,KEAP1_mutation" });
  await pin("factor-heat-map", 3);

  await open("Explore", "Survival");
  await app.fill(page, { "Clinical category": "stage" });
  await pin("category-survival", 4, { years: "10" });
  await open("2. Drivers", "Survival");
  await app.fill(page, { Gene: "TP53" });
  await adjustFor("age");
  await adjustFor("stage");
  await pin("mutation-survival", 4, { years: "10" });
  await pin("mutation-survival-forest", 4, { width: "Full width" });

  await app.goTo(page, "Figures");
  for (const [index, title] of TITLES.entries()) {
    const sheet = page.getByRole("region", { name: `Figure ${index + 1}` });
    await sheet.getByLabel("Title of the figure").fill(title);
    for (const [place, { width = "Half", title, height, years }] of panels[index].entries()) {
      const panel = sheet.getByRole("group", { name: /^Panel/ }).nth(place);
      await panel.getByLabel("Width of the panel").selectOption({ label: width });
      await button(panel, "Edit").click();
      for (const [label, text] of Object.entries({ Title: title, "Plot height": height, "Across to": years }))
        if (text) await panel.getByLabel(label).fill(text);
      await button(panel, "Edit").click();
    }
    await sheet.getByLabel("PNG (dpi)").selectOption("300");
    writeFileSync(join(import.meta.dirname, `lung-${index + 1}.png`), await app.saved(page, button(sheet, "PNG")));
    console.log((await app.saved(page, button(sheet, "Legend"))).toString());
  }
});
