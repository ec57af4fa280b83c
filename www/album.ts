// What figures need to know of the place where they are shown, and of the sheets that they can be pinned to.

import { createContext } from "preact";
import { useState } from "preact/hooks";
import { engine } from "./engine/engine";
import type { SheetOutline } from "./generated/oncowire";
import { useLatest } from "./hooks";
import type { Workspace } from "./workspace";

export type Album = {
  /** The result that is on screen; nothing for the study itself. */
  run?: number;
  sheets: SheetOutline[];
  isStale: boolean;
  /** Rises whenever the sheets may have changed. */
  version: string;
  /** To call after any edit or pin. */
  onChange: () => void;
  report: (error: unknown) => void;
};

const nothing = (): void => {};
export const AlbumContext = createContext<Album>({
  sheets: [],
  isStale: false,
  version: "",
  onChange: nothing,
  report: nothing,
});

export function useAlbum({ state, update, report }: Workspace): Album {
  const [changes, setChanges] = useState(0);
  const version = `${state.revision} ${changes}`;
  const { value: sheets = [], isStale } = useLatest(version, () => engine("sheets"));
  const onChange = (): void => {
    setChanges((count) => count + 1);
    update({ isUnsaved: true });
  };
  return {
    run: typeof state.screen === "number" ? state.screen : undefined,
    sheets,
    isStale,
    version,
    onChange,
    report,
  };
}

let latest: Promise<unknown> = Promise.resolve();

/** A click that also ends the typing of a title must see that title, so edits, pins and saves take turns. */
export function inTurn<T>(act: () => Promise<T>): Promise<T> {
  const done = latest.then(act);
  latest = done.catch(nothing);
  return done;
}
