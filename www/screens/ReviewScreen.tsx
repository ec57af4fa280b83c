import type { ComponentChildren, JSX } from "preact";
import { Controls } from "../components/Controls";
import { FileButton } from "../components/FileButton";
import { LeftOut } from "../components/LeftOut";
import { Panels } from "../components/Panels";
import type { Control, Panel, Review } from "../generated/oncowire";
import type { Workspace } from "../workspace";
import { PREPARATION, type Section } from "./preparationSections";
import { ColumnEditing } from "./review/ColumnEditing";
import { Files } from "./review/Files";
import { decisionForm } from "./review/form";
import "../styles/review.css";

const MATCHES: Section = { title: "Ids", flags: "", panels: "matches unmatched download" };
const EDITING: Section = { title: "Edit clinical data", flags: "stages repeated-rows", panels: "" };
const OUTCOMES: Section = {
  title: "Outcomes",
  flags: "time-from date-order",
  panels: "outcomes event-codes",
  folded: { title: "Change a time, a code or a unit", flags: "time-of event-codes time-unit plus-signs written-units" },
};

const PLACED_FLAGS = [OUTCOMES, EDITING, ...PREPARATION].flatMap(({ flags, folded }) =>
  `${flags} ${folded?.flags ?? ""}`.split(" "),
);

/** What a section shows beside its controls. */
type Content = { above?: ComponentChildren; below?: ComponentChildren };

function nameOf(panel: Panel): string {
  return panel.type === "table" ? panel.grid.name : panel.type === "figure" ? panel.name : panel.type;
}

function flagOf({ key }: Control): string {
  return key.split("/")[0] ?? key;
}

/** Takes every decision that no other section names, so that none can be missing from the page. */
function filesSection(controls: Control[]): Section {
  const flags = new Set(controls.map(flagOf).filter((flag) => !PLACED_FLAGS.includes(flag)));
  return { title: "Files", flags: [...flags].join(" "), panels: "" };
}

/** The items with these names, in that order. */
function named<T>(names: string, items: T[], name: (item: T) => string | undefined): T[] {
  return names.split(" ").flatMap((wanted) => items.filter((item) => name(item) === wanted));
}

export function ReviewScreen({ review, workspace }: { review: Review; workspace: Workspace }): JSX.Element {
  const { pending, history, isReading } = workspace.state;
  const { controls, panels, problem } = review.shown;
  const form = decisionForm(workspace);
  const blocking = controls.filter((control) => control.problem);
  const questions = [...blocking, ...review.doubts];
  const settled = (flags: string): Control[] =>
    named(flags, controls, (control) => (control.problem ? undefined : flagOf(control)));
  const isUsable = review.samples > 0 || (review.hasResources && blocking.length === 0);

  const section = ({ title, flags, panels: names, folded }: Section, content: Content = {}): JSX.Element | null => {
    const [inSight, shown, tucked] = [
      settled(flags),
      named(names, panels, nameOf),
      folded ? settled(folded.flags) : [],
    ];
    const exclude = inSight.find((control) => control.key === "exclude");
    if (inSight.length + shown.length + tucked.length === 0 && !content.above && !content.below) return null;
    return (
      <section key={title} class="card" aria-label={title}>
        <h2>{title}</h2>
        {content.above}
        <Controls controls={inSight.filter((control) => control !== exclude)} {...form} isCompact />
        {content.below}
        {exclude && (
          <LeftOut
            control={{ ...exclude, value: pending.exclude ?? exclude.value }}
            onChange={(ids) => void workspace.decide({ exclude: ids })}
          />
        )}
        <Panels panels={shown} />
        {tucked.length > 0 && (
          <details>
            <summary>{folded?.title}</summary>
            <Controls controls={tucked} {...form} isCompact />
          </details>
        )}
      </section>
    );
  };

  return (
    <div class="page review">
      <div class="title-row">
        <h1>What was read</h1>
        <button
          disabled={history.length === 0}
          title="Takes back the last change"
          onClick={() => void workspace.undo()}
        >
          Undo
        </button>
        <FileButton label="Add files" multiple onFiles={workspace.addFiles} />
        <button
          class="primary"
          disabled={!isUsable || isReading}
          onClick={() =>
            workspace.update({ screen: review.genes === 0 && review.views.length > 0 ? "explore" : "ask" })
          }
        >
          Continue
        </button>
      </div>
      {problem && (
        <section class="card fault" role="alert">
          <p>{problem}</p>
          <p class="muted">You can change a row, a column or what the file is read as below, or remove the file.</p>
        </section>
      )}
      {questions.length > 0 && (
        <section class="card doubts" aria-label="Questions">
          <h2>
            {questions.length === 1 ? "One question" : `${questions.length} questions`}
            {blocking.length > 0 && " before you continue"}
          </h2>
          <Controls controls={questions} {...form} />
        </section>
      )}
      <Panels panels={named("facts caution", panels, nameOf)} />
      {section(filesSection(controls), { above: <Files files={review.files} workspace={workspace} /> })}
      {section(OUTCOMES)}
      {section(EDITING, {
        below: review.columns.length > 0 && <ColumnEditing review={review} workspace={workspace} />,
      })}
      {PREPARATION.map((part) => section(part))}
      {section(MATCHES)}
    </div>
  );
}
