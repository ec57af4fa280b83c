// A line of text that counts when the user has finished typing it.

import type { AriaAttributes, InputHTMLAttributes, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

type Props = AriaAttributes &
  Pick<InputHTMLAttributes, "id" | "placeholder" | "inputMode"> & {
    value: string;
    onChange: (text: string) => void;
    /** Called at every key, before the typing ends. */
    onType?: (text: string) => void;
  };

/** The engine's answer to an earlier change can come at any moment, and never replaces what is being typed. */
export function TextField({ value, onChange, onType, ...attributes }: Props): JSX.Element {
  const [draft, setDraft] = useState(value);
  const isTyping = useRef(false);
  useLayoutEffect(() => {
    if (!isTyping.current) setDraft(value);
  }, [value]);
  const type = (text: string): void => {
    isTyping.current = true;
    setDraft(text);
    onType?.(text);
  };
  const finish = (text: string): void => {
    if (isTyping.current) onChange(text);
    isTyping.current = false;
  };
  return (
    <input
      {...attributes}
      type="text"
      autocomplete="off"
      spellcheck={false}
      value={draft}
      onInput={(event) => type(event.currentTarget.value)}
      onChange={(event) => finish(event.currentTarget.value)}
      onBlur={(event) => finish(event.currentTarget.value)}
    />
  );
}

/** A press that ends the typing can redraw the page before the release. The pressed button still gets its click. */
export function holdClick({ target, pointerId }: PointerEvent): void {
  if (document.activeElement?.matches("input[type=text]"))
    (target as Element).closest("button, summary, input[type=checkbox]")?.setPointerCapture(pointerId);
}
