// Takes the manual's pictures from the built page, following the tour.

import { join } from "node:path";
import { withPage } from "../../benches/harness.js";
import * as app from "../../tests/browser/app.js";

await withPage(async (page) => {
  const take = async (name) => {
    await app.settle(page);
    await page.evaluate(() => document.activeElement.blur());
    await page.mouse.move(0, 0);
    await page.screenshot({ path: join(import.meta.dirname, `${name}.png`) });
  };
  await app.runExample(page, "Endometrial carcinoma");
  await take("drivers");
  await app.run(page, "CorEx");
  await app.run(page, "Programmes");
  await app.openTab(page, "Programme");
  await page.getByRole("grid").first().getByText("CTNNB1 targets").click();
  await take("programme");

  await app.goTo(page, "Open");
  await app.runExample(page, "Acute lymphoblastic leukaemia");
  await app.goTo(page, "Review");
  await page.getByRole("region", { name: "Samples", exact: true }).evaluate((card) => card.scrollIntoView());
  await take("review");
  await app.goTo(page, "Explore");
  await app.fill(page, { Gene: "ABL1" });
  await page.locator("figure[data-name=kaplan-meier]").scrollIntoViewIfNeeded();
  await take("survival");
});
