import { resolve } from "node:path";
import { buildPage } from "./page.js";
import { ensureBrowser, ensureFirefox, ensurePythonPackages, run, setUp, WASM_TARGET } from "./setup.js";

setUp();
ensureBrowser();
ensureFirefox();
ensurePythonPackages("ruff", "snakemake", "pikepdf", "pypdfium2", "pillow");
const data = process.env.ONCOWIRE_DATA;
if (data) process.env.ONCOWIRE_DATA = resolve(data);
// A test run compiles each thing once, so incremental state would only cost time.
process.env.CARGO_INCREMENTAL = "0";

run("cargo", "fmt", "--all", "--check");
run("cargo", "clippy", "--locked", "--all-targets", "--", "--deny=warnings");
run("cargo", "clippy", "--locked", "--lib", `--target=${WASM_TARGET}`, "--", "--deny=warnings");
await buildPage();
run("npx", "prettier", "--check", "--log-level=warn", "www", "scripts", "benches", "{tests,docs}/**/*.js", "*.js");
run("npx", "eslint", "--max-warnings=0");
run("npx", "tsc");
run(".venv/bin/ruff", "check", "--quiet", "--no-cache", "--select=E4,E7,E9,F");
// The ignored tests are those that need real data.
run("cargo", "test", "--locked", "--", ...(data ? ["--include-ignored"] : []));
run("node", "--test", "tests/cluster/snakemake.test.js");
run("npx", "playwright", "test");
