// How many workers a job gets, from the engine's estimate of what each will need.

const GIGABYTE = 2 ** 30;
/** A 32-bit WebAssembly memory ends at 4 GB, and needs slack. */
const MOST_PER_WORKER = 3.2 * GIGABYTE;

export class TooLarge extends Error {}

export function formatSize(bytes: number): string {
  return bytes < 1e9 ? `${Math.ceil(bytes / 1e7) * 10} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** Workers get up to half of the machine's memory, unless the user has chosen their number. */
export function workerCount(bytesEach: number, chosen?: number): number {
  const { deviceMemory = 8 } = navigator as { deviceMemory?: number };
  if (bytesEach > Math.min(MOST_PER_WORKER, deviceMemory * GIGABYTE))
    throw new TooLarge(`This needs about ${formatSize(bytesEach)}, more than this browser can give.`);
  const fitting = Math.floor((deviceMemory * GIGABYTE) / 2 / bytesEach);
  return chosen ?? Math.max(1, Math.min(navigator.hardwareConcurrency, 16, fitting));
}
