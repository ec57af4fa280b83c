// The box in the header that leads to any gene's or patient's page.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { engine } from "../engine/engine";
import type { Found } from "../generated/oncowire";
import { useLatest } from "../hooks";
import type { Workspace } from "../workspace";
import { follower } from "./Links";

/** While the user reads the review, the engine unpacks what pages need: one table a call, so that others get a turn. */
async function unpackResources(): Promise<void> {
  for (let place = 0; await engine("unpackForPages", place); place++);
}

export function Search({ workspace }: { workspace: Workspace }): JSX.Element {
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const hasGenes = !!workspace.state.review?.genes;
  useEffect(() => void (hasGenes && unpackResources().catch(workspace.report)), [hasGenes]);
  const search = (): Promise<Found[]> => (text ? engine("search", text) : Promise.resolve([]));
  const answer = useLatest(text && `${workspace.state.revision} ${text}`, search);
  const found = text ? (answer.value ?? []) : [];
  const open = (chosen?: Found): void => {
    if (!chosen) return;
    follower(workspace, "explore")(chosen.target)?.();
    setText("");
  };
  const press = (event: KeyboardEvent): void => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move) {
      event.preventDefault();
      setActive(Math.max(0, Math.min(found.length - 1, active + move)));
    }
    // What is listed may still belong to earlier text.
    if (event.key === "Enter") void search().then((found) => open(found[active]), workspace.report);
    if (event.key === "Escape") setText("");
  };
  return (
    <div class="search" role="search">
      <input
        type="text"
        role="combobox"
        aria-label="Find a page"
        aria-expanded={found.length > 0}
        aria-controls={found.length > 0 ? "found" : undefined}
        aria-activedescendant={found[active] && `found-${active}`}
        placeholder="Find a gene or patient"
        title={hasGenes ? undefined : "Open a study first"}
        disabled={!hasGenes}
        autocomplete="off"
        spellcheck={false}
        value={text}
        onInput={(event) => {
          setText(event.currentTarget.value);
          setActive(0);
        }}
        onKeyDown={press}
        onBlur={() => setText("")}
      />
      {found.length > 0 && (
        <ul id="found" class="found" role="listbox" aria-label="Pages">
          {found.map((page, index) => (
            <li
              key={index}
              id={`found-${index}`}
              role="option"
              aria-selected={index === active}
              onPointerDown={() => open(page)}
            >
              {page.name} <small class="muted">{page.detail}</small>
            </li>
          ))}
        </ul>
      )}
      {text.trim() && !answer.isStale && found.length === 0 && (
        <p class="found muted" role="status">
          The study has no such gene or sample. Review lists the genes that were left out.
        </p>
      )}
    </div>
  );
}
