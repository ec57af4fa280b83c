import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../../scripts/setup.js";
import { commandLine, PROGRAM } from "../browser/command-line.js";

/** Logs each call, and kills the second shard's first try once it reports progress. */
const UNRELIABLE = `#!/bin/sh
echo "$*" >> calls
case "$*" in *"--shard 2/3"*)
  if mkdir killed; then
    mkfifo progress
    "${PROGRAM}" "$@" 2> progress &
    read line < progress
    kill -KILL $!
    wait $!
    exit
  fi
esac
exec "${PROGRAM}" "$@"
`;

test("a sharded run with one shard killed and retried gives the bytes of a single run", (context) => {
  const cwd = mkdtempSync(join(tmpdir(), "oncowire-"));
  context.after(() => rmSync(cwd, { recursive: true }));
  const [expression, clinical] = ["expression.tsv.gz", "clinical.tsv"].map((name) => {
    copyFileSync(join(ROOT, "data/examples/bladder-gse3167", name), join(cwd, `my ${name}`));
    return join(cwd, `my ${name}`);
  });
  const analysis = ["discern", "--expression", expression, "--clinical", clinical, "--most-variable=2000"];
  writeFileSync(join(cwd, "recipe.json"), commandLine(...analysis, "--recipe-only")["recipe.json"]);
  writeFileSync(join(cwd, "unreliable"), UNRELIABLE, { mode: 0o755 });

  const config = { recipe: "recipe.json", expression, clinical, shards: 3, out: "merged", program: "./unreliable" };
  const settings = Object.entries(config).map((pair) => pair.join("="));
  const workflow = ["--snakefile", join(ROOT, "scripts/cluster/Snakefile"), "--cores=2", "--config", ...settings];
  execFileSync(join(ROOT, ".venv/bin/snakemake"), workflow, { cwd, stdio: "pipe" });

  const shards = readFileSync(join(cwd, "calls"), "utf8").match(/\d\/3/g);
  assert.deepEqual(shards.sort(), ["1/3", "2/3", "2/3", "3/3"]);
  const single = commandLine(...analysis);
  assert.deepEqual(readdirSync(join(cwd, "merged")), Object.keys(single));
  const differing = Object.keys(single).filter(
    (name) => readFileSync(join(cwd, "merged", name), "utf8") !== single[name],
  );
  assert.deepEqual(differing, []);
});
