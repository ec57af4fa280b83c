import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { engine, handOver } from "../engine/engine";
import type { Offer } from "../generated/oncowire";
import { messageOf } from "../hooks";
import { FileButton } from "./FileButton";

type Props = { kind: string; role: string; onAdded: (name: string) => void; onRemoved: () => void };

/** Adds the user's own gene list, network or the like to the library, from a file or the clipboard. */
export function AddResource({ kind, role, onAdded, onRemoved }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [text, setText] = useState("");
  const [error, setError] = useState<string>();
  const [earlier, setEarlier] = useState<Offer[]>([]);
  const list = (): Promise<void> => engine("addedResources", kind).then(setEarlier);
  const remove = async (name: string): Promise<void> => {
    await engine("removeResource", kind, name);
    await list();
    onRemoved();
  };
  const open = (): void => {
    dialog.current?.showModal();
    void list();
  };
  const added = (name: string): void => {
    dialog.current?.close();
    setText("");
    setError(undefined);
    onAdded(name);
  };
  const add = ([file]: File[]): void => {
    if (file)
      handOver(file)
        .then((chosen) => engine("addResource", chosen, kind, role))
        .then(added, (cause) => setError(messageOf(cause)));
  };
  return (
    <>
      <button aria-label={`Add your own ${kind}`} onClick={open}>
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
          <button class="primary" disabled={!text.trim()} onClick={() => add([new File([text], `Pasted ${kind}`)])}>
            Use pasted text
          </button>
          <FileButton label="Choose a file" onFiles={add} />
          <button onClick={() => dialog.current?.close()}>Close</button>
        </div>
        {earlier.length > 0 && (
          <ul class="added" aria-label="Added so far">
            {earlier.map(({ value, label }) => (
              <li key={value}>
                {label}
                <button
                  aria-label={`Remove ${label}`}
                  title="Results that used it keep it"
                  onClick={() => void remove(value)}
                >
                  Remove
                </button>
              </li>
            ))}
          </ul>
        )}
      </dialog>
    </>
  );
}
