import type { JSX } from "preact";
import { Controls } from "../components/Controls";
import { FileButton } from "../components/FileButton";
import { LeftOut } from "../components/LeftOut";
import { Panels } from "../components/Panels";
import type { Control, Panel, Review, Values } from "../generated/oncowire";
import type { Workspace } from "../workspace";
import { PREPARATION, type Section } from "./preparationSections";
import "../styles/review.css";

const SECTIONS: Section[] = [
  {
    title: "Files and ids",
    flags: "matrices cohort-names measure decimal numeric-ids mutated-in mutation-genes role",
    panels: "files matches unmatched download preview",
    folded: { title: "Read a file another way", flags: "kind orientation id-column" },
  },
  ...PREPARATION,
  {
    title: "Outcomes",
    flags: "",
    panels: "outcomes event-codes",
    folded: { title: "Change a code or a unit", flags: "event-codes time-unit" },
  },
];

/** An unknown event code withholds its outcome and not the study, but is asked about all the same. */
function isQuestion({ key, value, problem }: Control): boolean {
  return problem !== undefined || (key.startsWith("event-codes/") && value === "");
}

function nameOf(panel: Panel): string {
  return panel.type === "table" ? panel.grid.name : panel.type === "figure" ? panel.name : panel.type;
}

/** The items with these names, in that order. */
function named<T>(names: string, items: T[], name: (item: T) => string | undefined): T[] {
  return names.split(" ").flatMap((wanted) => items.filter((item) => name(item) === wanted));
}

export function ReviewScreen({ review, workspace }: { review: Review; workspace: Workspace }): JSX.Element {
  const { inputs, isReading } = workspace.state;
  const { controls, panels } = review.shown;
  const onChange = (decisions: Values): void => void workspace.open({ ...inputs, decisions });
  const form = { values: inputs.decisions, onChange };
  const questions = controls.filter(isQuestion);
  const settled = (flags: string): Control[] =>
    named(flags, controls, (control) => (isQuestion(control) ? undefined : control.key.split("/")[0]));

  const section = ({ title, flags, panels: names, folded }: Section): JSX.Element | null => {
    const [own, shown, tucked] = [settled(flags), named(names, panels, nameOf), folded ? settled(folded.flags) : []];
    const exclude = own.find((control) => control.key === "exclude");
    if (own.length + shown.length + tucked.length === 0) return null;
    return (
      <section key={title} class="card" aria-label={title}>
        <h2>{title}</h2>
        <Controls controls={own.filter((control) => control !== exclude)} {...form} isCompact />
        {exclude && <LeftOut control={exclude} onChange={(ids) => onChange({ ...inputs.decisions, exclude: ids })} />}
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
        <FileButton label="Add files" multiple onFiles={workspace.addFiles} />
        <button
          class="primary"
          disabled={review.genes === 0 || isReading}
          onClick={() => workspace.update({ screen: "ask" })}
        >
          Continue
        </button>
      </div>
      {questions.length > 0 && (
        <section class="card doubts" aria-label="Questions">
          <h2>{questions.length === 1 ? "One question" : `${questions.length} questions`} before you continue</h2>
          <Controls controls={questions} {...form} />
        </section>
      )}
      <Panels panels={named("facts caution", panels, nameOf)} />
      {SECTIONS.map(section)}
    </div>
  );
}
