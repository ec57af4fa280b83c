import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { engine, handOver } from "../engine/engine";
import { messageOf } from "../hooks";
import { FileButton } from "./FileButton";

let pastedCount = 0;

/** Adds the user's own gene list, network or the like to the library, from a file or the clipboard. */
export function AddResource({ kind, onAdded }: { kind: string; onAdded: (name: string) => void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [text, setText] = useState("");
  const [error, setError] = useState<string>();
  const added = (name: string): void => {
    dialog.current?.close();
    setText("");
    setError(undefined);
    onAdded(name);
  };
  const add = ([file]: File[]): void => {
    if (file)
      handOver(file)
        .then((chosen) => engine("addResource", chosen, kind))
        .then(added, (cause) => setError(messageOf(cause)));
  };
  return (
    <>
      <button aria-label={`Add your own ${kind}`} onClick={() => dialog.current?.showModal()}>
        Add…
      </button>
      <dialog ref={dialog} aria-label={`Add your own ${kind}`} title="">
        <h2>Add your own {kind}</h2>
        <textarea
          aria-label={`Pasted ${kind}`}
          placeholder="Paste it here"
          spellcheck={false}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        {error && <p class="problem">{error}</p>}
        <div class="row">
          <button
            class="primary"
            disabled={!text.trim()}
            onClick={() => add([new File([text], `Pasted ${kind} ${++pastedCount}`)])}
          >
            Use pasted text
          </button>
          <FileButton label="Choose a file" onFiles={add} />
          <button onClick={() => dialog.current?.close()}>Close</button>
        </div>
      </dialog>
    </>
  );
}
