import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Drawing, Hotspot, Panel } from "../generated/oncowire";
import { stepThrough } from "../keys";
import { save, savePng } from "../save";

/** How near, in the figure's pixels, the pointer must come to a point to read it out. */
const REACH = 18;

/** The engine escapes all text in its SVG. */
export function Svg({ drawing }: { drawing: Drawing }): JSX.Element {
  return <div class="svg" dangerouslySetInnerHTML={{ __html: drawing.svg }} />;
}

export function PatientLevel(): JSX.Element {
  return (
    <span class="patient-level" title="The saved files hold values of single patients.">
      patient-level
    </span>
  );
}

/** `x` and `y` are shares of the figure's width and height. */
export function ReadOut({ x, y, text }: Hotspot): JSX.Element {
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

export function FigurePanel({
  name,
  caption,
  drawing,
  tsv,
  isPatientLevel,
}: Extract<Panel, { type: "figure" }>): JSX.Element {
  const [spot, setSpot] = useState<Hotspot>();
  const point = (event: PointerEvent, box: DOMRect): void => {
    const scale = drawing.width / box.width;
    const distance = ({ x, y }: Hotspot): number =>
      Math.hypot(x - (event.clientX - box.left) * scale, y - (event.clientY - box.top) * scale);
    setSpot(drawing.hotspots.filter((near) => distance(near) < REACH).sort((a, b) => distance(a) - distance(b))[0]);
  };
  const step = (event: KeyboardEvent): void => setSpot(stepThrough(drawing.hotspots, spot, event));
  return (
    <figure data-name={name}>
      <div
        class="paper"
        role="group"
        tabIndex={drawing.hotspots.length > 0 ? 0 : undefined}
        aria-label="Figure. The left and right arrows read out its points."
        onKeyDown={step}
        onBlur={() => setSpot(undefined)}
        onPointerMove={(event) => point(event, event.currentTarget.getBoundingClientRect())}
        onPointerLeave={() => setSpot(undefined)}
      >
        <Svg drawing={drawing} />
        {spot && <ReadOut x={spot.x / drawing.width} y={spot.y / drawing.height} text={spot.text} />}
      </div>
      <figcaption>
        <span>{caption}</span>
        <span class="saves">
          {isPatientLevel && <PatientLevel />}
          <button onClick={() => save(`${name}.svg`, drawing.svg)}>SVG</button>
          <button onClick={() => void savePng(`${name}.png`, drawing.svg)}>PNG</button>
          <button title="The numbers behind the figure" onClick={() => save(`${name}-numbers.tsv`, tsv)}>
            TSV
          </button>
        </span>
      </figcaption>
    </figure>
  );
}
