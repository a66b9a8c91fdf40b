/** Places a function's nodes. Runs in a worker. */
import { graphlib, layout } from "@dagrejs/dagre";
import type { GraphNode } from "toroscope";
import { type Edge, edgesOf, tooLongToRoute } from "./edges.js";

export interface Box extends GraphNode {
  x: number;
  y: number;
  width: number;
  height: number;
  label: string;
  detail: string;
  /** For the frame around an op's regions, which is drawn apart from the op. */
  isFrame: boolean;
}

export interface Drawing {
  width: number;
  height: number;
  boxes: Box[];
  edges: (Edge & { path: string; routed: boolean })[];
}

const CHARACTER_WIDTH = 7.3;
const MAX_DETAIL = 34;
const MAX_FINELY_RANKED = 200;
/** Each level of frames adds rows to the whole layout. */
const MAX_FRAME_DEPTH = 12;
const MARGIN = 20;

function captionOf({ name, value, type = "", inputs }: GraphNode) {
  const label = name === "argument" && value ? `%${value}` : name;
  const detail = type.length > MAX_DETAIL ? `${type.slice(0, MAX_DETAIL - 1)}…` : type;
  const width = Math.max(label.length, detail.length * 0.88, inputs.length) * CHARACTER_WIDTH + 22;
  return { label, detail, width, height: detail ? 42 : 28 };
}

/** A smooth curve that has the layout's bends for control points. */
function curveThrough(points: { x: number; y: number }[]): string {
  return points
    .map(({ x, y }, i) => {
      const next = points[i + 1];
      if (i === 0 || !next) return `${i ? "L" : "M"}${x},${y}`;
      return `Q${x},${y} ${(x + next.x) / 2},${(y + next.y) / 2}`;
    })
    .join(" ");
}

/** From the right side of one box to that of another, behind whatever lies between. */
function arcBetween(from: Box, to: Box): string {
  const [start, end] = [from.x + from.width / 2, to.x + to.width / 2];
  const bend = Math.max(start, end) + MARGIN;
  return `M${start},${from.y} C${bend},${from.y} ${bend},${to.y} ${end},${to.y}`;
}

function place(nodes: GraphNode[]): Drawing {
  const holders = new Set(nodes.map(({ parent }) => parent));
  const graph = new graphlib.Graph({ compound: true });
  // The default ranker draws a little tighter, in quadratic time.
  const ranker = nodes.length > MAX_FINELY_RANKED ? "tight-tree" : "network-simplex";
  graph
    .setGraph({ ranker, nodesep: 22, ranksep: 30, marginx: MARGIN, marginy: MARGIN })
    .setDefaultEdgeLabel(() => ({}));
  for (const node of nodes) {
    graph.setNode(`${node.id}`, { ...node, ...captionOf(node), isFrame: false });
    const outermost = holders.has(node.id) ? `frame ${node.id}` : `${node.id}`;
    if (holders.has(node.id)) {
      graph.setNode(outermost, { ...node, isFrame: true }).setParent(`${node.id}`, outermost);
    }
    if (node.parent) graph.setParent(outermost, `frame ${node.parent}`);
  }
  const edges = edgesOf(nodes);
  const unrouted = tooLongToRoute(edges);
  for (const edge of edges) if (!unrouted.has(edge)) graph.setEdge(`${edge.from}`, `${edge.to}`);
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width: Math.max(width, 0),
    height: Math.max(height, 0),
    boxes: graph.nodes().map((id) => graph.node(id) as Box),
    edges: edges.map((edge) => {
      const [from, to] = [`${edge.from}`, `${edge.to}`];
      const routed = !unrouted.has(edge);
      const path = routed
        ? curveThrough(graph.edge(from, to).points)
        : arcBetween(graph.node(from) as Box, graph.node(to) as Box);
      return { ...edge, path, routed };
    }),
  };
}

/** A node comes after its parent, so both cuts here leave every parent in. */
export function draw(all: GraphNode[]): Drawing & { undrawn: number } {
  // Loop bounds and indices would double the drawing and say little of how data flows.
  const wanted = all.filter(({ constant, type }) => !(constant && type === "index"));
  const depths = new Map<number | undefined, number>();
  for (const { id, parent } of wanted) depths.set(id, (depths.get(parent) ?? -1) + 1);
  const shallow = wanted.filter(({ id }) => (depths.get(id) ?? 0) <= MAX_FRAME_DEPTH);
  // The layout recurses along paths, and how long a one a worker's stack holds is the browser's secret.
  for (let count = shallow.length; ; count >>= 1) {
    try {
      return { ...place(shallow.slice(0, count)), undrawn: wanted.length - count };
    } catch (error) {
      if (!count || !/call stack size|too much recursion/.test(`${error}`)) throw error;
    }
  }
}
