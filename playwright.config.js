import { defineConfig } from "@playwright/test";
import { findProgram } from "./scripts/setup.js";

export default defineConfig({
  testDir: "tests/browser",
  timeout: 240_000,
  expect: { timeout: 60_000 },
  workers: 1,
  reporter: "list",
  use: {
    actionTimeout: 60_000,
    viewport: { width: 1440, height: 900 },
    launchOptions: { executablePath: process.env.ONCOWIRE_CHROMIUM ?? findProgram("chromium") },
  },
});
