// Leaving samples out. There can be thousands, so they are found by typing.

import type { JSX } from "preact";
import { useId, useState } from "preact/hooks";
import type { Control } from "../generated/oncowire";
import { isListed } from "../hooks";

const SUGGESTIONS = 50;

export function LeftOut({ control, onChange }: { control: Control; onChange: (ids: string) => void }): JSX.Element {
  const [id, [draft, setDraft]] = [useId(), useState("")];
  const all = control.widget.type === "several" ? control.widget.offers.map((offer) => offer.value) : [];
  const chosen = all.filter((sample) => isListed(sample, control.value));
  const matching = all.filter((sample) => sample.toLowerCase().includes(draft.trim().toLowerCase()));
  const add = (): void => {
    if (draft.trim()) onChange([...chosen, draft].join(","));
    setDraft("");
  };
  return (
    <div class="left-out">
      <input
        type="text"
        list={id}
        aria-label="Samples to leave out"
        placeholder="Sample ids"
        autocomplete="off"
        spellcheck={false}
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && add()}
      />
      <datalist id={id}>
        {matching.slice(0, SUGGESTIONS).map((sample) => (
          <option key={sample} value={sample} />
        ))}
      </datalist>
      <button onClick={add}>Leave out</button>
      {chosen.length === 0 && <span class="muted">Point at a sample in a plot to see its id.</span>}
      {chosen.map((sample) => (
        <button
          key={sample}
          class="chip"
          aria-label={`Put back ${sample}`}
          onClick={() => onChange(chosen.filter((other) => other !== sample).join(","))}
        >
          {sample} ×
        </button>
      ))}
    </div>
  );
}
