// A result's main table. In a ranking it marks the genes that follow something other than the tumour's own regulation.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { engine } from "../engine/engine";
import type { Grid, GridColumn } from "../generated/oncowire";
import { useLatest } from "../hooks";
import { DataTable } from "./DataTable";
import type { Select } from "./Panels";

const HELP = "What its expression follows across the tumours, with a correlation of 0.6 or more";
/** After the gene, its rank and its score. */
const PLACE_OF_MARKS = 3;

function withRows(column: GridColumn, isShown: (row: number) => boolean): GridColumn {
  const shown = <T,>(items: T[]): T[] => items.filter((_, row) => isShown(row));
  const { cells, keys, leads } = column;
  return {
    ...column,
    cells: shown(cells),
    keys: keys && shown(keys),
    leads: typeof leads === "object" ? { each: shown(leads.each) } : leads,
  };
}

function marked(grid: Grid, marks: string[], hidesMarked: boolean): Grid {
  const columns = [...grid.columns];
  columns.splice(PLACE_OF_MARKS, 0, { name: "follows", heading: "Follows", help: HELP, cells: marks } as GridColumn);
  return { ...grid, columns: hidesMarked ? columns.map((column) => withRows(column, (row) => !marks[row])) : columns };
}

type Props = { run: number; grid: Grid; isComplete: boolean; selected?: string; onSelect: Select };

export function MarkedTable({ run, grid, isComplete, selected, onSelect }: Props): JSX.Element {
  const [hidesMarked, setHidesMarked] = useState(false);
  const { value, isStale } = useLatest(`${run} ${isComplete}`, async () =>
    isComplete ? engine("geneMarks", run) : [],
  );
  const marks = isStale ? undefined : value;
  const count = useMemo(() => marks?.filter(Boolean).length ?? 0, [marks]);
  const shown = useMemo(
    () => (marks && count > 0 ? marked(grid, marks, hidesMarked) : grid),
    [grid, marks, hidesMarked],
  );
  return (
    <DataTable grid={shown} selected={selected} onSelect={onSelect} fills>
      {count > 0 && (
        <label title="Genes that follow immune or stromal content, normal tissue, sex or their own copy number">
          <input
            type="checkbox"
            checked={hidesMarked}
            onChange={(event) => setHidesMarked(event.currentTarget.checked)}
          />{" "}
          Hide {count} marked
        </label>
      )}
    </DataTable>
  );
}
