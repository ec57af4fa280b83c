// A dialog that writes the formula of a new column.

import type { ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { engine } from "../../engine/engine";
import type { ColumnKind, Review } from "../../generated/oncowire";
import { useLatest } from "../../hooks";
import type { Workspace } from "../../workspace";

const KINDS = {
  cut: "Groups from a number",
  conditions: "Yes or no, from other columns",
  interval: "Time between two dates",
};
type Kind = keyof typeof KINDS;
type Condition = { column: string; test: string; value: string };
type Columns = Review["columns"];

/** Stands for a gene's mutations where a column is chosen. No column's name has a line break. */
const GENE = "\ngene";
const NO_CONDITION: Condition = { column: "", test: "", value: "" };
const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

type Props = { columns: Columns; workspace: Workspace; onMade: (name: string) => void };

export function NewColumn({ columns, workspace, onMade }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [isOpen, setOpen] = useState(false);
  const open = (): void => {
    setOpen(true);
    workspace.update({ error: undefined });
    dialog.current?.showModal();
  };
  const made = (name: string): void => {
    dialog.current?.close();
    onMade(name);
  };
  return (
    <>
      <button class="new-column" onClick={open}>
        New column…
      </button>
      <dialog ref={dialog} class="wide" aria-label="New column" onClose={() => setOpen(false)}>
        {isOpen && (
          <Form columns={columns} workspace={workspace} onMade={made} onClose={() => dialog.current?.close()} />
        )}
      </dialog>
    </>
  );
}

function Form({ columns, workspace, onMade, onClose }: Props & { onClose: () => void }): JSX.Element {
  const [kind, setKind] = useState<Kind>("cut");
  const [fields, setFields] = useState<Record<string, string>>({ cuts: "median", unit: "months", link: "or" });
  const [conditions, setConditions] = useState([NO_CONDITION, NO_CONDITION]);
  const { name = "", column = "", cuts = "", unit, start = "", end = "", otherEnd = "", event = "", link } = fields;
  const names = (...kinds: ColumnKind[]): string[] =>
    columns.filter(([, kind]) => kinds.includes(kind)).map(([name]) => name);
  const field = (key: string): Bound => ({
    value: fields[key] ?? "",
    onChange: (value) => setFields({ ...fields, [key]: value }),
  });

  const written = ({ column, test, value }: Condition): string =>
    column === GENE
      ? `${quoted(value.trim())} mutated`
      : `${quoted(column)} ${test} ${test.startsWith("is") ? quoted(value) : value}`;
  const filled = conditions.filter(({ column, value }) => column && value.trim());
  const formula = {
    cut: column && cuts && `${quoted(column)} cut at ${cuts}`,
    conditions: filled.map(written).join(` ${link} `),
    interval:
      start && end && `${unit} from ${quoted(start)} to ${[end, otherEnd].filter(Boolean).map(quoted).join(" or ")}`,
  }[kind];
  const isTaken = columns.some(([known]) => known.toLowerCase() === name.trim().toLowerCase());
  const make = async (): Promise<void> => {
    const paired = kind === "interval" && event && { [`time-of/${event}`]: name.trim() };
    if (await workspace.decide({ [`new-column/${name.trim()}`]: formula, ...paired })) onMade(name.trim());
  };
  return (
    <>
      <h2>New column</h2>
      <Labelled label="Make">
        <select aria-label="Make" value={kind} onChange={(change) => setKind(change.currentTarget.value as Kind)}>
          {Object.entries(KINDS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </Labelled>
      {kind === "cut" && (
        <>
          <Labelled label="Number">
            <Choice label="Number" options={names("number")} {...field("column")} />
          </Labelled>
          <Labelled label="Cut at" help="Numbers such as 50, 65; or median, thirds or quartiles.">
            <Text label="Cut at" {...field("cuts")} />
          </Labelled>
        </>
      )}
      {kind === "conditions" && (
        <>
          {conditions.map((condition, at) => (
            <div key={at} class="condition">
              {at === 1 ? (
                <Choice label="Link" options={["or", "and"]} {...field("link")} />
              ) : (
                <span>{at === 0 ? "Yes if" : link}</span>
              )}
              <ConditionFields
                number={at + 1}
                columns={columns}
                condition={condition}
                onChange={(changed) =>
                  setConditions(conditions.map((other, place) => (place === at ? changed : other)))
                }
              />
            </div>
          ))}
          <button class="plain" onClick={() => setConditions([...conditions, NO_CONDITION])}>
            Add a condition
          </button>
        </>
      )}
      {kind === "interval" && (
        <>
          <Labelled label="From">
            <Choice label="From" options={names("date")} {...field("start")} />
          </Labelled>
          <Labelled label="To">
            <Choice label="To" options={names("date")} {...field("end")} />
          </Labelled>
          <Labelled label="Or else to" help="For patients without that date, such as the last visit of the living.">
            <Choice label="Or else to" options={names("date")} isOptional {...field("otherEnd")} />
          </Labelled>
          <Labelled label="In">
            <Choice label="In" options={["days", "weeks", "months", "years"]} {...field("unit")} />
          </Labelled>
          <Labelled label="With the event" help="Makes the two an outcome for survival.">
            <Choice label="With the event" options={names("category")} isOptional {...field("event")} />
          </Labelled>
        </>
      )}
      <Labelled label="Name">
        <Text label="Name" {...field("name")} />
      </Labelled>
      {(isTaken || workspace.state.error) && (
        <p class="problem">{workspace.state.error ?? "Another column has that name."}</p>
      )}
      <div class="row">
        <button class="primary" disabled={!formula || !name.trim() || isTaken} onClick={() => void make()}>
          Make column
        </button>
        <button onClick={onClose}>Close</button>
      </div>
    </>
  );
}

type ConditionProps = {
  number: number;
  columns: Columns;
  condition: Condition;
  onChange: (condition: Condition) => void;
};

function ConditionFields({ number, columns, condition, onChange }: ConditionProps): JSX.Element {
  const { column, test, value } = condition;
  const kindOf = (name: string): ColumnKind | undefined => columns.find(([known]) => known === name)?.[1];
  const levels = useLatest(column, async () =>
    kindOf(column) === "category" ? (await engine("columnEditor", column)).levels : [],
  );
  const testsOf = (name: string): string[] => (kindOf(name) === "number" ? [">=", ">", "<=", "<"] : ["is", "is not"]);
  const valueField = {
    label: `Value ${number}`,
    value,
    onChange: (value: string) => onChange({ ...condition, value }),
  };
  return (
    <>
      <select
        aria-label={`Column ${number}`}
        value={column}
        onChange={({ currentTarget }) =>
          onChange({ column: currentTarget.value, test: testsOf(currentTarget.value)[0] ?? "", value: "" })
        }
      >
        <option value="">Choose…</option>
        <option value={GENE}>A gene is mutated</option>
        {columns
          .filter(([, kind]) => kind === "category" || kind === "number")
          .map(([name]) => (
            <option key={name}>{name}</option>
          ))}
      </select>
      {kindOf(column) && (
        <Choice
          label={`Test ${number}`}
          options={testsOf(column)}
          value={test}
          onChange={(test) => onChange({ ...condition, test })}
        />
      )}
      {column &&
        (kindOf(column) === "category" ? (
          <Choice options={levels.value ?? []} {...valueField} />
        ) : (
          <Text {...valueField} />
        ))}
    </>
  );
}

type Bound = { value: string; onChange: (value: string) => void };

function Labelled({
  label,
  help,
  children,
}: {
  label: string;
  help?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class="labelled">
      <span aria-hidden="true">{label}</span>
      {children}
      {help && <small class="muted">{help}</small>}
    </div>
  );
}

function Choice(props: Bound & { label: string; options: string[]; isOptional?: boolean }): JSX.Element {
  const { label, options, isOptional, value, onChange } = props;
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {(isOptional || !value) && (
        <option value="">{isOptional ? "None" : options.length > 0 ? "Choose…" : "There is no such column"}</option>
      )}
      {options.map((option) => (
        <option key={option}>{option}</option>
      ))}
    </select>
  );
}

function Text({ label, value, onChange }: Bound & { label: string }): JSX.Element {
  return (
    <input
      type="text"
      aria-label={label}
      autocomplete="off"
      spellcheck={false}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}
