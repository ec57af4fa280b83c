// `npm run bench [-- NAME...] [--no-build]` runs the benchmarks of benches/, each beside its peers.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildPage } from "./page.js";
import {
  ensureBrowser,
  ensurePythonPackages,
  findProgram,
  installSystemPackages,
  ROOT,
  run,
  setUp,
  stop,
} from "./setup.js";

if (!process.env.ONCOWIRE_DATA)
  stop("Benchmarks need real cohorts. Set ONCOWIRE_DATA to their folder (docs/development.md).");
setUp();
ensureBrowser();
if (!process.env.ONCOWIRE_PYTHON) ensurePythonPackages("--requirement=benches/peers/requirements.txt");
if (
  !findProgram("Rscript") &&
  !installSystemPackages("r-base-core", "r-cran-glmnet", "r-cran-survival", "r-bioc-edger")
) {
  stop("Benchmarks need R with glmnet, survival and edgeR. Install them, and try again.");
}
if (!process.argv.includes("--no-build")) {
  await buildPage();
  run("cargo", "build", "--locked", "--release");
}

const wanted = process.argv.slice(2).filter((argument) => !argument.startsWith("--"));
for (const file of readdirSync(join(ROOT, "benches")).filter((name) => name.endsWith(".bench.js"))) {
  if (wanted.length > 0 && !wanted.some((name) => file.startsWith(name))) continue;
  const { default: benchmark } = await import(pathToFileURL(join(ROOT, "benches", file)).href);
  console.log(`\n${file}`);
  console.table(await benchmark());
}
