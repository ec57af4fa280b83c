import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TARGET } from "../../scripts/setup.js";

export const PROGRAM = join(TARGET, "debug/oncowire");

/** Runs the command line, and gives the text of each file that it wrote. */
export function commandLine(...args) {
  const out = mkdtempSync(join(tmpdir(), "oncowire-"));
  try {
    execFileSync(PROGRAM, [...args, "--out", out], { stdio: "pipe" });
    const names = readdirSync(out, { recursive: true }).filter((name) => statSync(join(out, name)).isFile());
    return Object.fromEntries(names.map((name) => [name, readFileSync(join(out, name), "utf8")]));
  } finally {
    rmSync(out, { recursive: true });
  }
}
