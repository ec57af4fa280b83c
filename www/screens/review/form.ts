import type { Values } from "../../generated/oncowire";
import type { Workspace } from "../../workspace";

/** Makes controls into decisions. A control shows the engine's own value, except while a change is being read. */
export function decisionForm({ state, decide }: Workspace): { values: Values; onChange: (values: Values) => void } {
  const isChanged = ([key, value]: [string, string]): boolean => state.pending[key] !== value;
  return {
    values: state.pending,
    onChange: (values) => void decide(Object.fromEntries(Object.entries(values).filter(isChanged))),
  };
}
