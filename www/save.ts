// Ordinary downloads: the only way in which anything leaves the page.

import { engine } from "./engine/engine";

const MM_PER_INCH = 25.4;

export function save(name: string, content: string | Uint8Array | Blob): void {
  const url = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** The file states its resolution, so other programs place it at the figure's own size. */
export async function savePng(name: string, svg: Uint8Array, dotsPerInch: number): Promise<void> {
  const root = new DOMParser().parseFromString(new TextDecoder().decode(svg), "image/svg+xml").documentElement;
  const pixels = (side: string): number =>
    Math.round((parseFloat(root.getAttribute(side) ?? "") / MM_PER_INCH) * dotsPerInch);
  const canvas = Object.assign(document.createElement("canvas"), { width: pixels("width"), height: pixels("height") });
  // Some browsers draw an image at its stated size, and then enlarge the pixels.
  root.setAttribute("width", String(canvas.width));
  root.setAttribute("height", String(canvas.height));
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(root)], { type: "image/svg+xml" }));
  await image.decode();
  canvas.getContext("2d", { alpha: false })?.drawImage(image, 0, 0);
  URL.revokeObjectURL(image.src);
  const png = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!png) throw new Error("The picture is too large for this browser. Choose fewer dots per inch, or save a PDF.");
  save(name, await engine("pngWithResolution", new Uint8Array(await png.arrayBuffer()), dotsPerInch));
}
