import { createContext } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Control, Values } from "./generated/oncowire";

/** Has every form and view ask the engine again, after the session has changed. */
export const Refresh = createContext((): void => {});

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

type Answer<T> = { value?: T; error?: string; key?: string };

/**
 * The answer to the latest question, asked again whenever `key` changes.
 * One question is open at a time, so dragging a slider never builds a queue.
 */
export function useLatest<T>(key: string, ask: () => Promise<T>): Answer<T> & { isStale: boolean } {
  const [answer, setAnswer] = useState<Answer<T>>({});
  const isAsking = useRef(false);
  const isStale = answer.key !== key;
  useEffect(() => {
    if (!isStale || isAsking.current) return;
    isAsking.current = true;
    const settle = (next: Answer<T>): void => {
      isAsking.current = false;
      setAnswer({ ...next, key });
    };
    ask().then(
      (value) => settle({ value }),
      (error) => settle({ error: messageOf(error) }),
    );
  }, [key, answer]);
  return { ...answer, isStale };
}

/** Forgets choices that are no longer on offer, as when the group column changes, so that defaults apply again. */
export function useOfferedValues(
  controls: Control[],
  isStale: boolean,
  values: Values,
  onChange: (values: Values) => void,
): void {
  useEffect(() => {
    const isWithdrawn = ({ widget, problem, value }: Control): boolean =>
      problem !== undefined &&
      value !== "" &&
      "offers" in widget &&
      !widget.offers.some((offer) => value.includes(offer.value));
    const withdrawn = controls
      .filter((control) => control.key in values && isWithdrawn(control))
      .map((control) => control.key);
    if (isStale || withdrawn.length === 0) return;
    onChange(Object.fromEntries(Object.entries(values).filter(([key]) => !withdrawn.includes(key))));
  });
}

/** Whether a list separated by commas has an item. The engine takes any letter case, and spaces around the commas. */
export function isListed(item: string, list: string): boolean {
  const plain = (text: string): string => `,${text.toLowerCase().replace(/\s*,\s*/g, ",")},`;
  return plain(list).includes(plain(item));
}
