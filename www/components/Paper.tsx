// A drawing on the screen. Its points can be read out, and a network's nodes dragged.

import type { JSX } from "preact";
import { useContext, useRef, useState } from "preact/hooks";
import type { DrawnFigure, Hotspot } from "../generated/oncowire";
import { stepThrough } from "../keys";
import { Following, genePage } from "./Links";

/** How near the pointer must come to a point to read it out, and how far it must move to drag, in the figure's points. */
const REACH = 10;
const LEAST_DRAG = 2;
/** Type that is right for print is too small on a screen at its true size. */
export const PIXELS_PER_POINT = 2.1;

type Place = { x: number; y: number };
type Props = {
  drawing: DrawnFigure;
  /** The kind of thing that nodes are, such as "gene". */
  selects?: string;
  onChoose?: (node: string) => void;
  /** The position is in shares of the network's width and height. */
  onDrag?: (node: string, position: [number, number]) => Promise<void>;
};

export function Paper({ drawing, selects, onChoose, onDrag }: Props): JSX.Element {
  const { svg, width, height, hotspots, field } = drawing;
  const [pointed, setPointed] = useState<Hotspot>();
  const [clicked, setClicked] = useState<string>();
  const [zoom, setZoom] = useState(1);
  const sheet = useRef<HTMLDivElement>(null);
  const drag = useRef<{ node: string; from: Place; hasMoved: boolean; isDrawing: boolean } | undefined>(undefined);
  const spot = pointed && hotspots.includes(pointed) ? pointed : undefined;
  const follow = useContext(Following);
  const isGene = selects === "gene" && hotspots.some(({ node }) => node === clicked);
  const openPage = clicked && isGene ? follow(genePage(clicked)) : undefined;

  const placeOf = (event: MouseEvent): Place => {
    const box = (sheet.current as HTMLElement).getBoundingClientRect();
    return { x: ((event.clientX - box.left) * width) / box.width, y: ((event.clientY - box.top) * width) / box.width };
  };
  const nearest = (event: MouseEvent): Hotspot | undefined => {
    const pointer = placeOf(event);
    return hotspots
      .filter((near) => distance(near, pointer) < REACH)
      .sort((a, b) => distance(a, pointer) - distance(b, pointer))[0];
  };
  const press = (event: PointerEvent): void => {
    const near = nearest(event);
    setPointed(near);
    setClicked(near?.node);
    if (!near?.node) return;
    drag.current = { node: near.node, from: placeOf(event), hasMoved: false, isDrawing: false };
    sheet.current?.setPointerCapture(event.pointerId);
  };
  const move = (event: PointerEvent, isLast: boolean): void => {
    const [dragged, pointer] = [drag.current, placeOf(event)];
    if (!dragged || !field) return setPointed(nearest(event));
    if (isLast) drag.current = undefined;
    dragged.hasMoved ||= distance(dragged.from, pointer) > LEAST_DRAG;
    if (!dragged.hasMoved || (dragged.isDrawing && !isLast)) return;
    dragged.isDrawing = true;
    const moved = onDrag?.(dragged.node, [pointer.x / width, (pointer.y - field.top) / field.height]);
    void moved?.then(() => (dragged.isDrawing = false));
  };
  const choose = (node?: string): void => {
    if (node) onChoose?.(node);
  };
  return (
    <div class="paper-frame" style={{ maxWidth: `${width * PIXELS_PER_POINT}px` }}>
      <div
        class="paper"
        role="group"
        tabIndex={hotspots.length > 0 ? 0 : undefined}
        aria-label="Figure. The left and right arrows read out its points."
        style={zoom > 1 ? { overflow: "auto", aspectRatio: `${width} / ${height}` } : {}}
        onKeyDown={(event) =>
          event.key === "Enter" ? choose(spot?.node) : setPointed(stepThrough(hotspots, spot, event))
        }
        onBlur={() => setPointed(undefined)}
      >
        <div
          ref={sheet}
          class={field ? "drawing network" : "drawing"}
          style={{ width: `${100 * zoom}%`, cursor: spot?.node ? "grab" : undefined }}
          onPointerDown={press}
          onPointerMove={(event) => move(event, false)}
          onPointerUp={(event) => move(event, true)}
          onPointerCancel={() => (drag.current = undefined)}
          onPointerLeave={() => setPointed(undefined)}
          onDblClick={(event) => choose(nearest(event)?.node)}
        >
          {/* The engine escapes all text in its SVG. */}
          <div class="svg" style={{ aspectRatio: `${width} / ${height}` }} dangerouslySetInnerHTML={{ __html: svg }} />
          {spot && <ReadOut x={spot.x / width} y={spot.y / height} text={spot.text} />}
        </div>
      </div>
      {openPage && (
        <button class="node-link" onClick={openPage}>
          Open the page of {clicked}
        </button>
      )}
      {field && (
        <span class="zoom">
          <button aria-label="Zoom in" onClick={() => setZoom(Math.min(zoom * 1.4, 8))}>
            +
          </button>
          <button aria-label="Zoom out" onClick={() => setZoom(Math.max(zoom / 1.4, 1))}>
            −
          </button>
          <button onClick={() => setZoom(1)}>Fit</button>
        </span>
      )}
    </div>
  );
}

function distance(a: Place, b: Place): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/** `x` and `y` are shares of the figure's width and height. */
function ReadOut({ x, y, text }: Place & { text: string }): JSX.Element {
  return (
    <div
      role="status"
      class={x > 0.6 ? "read-out flipped" : "read-out"}
      style={{ left: `${100 * x}%`, top: `${100 * y}%` }}
    >
      <span>{text}</span>
    </div>
  );
}
