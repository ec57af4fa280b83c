import type { JSX } from "preact";
import { useState } from "preact/hooks";

/** The licences of the data, the font and the libraries, which the build puts into the page. */
export function Notices(): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const notices = document.querySelector<HTMLTemplateElement>("template#notices");
  return (
    <details class="notices" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Licences and third-party notices</summary>
      {isOpen && <pre>{notices?.content.textContent}</pre>}
    </details>
  );
}
