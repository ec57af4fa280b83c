import { buildPage } from "./page.js";
import { setUp } from "./setup.js";

setUp();
await buildPage();
