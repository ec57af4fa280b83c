// Each file with what it was read as, and its table.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Controls } from "../../components/Controls";
import { RoleTable } from "../../components/RoleTable";
import type { FileView, Values } from "../../generated/oncowire";
import type { Workspace } from "../../workspace";
import { decisionForm } from "./form";

/** With more tables than this, the later ones start folded. */
const OPEN_TABLES = 3;
const FEW_SET_ASIDE = 3;

export function Files({ files, workspace }: { files: FileView[]; workspace: Workspace }): JSX.Element {
  const setAside = files.filter((file) => file.reason);
  const isTucked = (file: FileView): boolean =>
    !file.isFaulty && (file.isFolded || (setAside.length > FEW_SET_ASIDE && setAside.includes(file)));
  const withGrids = files.filter((file) => file.grids.length > 0 && file.kind !== "not used");
  const entry = (file: FileView): JSX.Element => (
    <FileEntry
      key={file.controls[0]?.key ?? file.name}
      file={file}
      isOpen={file.isFaulty || withGrids.slice(0, OPEN_TABLES).includes(file)}
      isPreview={file === files.find(({ kind }) => kind === "expression")}
      workspace={workspace}
    />
  );
  const tucked = files.filter(isTucked);
  return (
    <div class="files" data-name="files">
      {files.filter((file) => !isTucked(file)).map(entry)}
      {tucked.length > 0 && (
        <Folded
          summary={`${tucked.length} more ${tucked.length === 1 ? "file" : "files"}`}
          content={() => tucked.map(entry)}
        />
      )}
    </div>
  );
}

type EntryProps = { file: FileView; isOpen: boolean; isPreview: boolean; workspace: Workspace };

function FileEntry({ file, isOpen, isPreview, workspace }: EntryProps): JSX.Element {
  const { inputs, pending } = workspace.state;
  const onDecide = (changes: Values): void => void workspace.decide(changes);
  const tables = (): JSX.Element[] =>
    file.grids.map((grid, at) => (
      <RoleTable key={at} grid={grid} label={file.name} pending={pending} onDecide={onDecide} />
    ));
  const whole = file.file.split("/").pop();
  return (
    <section class={file.isFaulty ? "file faulty" : "file"} aria-label={file.name}>
      <div class="file-head">
        <div class="about">
          <h3 class={file.kind === "not used" ? "muted" : undefined}>{file.name}</h3>
          <p class="muted">{file.reason || [file.format, file.content].filter(Boolean).join(": ")}</p>
        </div>
        <Controls controls={file.controls} {...decisionForm(workspace)} isCompact />
        {inputs.files.some(({ name }) => name === file.file) && (
          <button
            class="plain"
            aria-label={`Remove ${whole}`}
            title={`Remove ${whole}`}
            onClick={() => void workspace.removeFiles([file.file])}
          >
            Remove
          </button>
        )}
      </div>
      {file.grids.length > 0 &&
        (isOpen ? (
          <div class="tables" data-name={isPreview ? "preview" : undefined}>
            {tables()}
          </div>
        ) : (
          <Folded summary="Show the table" content={tables} />
        ))}
    </section>
  );
}

/** Draws its content only once it is opened, since there can be a thousand files. */
function Folded({ summary, content }: { summary: string; content: () => JSX.Element[] }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && content()}
    </details>
  );
}
