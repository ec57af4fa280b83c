// A table as its file has it, with the role of each row and column. A click changes a role.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { GridField, GridRole, Offer, RoleGrid, Values } from "../generated/oncowire";
import { PatientLevel } from "./FigurePanel";

/** Until the user asks for more, this many columns of a role are in sight. */
const IN_SIGHT: Partial<Record<GridRole, number>> = { sample: 6, gene: 8, ignored: 8, clinical: 24 };
const MOST_FOUND = 60;

type Props = { grid: RoleGrid; label: string; pending: Values; onDecide: (changes: Values) => void };

export function RoleTable({ grid, label, pending, onDecide }: Props): JSX.Element {
  const [search, setSearch] = useState("");
  const [isUnfolded, setUnfolded] = useState(false);
  const unshown = grid.unshown.flatMap(([role, subjects]) => subjects.map((subject) => ({ subject, role, cells: [] })));
  const all: GridField[] = [...grid.columns, ...unshown];
  const columns = search.trim() ? found(all, search) : isUnfolded ? grid.columns : firstOfEachRole(grid.columns);
  const rows = grid.rows.map((row, at) => ({ ...row, at })).filter((row) => isUnfolded || row.isInSight);
  const hasMore = all.length > firstOfEachRole(grid.columns).length || grid.rows.some((row) => !row.isInSight);

  const roleSelect = (key: string, role: GridRole, name: string, offers: Offer[]): JSX.Element => (
    <select
      class="role"
      data-role={pending[key] ?? role}
      aria-label={`Role of ${name}`}
      value={pending[key] ?? role}
      onChange={(event) => onDecide({ [key]: event.currentTarget.value })}
    >
      {offers.map((offer) => (
        <option key={offer.value} value={offer.value}>
          {offer.label}
        </option>
      ))}
    </select>
  );
  return (
    <div class="role-table">
      <div class="cells" tabIndex={0} role="group" aria-label={label}>
        <table>
          <thead>
            <tr>
              <td />
              {columns.map(({ subject, role }) => (
                <th key={subject} scope="col">
                  {roleSelect(grid.columnKey + subject, role, `column ${subject}`, grid.columnOffers)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ line, role, at }, position) => (
              <tr
                key={line}
                data-role={role}
                class={line > (rows[position - 1]?.line ?? line) + 1 ? "after-gap" : undefined}
              >
                <th scope="row">
                  <span class="line">{grid.rowKey ? line : ""}</span>
                  {grid.rowKey ? (
                    roleSelect(grid.rowKey + line, role, `row ${line}`, grid.rowOffers)
                  ) : (
                    <span class="role">{grid.rowOffers.find((offer) => offer.value === role)?.label}</span>
                  )}
                </th>
                {columns.map(({ subject, role: columnRole, cells }) => (
                  <td key={subject} data-role={columnRole} title={cells[at]}>
                    {cells[at] ?? (role === "header" ? subject : "")}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div class="grid-foot">
        {hasMore && (
          <button class="plain" aria-expanded={isUnfolded} onClick={() => setUnfolded(!isUnfolded)}>
            {isUnfolded ? "Show less" : "Show more"}
          </button>
        )}
        {columns.length < all.length && (
          <span class="muted">
            {columns.length} of {all.length} columns
          </span>
        )}
        {(all.length > 12 || search) && (
          <input
            type="search"
            placeholder="Find a column"
            aria-label={`Find a column of ${label}`}
            autocomplete="off"
            spellcheck={false}
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        )}
        <PatientLevel />
      </div>
    </div>
  );
}

function firstOfEachRole(columns: GridField[]): GridField[] {
  const counts = new Map<GridRole, number>();
  return columns.filter(({ role }) => {
    counts.set(role, (counts.get(role) ?? 0) + 1);
    return (counts.get(role) ?? 0) <= (IN_SIGHT[role] ?? Infinity);
  });
}

function found(columns: GridField[], search: string): GridField[] {
  const wanted = search.trim().toLowerCase();
  return columns
    .filter(({ role, subject }) => role === "id" || subject.toLowerCase().includes(wanted))
    .slice(0, MOST_FOUND);
}
