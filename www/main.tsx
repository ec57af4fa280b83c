import { render } from "preact";
import { App } from "./App";
import { startSession } from "./engine/engine";
import { closeMenus } from "./keys";
import "./styles/base.css";
import "./styles/screens.css";
import "./styles/controls.css";
import "./styles/views.css";
import "./styles/figures.css";
import "./styles/tables.css";
import "./styles/links.css";

for (const type of ["pointerdown", "keyup"]) addEventListener(type, closeMenus);

const root = document.getElementById("app") as HTMLElement;
startSession().then(
  (contents) => render(<App contents={contents} />, root),
  () => {
    root.textContent = "Oncowire could not start. It needs Chrome 97, Firefox 113, Safari 16.4 or a later browser.";
  },
);
