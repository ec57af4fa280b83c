// A figure of a view, with what edits, pins and saves it.

import type { JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { AlbumContext, inTurn } from "../album";
import { engine } from "../engine/engine";
import type { Edits, FigureFile, Panel } from "../generated/oncowire";
import { messageOf, useLatest } from "../hooks";
import { save, savePng } from "../save";
import { type Change, FigureEditor, LookEditor, ResolutionChoice, resolution } from "./FigureEditor";
import type { Select } from "./Panels";
import { Paper, PIXELS_PER_POINT } from "./Paper";

const POINTS_PER_MM = 72 / 25.4;
/** The buttons need this many pixels, however narrow the figure is. */
const LEAST_WIDTH = 480;

export function PatientLevel(): JSX.Element {
  return (
    <span class="patient-level" title="The saved files hold values of single patients.">
      patient-level
    </span>
  );
}

type Props = Extract<Panel, { type: "figure" }> & { onSelect?: Select };

export function FigurePanel(props: Props): JSX.Element {
  const { name, title, caption, source, selects, isPatientLevel, onSelect } = props;
  const { run, onChange, report } = useContext(AlbumContext);
  const [isEditing, setEditing] = useState(false);
  const [changes, setChanges] = useState(0);
  const [problem, setProblem] = useState<string>();
  const original = props.drawing.svg;
  const storedEdits = (): Promise<Edits | undefined> => engine("editsOf", run, name, title);
  const answer = useLatest(`${changes} ${isEditing} ${original}`, async () => {
    const edits = await storedEdits();
    return edits || isEditing ? { original, edits, ...(await engine("drawFigure", source, edits ?? {})) } : undefined;
  });
  const edited = answer.value?.original === original ? answer.value : undefined;
  const drawing = edited?.drawing ?? props.drawing;

  const change = (change: Change): Promise<void> =>
    inTurn(async () => {
      await engine("editFigure", run, source, change((await storedEdits()) ?? {}));
      setProblem(undefined);
      setChanges((count) => count + 1);
      onChange();
    }).catch((error) => setProblem(messageOf(error)));
  const file = (kind: FigureFile): Promise<[string, Uint8Array]> =>
    inTurn(async () => engine("figureFile", source, (await storedEdits()) ?? {}, kind));
  const saveButton = (label: string, kind: FigureFile, hint?: string): JSX.Element => (
    <button title={hint} onClick={() => void file(kind).then((named) => save(...named), report)}>
      {label}
    </button>
  );
  const saveAsPng = (): Promise<void> =>
    file("svg").then(([, svg]) => savePng(`${name}.png`, svg, resolution.dotsPerInch));
  const pixels = Math.max(drawing.width * PIXELS_PER_POINT, LEAST_WIDTH);
  return (
    <figure
      data-name={name}
      aria-busy={answer.isStale}
      style={{ maxWidth: `${pixels}px`, flexBasis: `${(2 * pixels) / 3}px` }}
    >
      <Paper
        drawing={drawing}
        selects={selects}
        onChoose={(node) => selects && onSelect?.(selects, node)}
        onDrag={(node, position) => change((old) => ({ ...old, positions: { ...old.positions, [node]: position } }))}
      />
      <figcaption>
        <span class="saves">
          {isPatientLevel && <PatientLevel />}
          <button aria-expanded={isEditing} onClick={() => setEditing(!isEditing)}>
            Edit
          </button>
          <PinMenu source={source} />
          {saveButton("SVG", "svg")}
          {saveButton("PDF", "pdf")}
          <button onClick={() => void saveAsPng().catch(report)}>PNG</button>
          {drawing.field ? (
            <>
              {saveButton("GraphML", "graphml")}
              {saveButton("SIF", "sif")}
            </>
          ) : (
            saveButton("TSV", "tsv", "The numbers behind the figure")
          )}
        </span>
        <span>
          {caption}
          {drawing.field && ` Drag to rearrange${selects ? "; double-click a node to go to it" : ""}.`}
        </span>
      </figcaption>
      {isEditing && edited && (
        <FigureEditor
          editable={edited.editable}
          edits={edited.edits ?? {}}
          problem={problem}
          onChange={(edit) => void change(edit)}
        >
          <LookEditor
            look={edited.edits?.look ?? {}}
            widthMm={drawing.width / POINTS_PER_MM}
            onChange={(look) => void change((old) => ({ ...old, look: { ...old.look, ...look } }))}
          />
          <ResolutionChoice />
        </FigureEditor>
      )}
    </figure>
  );
}

function PinMenu({ source }: { source: Uint8Array }): JSX.Element {
  const { run, sheets, onChange, report } = useContext(AlbumContext);
  const pin = (event: Event, sheet: number): void => {
    (event.currentTarget as HTMLElement).closest("details")?.removeAttribute("open");
    inTurn(() => engine("pinFigure", run, source, sheet)).then(onChange, report);
  };
  return (
    <details class="menu">
      <summary title="Put it on a lettered sheet, under Figures">Pin</summary>
      <div>
        {sheets.map((sheet, index) => (
          <button key={index} onClick={(event) => pin(event, index)}>
            To figure {index + 1}
            {sheet.title && `: ${sheet.title}`}
          </button>
        ))}
        <button onClick={(event) => pin(event, sheets.length)}>To a new figure</button>
      </div>
    </details>
  );
}
