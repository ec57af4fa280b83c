// A network that can be dragged and zoomed. Positions and styles come from the engine, as in the saved figure.

import cytoscape, { type Core, type ElementDefinition, type EventObjectNode, type StylesheetJson } from "cytoscape";
import type { JSX } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { engine } from "../engine/engine";
import type { Colour, Hotspot, NetworkFormat, Panel, PlacedGraph } from "../generated/oncowire";
import { stepThrough } from "../keys";
import { save, savePng } from "../save";
import type { Position } from "../state";
import { PatientLevel, ReadOut, Svg } from "./FigurePanel";
import { Following, genePage } from "./Links";
import type { Actions } from "./Panels";

const SHAPES = { circle: "ellipse", square: "rectangle", diamond: "diamond" };
const rgb = (colour: Colour): string => `rgb(${colour.join(",")})`;

const STYLE = [
  {
    selector: "node",
    style: {
      "background-color": "data(colour)",
      shape: "data(shape)",
      width: "data(size)",
      height: "data(size)",
      label: "data(label)",
      color: "#1f2933",
      "font-size": 11,
      "font-family": "Helvetica, Arial, sans-serif",
      "border-width": 1,
      "border-color": "#1f2933",
      "border-opacity": 0.45,
      "text-background-color": "#ffffff",
      "text-background-opacity": 0.85,
    },
  },
  { selector: ".left", style: { "text-halign": "left", "text-valign": "center", "text-margin-x": -3 } },
  { selector: ".right", style: { "text-halign": "right", "text-valign": "center", "text-margin-x": 3 } },
  { selector: ".top", style: { "text-valign": "top", "text-margin-y": -2 } },
  { selector: ".bottom", style: { "text-valign": "bottom", "text-margin-y": 2 } },
  {
    selector: "edge",
    style: {
      "curve-style": "straight",
      width: "data(width)",
      "line-color": "data(colour)",
      "line-style": "data(line)",
      "target-arrow-color": "data(colour)",
      "target-arrow-shape": "data(arrow)",
      "target-distance-from-node": 2,
      "arrow-scale": 0.75,
    },
  },
] as StylesheetJson;

function elements({ graph, spots }: PlacedGraph, dragged?: Position[]): ElementDefinition[] {
  const nodes = graph.nodes.map((node, index) => {
    const { x = 0, y = 0, side } = spots[index] ?? {};
    const data = {
      id: String(index),
      label: side ? node.label : "",
      colour: rgb(node.colour),
      shape: SHAPES[node.shape],
      size: 2 * node.radius,
    };
    return { data, position: { x, y, ...dragged?.[index] }, classes: side };
  });
  const edges = graph.edges.map(({ source, target, colour, width, arrow, isDashed }) => ({
    data: {
      source: String(source),
      target: String(target),
      colour: rgb(colour),
      width,
      arrow,
      line: isDashed ? "dashed" : "solid",
    },
  }));
  return [...nodes, ...edges];
}

type Props = Extract<Panel, { type: "network" }> & Actions;

export function NetworkPanel(props: Props): JSX.Element {
  const { name, title, caption, legend, placed, isPatientLevel, onSelect } = props;
  const layoutKey = [name, ...placed.graph.nodes.map((node) => node.id)].join(" ");
  const arranging = useRef(props.arranging);
  arranging.current = props.arranging;
  const container = useRef<HTMLDivElement>(null);
  const view = useRef<Core | undefined>(undefined);
  const select = useRef(onSelect);
  select.current = onSelect;
  const [spot, setSpot] = useState<Hotspot>();
  const [clicked, setClicked] = useState<string>();
  const follow = useContext(Following);
  const openPage = clicked && placed.graph.selects === "gene" ? follow(genePage(clicked)) : undefined;
  const frame = (): void =>
    void view.current?.viewport({ zoom: view.current.width() / legend.width, pan: { x: 0, y: 0 } });
  const zoom = (factor: number): void => {
    const network = view.current;
    network?.zoom({
      level: factor * network.zoom(),
      renderedPosition: { x: network.width() / 2, y: network.height() / 2 },
    });
  };

  const current = useRef<number | undefined>(undefined);
  const readOut = (index?: number): void => {
    const [network, node] = [view.current, placed.graph.nodes[index ?? -1]];
    current.current = index;
    if (!network || !node) return setSpot(undefined);
    const { x, y } = network.getElementById(String(index)).renderedPosition();
    setSpot({ x: x / network.width(), y: y / network.height(), text: `${node.id}\n${node.detail}`.trim() });
  };
  const goToCurrent = (): void => {
    const node = placed.graph.nodes[current.current ?? -1];
    if (node && placed.graph.selects) select.current?.(placed.graph.selects, node.id);
  };
  const press = (event: KeyboardEvent): void =>
    event.key === "Enter"
      ? goToCurrent()
      : readOut(stepThrough([...placed.graph.nodes.keys()], current.current, event));

  useEffect(() => {
    // The wheel scrolls the page until the network is clicked.
    const options = {
      style: STYLE,
      layout: { name: "preset" },
      minZoom: 0.3,
      maxZoom: 8,
      userZoomingEnabled: false,
      autounselectify: true,
    };
    const network = cytoscape({
      container: container.current,
      elements: elements(placed, arranging.current?.layouts[layoutKey]),
      ...options,
    });
    let width = network.width();
    network.on("resize", () => {
      if (width !== network.width()) frame();
      width = network.width();
    });
    network.on("tapstart", () => network.userZoomingEnabled(true));
    network.on("mouseout drag viewport", () => setSpot(undefined));
    network.on("mouseover tap", "node", (event: EventObjectNode) => readOut(Number(event.target.id())));
    network.on("dragfree", "node", () =>
      arranging.current?.onArrange(
        layoutKey,
        network.nodes().map((node) => ({ ...node.position() })),
      ),
    );
    network.on("tap", "node", (event: EventObjectNode) =>
      setClicked(placed.graph.nodes[Number(event.target.id())]?.id),
    );
    network.on("dbltap", "node", goToCurrent);
    view.current = network;
    frame();
    readOut();
    setClicked(undefined);
    return () => network.destroy();
  }, [JSON.stringify(placed)]);

  /** Saves the network as the user has arranged it. */
  const exported = (format: NetworkFormat): Promise<string> => {
    const spots = placed.spots.map((spot, index) => ({
      ...spot,
      ...view.current?.getElementById(String(index)).position(),
    }));
    return engine("exportNetwork", title, { ...placed, spots }, format);
  };
  const saveAs = (format: NetworkFormat): void => void exported(format).then((text) => save(`${name}.${format}`, text));
  return (
    <figure data-name={name}>
      <div class="paper">
        <Svg drawing={legend} />
        <div
          class="network"
          style={{ aspectRatio: `${legend.width} / ${placed.height}` }}
          // Cytoscape remembers where it stands on the page, and misses nodes once the page has shifted.
          onPointerEnter={() => view.current?.resize()}
          onPointerLeave={() => view.current?.userZoomingEnabled(false)}
        >
          <div
            ref={container}
            role="img"
            tabIndex={0}
            aria-label={`${title}: ${placed.graph.nodes.length} nodes. The left and right arrows read them out.`}
            onKeyDown={press}
            onBlur={() => readOut()}
          />
          {spot && <ReadOut {...spot} />}
          {openPage && (
            <button class="node-link" onClick={openPage}>
              Open the page of {clicked}
            </button>
          )}
          <span class="zoom">
            <button aria-label="Zoom in" onClick={() => zoom(1.4)}>
              +
            </button>
            <button aria-label="Zoom out" onClick={() => zoom(1 / 1.4)}>
              −
            </button>
            <button onClick={frame}>Fit</button>
          </span>
        </div>
      </div>
      <figcaption>
        <span>
          {caption} Drag to rearrange{placed.graph.selects && "; double-click a node to go to it"}.
        </span>
        <span class="saves">
          {isPatientLevel && <PatientLevel />}
          <button onClick={() => saveAs("svg")}>SVG</button>
          <button onClick={() => void exported("svg").then((svg) => savePng(`${name}.png`, svg))}>PNG</button>
          <button onClick={() => saveAs("graphml")}>GraphML</button>
          <button onClick={() => saveAs("sif")}>SIF</button>
        </span>
      </figcaption>
    </figure>
  );
}
