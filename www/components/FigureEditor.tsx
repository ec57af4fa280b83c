// The form that changes a figure's words, ranges, colours and size.

import type { ComponentChildren, JSX } from "preact";
import type { Editable, Edits, Look, Palette, Wording } from "../generated/oncowire";
import { TextField } from "./TextField";

export type Change = (old: Edits) => Edits;

const WIDTHS = { "One column": 89, "Two columns": 183 };
const PALETTES: Record<Palette, string> = { safe: "Colour-blind safe", classic: "Navy and red", greys: "Greys" };

/** For every PNG that this tab saves. */
export const resolution = { dotsPerInch: 600 };

type Props = {
  editable: Editable;
  edits: Edits;
  problem?: string;
  onChange: (change: Change) => void;
  /** More controls, which come first. */
  children?: ComponentChildren;
};

export function FigureEditor({ editable, edits, problem, onChange, children }: Props): JSX.Element {
  const { texts, legend, names, xRange, yRange, hasNotes, hasColumns } = editable;
  const reword = ({ original }: Wording, text: string): void =>
    onChange((old) => ({ ...old, words: { ...old.words, [original]: text } }));
  const recolour = ({ original }: Wording, colour: string): void =>
    onChange((old) => ({ ...old, colours: { ...old.colours, [original]: colour } }));
  const moveUp = (place: number): void => {
    const order = legend.map((entry) => entry.original);
    order.splice(place - 1, 0, ...order.splice(place, 1));
    onChange((old) => ({ ...old, order }));
  };
  const range = (key: "xRange" | "yRange", axis: string, shown: [number, number]): JSX.Element[] =>
    (["from", "to"] as const).map((word, end) => (
      <NumberField
        key={word}
        label={`${axis} ${word}`}
        value={edits[key]?.[end]}
        placeholder={shown[end]}
        onChange={(limit) =>
          onChange((old) => ({ ...old, [key]: end === 0 ? [limit, old[key]?.[1]] : [old[key]?.[0], limit] }))
        }
      />
    ));
  const shows = (key: "hidesNotes" | "hidesColumns", label: string): JSX.Element => (
    <label>
      <input
        type="checkbox"
        checked={!edits[key]}
        onChange={({ currentTarget: { checked } }) => onChange((old) => ({ ...old, [key]: !checked }))}
      />{" "}
      {label}
    </label>
  );
  return (
    <div class="editor" role="group" aria-label="Edit the figure">
      {problem && (
        <p class="problem" role="alert">
          {problem}
        </p>
      )}
      {children && <div class="fields">{children}</div>}
      <div class="fields wide">
        {texts.map((wording) => (
          <label key={wording.part}>
            {wording.part} <TextField value={wording.text} onChange={(text) => reword(wording, text)} />
          </label>
        ))}
      </div>
      <div class="fields">
        {xRange && range("xRange", "Across", xRange)}
        {yRange && range("yRange", "Up", yRange)}
        <NumberField
          label="Plot height (mm)"
          value={edits.heightMm}
          onChange={(heightMm) => onChange((old) => ({ ...old, heightMm }))}
        />
      </div>
      <div class="fields wide">
        {legend.map((entry, place) => (
          <span key={entry.original} class="row">
            <input
              type="color"
              aria-label={`Colour of ${entry.original}`}
              value={entry.colour?.toLowerCase()}
              onChange={(event) => recolour(entry, event.currentTarget.value)}
            />
            {entry.part === "Legend" ? (
              <>
                <TextField
                  aria-label={`Name of ${entry.original}`}
                  value={entry.text}
                  onChange={(text) => reword(entry, text)}
                />
                <button aria-label={`Move ${entry.original} up`} disabled={place === 0} onClick={() => moveUp(place)}>
                  ↑
                </button>
              </>
            ) : (
              entry.original
            )}
          </span>
        ))}
      </div>
      {names.length > 0 && (
        <details>
          <summary>Names of rows and groups</summary>
          <div class="fields wide">
            {names.map((name, place) => (
              <TextField
                key={place}
                aria-label={`Name of ${name.original}`}
                value={name.text}
                onChange={(text) => reword(name, text)}
              />
            ))}
          </div>
        </details>
      )}
      <div class="row">
        {hasNotes && shows("hidesNotes", "Notes and tests above the plot")}
        {hasColumns && shows("hidesColumns", "Names of the columns, where there is room")}
        <button class="last" onClick={() => onChange(() => ({}))}>
          Undo all edits
        </button>
      </div>
    </div>
  );
}

type LookProps = { look: Look; widthMm: number; onChange: (change: Look) => void };

export function LookEditor({ look, widthMm, onChange }: LookProps): JSX.Element {
  return (
    <>
      <NumberField
        label="Width (mm)"
        value={look.widthMm}
        placeholder={widthMm}
        onChange={(widthMm) => onChange({ widthMm })}
      />
      {Object.entries(WIDTHS).map(([label, preset]) => (
        <button key={label} aria-pressed={Math.round(widthMm) === preset} onClick={() => onChange({ widthMm: preset })}>
          {label}
        </button>
      ))}
      <NumberField
        label="Type (pt)"
        value={look.typeSize}
        placeholder={7}
        onChange={(typeSize) => onChange({ typeSize })}
      />
      <label>
        Palette
        <select
          value={look.palette ?? "safe"}
          onChange={(event) => onChange({ palette: event.currentTarget.value as Palette })}
        >
          {Object.entries(PALETTES).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </label>
    </>
  );
}

export function ResolutionChoice(): JSX.Element {
  return (
    <label>
      PNG (dpi)
      <select
        value={resolution.dotsPerInch}
        onChange={(event) => (resolution.dotsPerInch = Number(event.currentTarget.value))}
      >
        {[150, 300, 600, 1200].map((dots) => (
          <option key={dots}>{dots}</option>
        ))}
      </select>
    </label>
  );
}

type NumberProps = { label: string; value?: number; placeholder?: number; onChange: (value?: number) => void };

/** Empty means automatic. The engine refuses what is no number. */
function NumberField({ label, value, placeholder, onChange }: NumberProps): JSX.Element {
  return (
    <label class="short">
      {label}
      <TextField
        value={String(value ?? "")}
        placeholder={placeholder === undefined ? "auto" : String(Number(placeholder.toPrecision(3)))}
        onChange={(text) => onChange(text.trim() ? Number(text.replace("−", "-")) : undefined)}
      />
    </label>
  );
}
