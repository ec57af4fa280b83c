import type { JSX } from "preact";
import { named } from "../drop";

type Props = {
  label: string;
  isPrimary?: boolean;
  multiple?: boolean;
  isFolder?: boolean;
  onFiles: (files: File[]) => unknown;
};

export function FileButton({ label, isPrimary, multiple, isFolder, onFiles }: Props): JSX.Element {
  const take = (input: HTMLInputElement): void => {
    const files = Array.from(input.files ?? [], (file) => named(file, file.webkitRelativePath || file.name));
    // Otherwise choosing the same file again, once mended, would go unnoticed.
    input.value = "";
    if (files.length > 0) onFiles(files);
  };
  return (
    <label class={isPrimary ? "button primary" : "button"}>
      {label}
      <input
        type="file"
        class="unseen"
        multiple={multiple}
        {...(isFolder && { webkitdirectory: true })}
        onChange={(event) => take(event.currentTarget)}
      />
    </label>
  );
}
