// A whole piece of work on the lung cohort: every method, the checks, then saving and reopening it all.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { goTo, openFiles, resultFile, saved, settle, studyFiles } from "../tests/browser/app.js";
import { METHODS, timeFeatures } from "./features.js";
import { figure, seconds, withPage, withScratch } from "./harness.js";

const CHECKS = ["Cox screen", "Consensus", "GSEA", "Survival enrichment", "Prognosis", "Survival by CorEx factors"];

async function mainTables(page) {
  const tables = [];
  for (const [index, name] of METHODS.entries()) {
    await goTo(page, new RegExp(`^${index + 1}\\. ${name}`));
    tables.push(await resultFile(page, "genes.tsv"));
  }
  return tables.join();
}

async function work(page, scratch) {
  const files = studyFiles("tcga-luad");
  await openFiles(page, files);
  console.table(await timeFeatures(page, [...METHODS, ...CHECKS], ["--file", ...files], scratch));
  const [tables, path] = [await mainTables(page), join(scratch, "lung.oncowire")];
  let project;
  const saving = await seconds(async () => (project = await saved(page, page.getByText("Save project"))));
  writeFileSync(path, project);
  await page.reload();
  await page.getByText("Choose files").waitFor();
  const reopening = await seconds(async () => {
    await page.getByLabel("Choose files").setInputFiles(path);
    await page.locator(".result").waitFor();
    await settle(page);
  });
  if ((await mainTables(page)) !== tables) throw new Error("The reopened project has other tables");
  return [
    figure("project file", project.length / 1e6, "MB", { atMost: 50 }),
    figure("saving it", saving, "s", { atMost: 5 }),
    figure("reopening it", reopening, "s", { atMost: 5 }),
  ];
}

export default function () {
  return withScratch((scratch) => withPage((page) => work(page, scratch)));
}
