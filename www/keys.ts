/** The item to which the left or right arrow, Home or End leads; for any other key, the current one. */
export function stepThrough<T>(items: T[], current: T | undefined, event: KeyboardEvent): T | undefined {
  const at = current === undefined ? -1 : items.indexOf(current);
  const next = { ArrowRight: (at + 1) % items.length, ArrowLeft: Math.max(at, 0) - 1, Home: 0, End: -1 }[event.key];
  if (next === undefined) return current;
  event.preventDefault();
  return items.at(next);
}

/** An open menu closes on Escape, and when the pointer or the focus goes elsewhere. */
export function closeMenus(event: Event): void {
  for (const menu of document.querySelectorAll<HTMLDetailsElement>(".menu[open]")) {
    const isEscape = event instanceof KeyboardEvent && event.key === "Escape";
    if (isEscape) menu.querySelector("summary")?.focus();
    if (isEscape || !menu.contains(event.target as Node)) menu.open = false;
  }
}
