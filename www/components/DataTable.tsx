// A sortable, searchable table of any length.

import type { ComponentChildren, JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Grid, GridColumn, Target } from "../generated/oncowire";
import { save } from "../save";
import { PatientLevel } from "./FigurePanel";
import { ArrowLink, genePage, patientPage, TextLink } from "./Links";
import type { Select } from "./Panels";
import { ROW_HEIGHT, useVirtualRows } from "./useVirtualRows";

/** A table that does not fill its pane shows this many rows, and scrolls. */
const ROWS_IN_SIGHT = 10;
const collator = new Intl.Collator("en", { numeric: true });

type Sort = { column: string; direction: 1 | -1 };

function visibleRows({ columns }: Grid, search: string, sort?: Sort): number[] {
  const wanted = search.trim().toLowerCase();
  const texts = columns.filter((column) => !column.keys);
  const matches = (row: number): boolean => texts.some(({ cells }) => cells[row]?.toLowerCase().includes(wanted));
  const all = Array.from(columns[0]?.cells.keys() ?? []);
  const rows = wanted ? all.filter(matches) : all;
  const column = columns.find(({ name }) => name === sort?.column);
  if (!sort || !column) return rows;
  const { keys, cells } = column;
  if (!keys) return rows.sort((a, b) => sort.direction * collator.compare(cells[a] ?? "", cells[b] ?? ""));
  // Missing values go last in either direction.
  const missing = (row: number): number => Number(Number.isNaN(keys[row]));
  return rows.sort((a, b) => missing(a) - missing(b) || sort.direction * ((keys[a] ?? 0) - (keys[b] ?? 0)) || 0);
}

/** The letters in the longer line of a heading that is broken in two. */
function headingLength(heading: string): number {
  const breaks = [...heading.matchAll(/ /g)].map(({ index }) => Math.max(index, heading.length - index - 1));
  return Math.min(heading.length, ...breaks);
}

function trackOf({ heading, cells, keys }: GridColumn): string {
  const longest = cells.reduce((longest, cell) => Math.max(longest, cell.length), 0);
  const least = Math.max(
    0.85 * headingLength(heading) + 1,
    keys ? Math.min(0.92 * longest, 24) : Math.min(longest, 14),
  );
  const wanted = Math.max(least, keys ? longest : 1.1 * longest);
  return `minmax(calc(${least.toFixed(1)}ch + 12px), ${Math.ceil(wanted) + 2}fr)`;
}

function targetOf({ leads, cells }: GridColumn, row: number): Target | undefined {
  const text = cells[row];
  if (!leads || !text) return undefined;
  if (leads === "genes") return genePage(text);
  return leads === "samples" ? patientPage(text) : leads.each[row];
}

type CellProps = { column: GridColumn; row: number; isChosenByClick: boolean };

function Cell({ column, row, isChosenByClick }: CellProps): JSX.Element {
  const link = { text: column.cells[row] ?? "", target: targetOf(column, row) };
  const hasArrow = isChosenByClick && typeof column.leads === "string";
  return (
    <div role="gridcell" class={column.keys && "numeric"} title={column.keys ? undefined : link.text}>
      {hasArrow ? link.text : <TextLink {...link} />}
      {hasArrow && <ArrowLink {...link} />}
    </div>
  );
}

type Props = { grid: Grid; selected?: string; onSelect?: Select; fills?: boolean; children?: ComponentChildren };

export function DataTable({ grid, selected, onSelect, fills, children }: Props): JSX.Element {
  const [search, setSearch] = useState("");
  const [sort, setSort] = useState<Sort>();
  const rows = useMemo(() => visibleRows(grid, search, sort), [grid, search, sort]);
  const tracks = useMemo(() => grid.columns.map(trackOf).join(" "), [grid]);
  const scroller = useRef<HTMLDivElement>(null);
  const [inSight, scrollTo] = useVirtualRows(scroller, rows.length);
  const [clicked, setClicked] = useState<string>();
  const [explained, setExplained] = useState<string>();
  const [isWidened, setWidened] = useState(false);
  const ids = grid.columns[0]?.cells ?? [];
  const current = selected ?? clicked;
  const helped = grid.columns.filter((column) => column.help);
  const hint = helped.find(({ name }) => name === explained) ?? helped.find(({ name }) => name === "score");

  const choose = (position: number): void => {
    const id = ids[rows[position] ?? -1];
    if (id === undefined || !grid.selects) return;
    setClicked(id);
    onSelect?.(grid.selects, id);
    scrollTo(position);
  };
  const step = (event: KeyboardEvent): void => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!move || !grid.selects) return;
    event.preventDefault();
    choose(rows.findIndex((row) => ids[row] === current) + move);
  };
  const chooseFound = (): void =>
    choose(
      Math.max(
        0,
        rows.findIndex((row) => ids[row]?.toLowerCase() === search.trim().toLowerCase()),
      ),
    );
  const header = ({ name, heading, keys }: GridColumn): JSX.Element => {
    const direction = sort?.column === name ? sort.direction : undefined;
    return (
      <div
        key={name}
        role="columnheader"
        class={keys && "numeric"}
        aria-sort={direction && (direction > 0 ? "ascending" : "descending")}
      >
        <button
          title={`In the file: ${name}`}
          onPointerEnter={() => setExplained(name)}
          onFocus={() => setExplained(name)}
          onClick={() => setSort({ column: name, direction: direction === 1 ? -1 : 1 })}
        >
          {heading}
        </button>
      </div>
    );
  };
  return (
    <section
      class={["table", fills && "fills", isWidened && "widened"].filter(Boolean).join(" ")}
      data-name={grid.name}
    >
      <div class="table-head">
        <h2>{grid.title}</h2>
        <span class="muted">{search ? `${rows.length} of ${ids.length}` : ids.length}</span>
        {ids.length > ROWS_IN_SIGHT && (
          <input
            type="search"
            placeholder="Search"
            aria-label={`Search ${grid.title}`}
            autocomplete="off"
            spellcheck={false}
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
            onKeyDown={(event) => event.key === "Enter" && chooseFound()}
          />
        )}
        {children}
        <span class="saves">
          {grid.isPatientLevel && <PatientLevel />}
          <button onClick={() => save(`${grid.name}.tsv`, grid.tsv)}>TSV</button>
        </span>
      </div>
      <div
        ref={scroller}
        class="scroller"
        role="grid"
        tabIndex={0}
        aria-label={grid.title}
        aria-rowcount={rows.length + 1}
        style={fills ? {} : { maxHeight: `${(ROWS_IN_SIGHT + 1.5) * ROW_HEIGHT}px` }}
        onKeyDown={step}
      >
        <div
          role="rowgroup"
          class={grid.selects && "selects"}
          style={{ height: `${(rows.length + 1) * ROW_HEIGHT}px`, "--tracks": tracks, "--row": `${ROW_HEIGHT}px` }}
        >
          <div role="row" class="header">
            {grid.columns.map(header)}
          </div>
          {inSight.map(({ index, start }) => {
            const row = rows[index] ?? 0;
            return (
              <div
                key={index}
                role="row"
                aria-rowindex={index + 2}
                aria-selected={ids[row] === current}
                style={{ top: `${start}px` }}
                onClick={() => choose(index)}
              >
                {grid.columns.map((column) => (
                  <Cell key={column.name} column={column} row={row} isChosenByClick={!!grid.selects} />
                ))}
              </div>
            );
          })}
        </div>
      </div>
      {helped.length > 0 && (
        <p class="table-foot">
          <span aria-live="polite">
            {hint ? `${hint.heading}: ${hint.help}` : "Point at a column's name for its meaning."}
          </span>
          {fills && (
            <button class="leads" onClick={() => setWidened(!isWidened)}>
              {isWidened ? "Show the figures" : "Widen the table"}
            </button>
          )}
        </p>
      )}
    </section>
  );
}
