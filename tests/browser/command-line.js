import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { ROOT } from "../../scripts/setup.js";

export const PROGRAM = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/oncowire");

/** Runs the command line, and gives the text of each file that it wrote. */
export function commandLine(...args) {
  const out = mkdtempSync(join(tmpdir(), "oncowire-"));
  try {
    execFileSync(PROGRAM, [...args, "--out", out], { stdio: "pipe" });
    return Object.fromEntries(readdirSync(out).map((name) => [name, readFileSync(join(out, name), "utf8")]));
  } finally {
    rmSync(out, { recursive: true });
  }
}
