// What the user dropped or chose: files, and the files inside folders.

import { engine, handOver } from "./engine/engine";

const RESULT_FILE = "result.msgpack";

/** The files of a drop. Those inside a folder are named by their paths. */
export async function droppedFiles(transfer: DataTransfer): Promise<File[]> {
  const entries = Array.from(transfer.items, (item) => item.webkitGetAsEntry());
  if (!entries.some((entry) => entry?.isDirectory)) return Array.from(transfer.files);
  return (await Promise.all(entries.filter((entry) => entry !== null).map(filesIn))).flat();
}

async function filesIn(entry: FileSystemEntry): Promise<File[]> {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [named(file, entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  // A reader gives a folder's entries in batches, and an empty one at the end.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
}

export function named(file: File, name: string): File {
  return name === file.name ? file : new File([file], name, { lastModified: file.lastModified });
}

/**
 * Parts recipes and stored results, which need a study, from the other files. A result's tables and figures are dropped:
 * they are what its list of contents names.
 */
export async function sortFiles(all: File[]): Promise<{ records: File[]; files: File[] }> {
  const ofResults = new Set<string>();
  for (const { name } of all.filter((file) => file.name.split("/").pop() === RESULT_FILE)) {
    const folder = name.slice(0, -RESULT_FILE.length);
    const list = all.find((file) => file.name === `${folder}contents.txt`);
    for (const listed of ["contents.txt", ...(await engine("listedFiles", (await list?.text()) ?? ""))])
      if (!listed.endsWith(RESULT_FILE)) ofResults.add(folder + listed);
  }
  const rest = all.filter((file) => !ofResults.has(file.name));
  const isRecord = await Promise.all(rest.map(async (file) => engine("isRecord", await handOver(file))));
  return { records: rest.filter((_, at) => isRecord[at]), files: rest.filter((_, at) => !isRecord[at]) };
}

/** The open files with some more. `namesakes` gives, by each name that had to change, the name that was taken. */
export type Joined = { files: File[]; namesakes: Map<string, string>; repeated: string[]; renewed: string[] };

/**
 * A file never takes the place of another of its name, unless that one can no longer be read: it was then changed on
 * disk, and this is its new content. The same file a second time is not added.
 */
export async function joinFiles(open: File[], added: File[]): Promise<Joined> {
  const byName = new Map(open.map((file) => [file.name, file]));
  const joined: Omit<Joined, "files"> = { namesakes: new Map(), repeated: [], renewed: [] };
  for (const file of added) {
    for (let number = 1; ; number++) {
      const name = number === 1 ? file.name : file.name.replace(/(\.[^/]*)?$/, ` (${number})$1`);
      const earlier = byName.get(name);
      const likeness = earlier && (await compare(earlier, file));
      if (likeness === "different") continue;
      if (likeness === "same") joined.repeated.push(name);
      else byName.set(name, named(file, name));
      if (likeness === "unreadable") joined.renewed.push(name);
      if (!earlier && number > 1) joined.namesakes.set(name, file.name);
      break;
    }
  }
  return { ...joined, files: [...byName.values()] };
}

async function compare(earlier: File, later: File): Promise<"same" | "different" | "unreadable"> {
  const SLICE = 1 << 22;
  const bytesOf = async (file: File, start: number): Promise<Uint8Array> =>
    new Uint8Array(await file.slice(start, start + SLICE).arrayBuffer());
  for (let start = 0; start === 0 || start < earlier.size; start += SLICE) {
    const known = await bytesOf(earlier, start).catch(() => undefined);
    if (!known) return "unreadable";
    if (earlier.size !== later.size) return "different";
    if ((await bytesOf(later, start)).some((byte, at) => byte !== known[at])) return "different";
  }
  return "same";
}
