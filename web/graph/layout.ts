/** Places a function's nodes. Runs in a worker. */
import { graphlib, layout } from "@dagrejs/dagre";
import type { GraphNode } from "toroscope";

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
  edges: { from: number; to: number; path: string }[];
}

const CHARACTER_WIDTH = 7.3;
const MAX_DETAIL = 34;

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

export function draw(all: GraphNode[]): Drawing {
  // Loop bounds and indices would double the drawing and say little of how data flows.
  const nodes = all.filter(({ constant, type }) => !(constant && type === "index"));
  const holders = new Set(nodes.map(({ parent }) => parent));
  const graph = new graphlib.Graph({ compound: true });
  graph
    .setGraph({ nodesep: 22, ranksep: 30, marginx: 20, marginy: 20 })
    .setDefaultEdgeLabel(() => ({}));
  for (const node of nodes) {
    graph.setNode(`${node.id}`, { ...node, ...captionOf(node), isFrame: false });
    const outermost = holders.has(node.id) ? `frame ${node.id}` : `${node.id}`;
    if (holders.has(node.id)) {
      graph.setNode(outermost, { ...node, isFrame: true }).setParent(`${node.id}`, outermost);
    }
    if (node.parent) graph.setParent(outermost, `frame ${node.parent}`);
  }
  for (const { id, inputs, parent, name } of nodes) {
    // A region's values leave through its op, which so stands at the foot of its frame.
    const leaves = parent && /yield|condition|in_parallel/.test(name);
    if (leaves) graph.setEdge(`${id}`, `${parent}`);
    for (const input of inputs) if (graph.hasNode(`${input}`)) graph.setEdge(`${input}`, `${id}`);
  }
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width: Math.max(width, 0),
    height: Math.max(height, 0),
    boxes: graph.nodes().map((id) => graph.node(id) as Box),
    edges: graph.edges().map((edge) => ({
      from: Number(edge.v),
      to: Number(edge.w),
      path: curveThrough(graph.edge(edge).points),
    })),
  };
}
