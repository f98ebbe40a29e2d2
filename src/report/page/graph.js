/* A graph as a picture, with controls to step through it. */
"use strict";

const LETTER_WIDTH = 7.25, LINE_HEIGHT = 16, LONGEST_LINE = 44, PAGE_WIDTH = 1000;
const FEW_STEPS = 10;

/** @typedef {ReturnType<typeof layOut>} Layout */

/** @param {Shape} shape */
function linesOf(shape) {
    return (shape.label === null ? [] : strings[shape.label].split("\n")).map(line => {
        const short = line.length > LONGEST_LINE ? line.slice(packageOf(line).length) : line;
        const letters = [...short], half = LONGEST_LINE / 2;
        return letters.length <= LONGEST_LINE
            ? short : `${letters.slice(0, half - 8).join("")}…${letters.slice(-half - 7).join("")}`;
    });
}

/**
 * @param {Shape} shape
 * @param {number} padding
 */
function sizeOf(shape, padding) {
    const lines = linesOf(shape);
    const widths = lines.map(line => line.replace(/[\u2e80-\ud7ff]/g, "..").length * LETTER_WIDTH);
    return {width: Math.max(0, ...widths) + 3 * padding,
            height: lines.length * LINE_HEIGHT + 2 * padding};
}

/**
 * @param {Layout} layout
 * @param {number} along
 * @param {number} across
 */
function pointAt(layout, along, across) {
    return layout.isDownward ? [across, along] : [along, across];
}

/**
 * A labelled rectangle around a box's centre.
 * @param {Layout} layout
 * @param {Box} box
 * @param {Shape} shape
 */
function plate(layout, box, shape) {
    const [x, y] = pointAt(layout, box.along, box.across);
    const [width, height] = pointAt(layout, box.length, box.breadth);
    const lines = linesOf(shape);
    return [
        svg("title", {}, format("text", shape.label)),
        svg("rect", {x: x - width / 2, y: y - height / 2, width, height, rx: 7}),
        ...lines.map((line, i) =>
            svg("text", {x, y: y + (i - (lines.length - 1) / 2) * LINE_HEIGHT}, line)),
    ];
}

/**
 * Where an edge to the box `towards` leaves a node. Edges share out the node's side in the order
 * of their far ends, so that they do not cross there.
 * @param {Box} node
 * @param {Box} towards
 * @param {boolean} isEnd
 */
function portOf(node, towards, isEnd) {
    const isAfter = towards.layer > node.layer;
    const side = [...isAfter ? node.after : node.before].sort((a, b) => a.across - b.across);
    const place = isEnd ? side.lastIndexOf(towards) : side.indexOf(towards);
    const pitch = Math.min(28, (node.breadth - 8) / side.length);
    return {along: node.along + (isAfter ? 1 : -1) * (node.length / 2 + (isEnd ? 8 : 0)),
            across: node.across + (place - (side.length - 1) / 2) * pitch};
}

/**
 * An edge runs straight through each layer, and curves only in the gaps, where no box is.
 * @param {Layout} layout
 * @param {Box[]} path
 */
function arrow(layout, path) {
    const first = path[0], last = path[path.length - 1], bends = path.slice(1, -1);
    const start = portOf(first, bends[0], false), end = portOf(last, bends[bends.length - 1], true);
    const out = Math.sign(bends[0].layer - first.layer), back = first === last ? -out : out;
    /** @type {(box: Box, way: number) => number} */
    const rim = (box, way) => box.along + way * layout.thickness[box.layer] / 2;
    /** @type {(along: number, across: number) => string} */
    const at = (along, across) => pointAt(layout, along, across).map(x => x.toFixed(1)).join(" ");

    let line = `M${at(start.along, start.across)}L${at(rim(first, out), start.across)}`;
    let along = rim(first, out), across = start.across;
    /** @type {(toAlong: number, toAcross: number) => void} */
    const curveTo = (toAlong, toAcross) => {
        const middle = (along + toAlong) / 2;
        line += `C${at(middle, across)} ${at(middle, toAcross)} ${at(toAlong, toAcross)}`;
    };
    for (const bend of bends) {
        const half = first === last ? 6 : 0; /* a loop goes out on one side and back on the other */
        curveTo(rim(bend, -out), bend.across - half);
        along = rim(bend, back);
        across = bend.across + half;
        line += half ? `C${at(bend.along + 6, across - 12)} ${at(bend.along + 6, across)} ` : "L";
        line += at(along, across);
    }
    curveTo(rim(last, -back) - back * 8, end.across);
    const tip = end.along + back * 7.5, base = end.along - back;
    const head = `M${at(tip, end.across)}L${at(base, end.across - 4)}L${at(base, end.across + 4)}Z`;
    return [svg("path", {class: "line", d: `${line}L${at(end.along, end.across)}`}),
            svg("path", {class: "head", d: head})];
}

class GraphView {
    /** @param {Graph} graph */
    constructor(graph) {
        this.graph = graph;
        const nodes = graph.nodes.items;
        const edges = graph.edges.items.filter(edge => Math.max(edge.from, edge.to) < nodes.length);
        const sizes = nodes.map(node => sizeOf(node, 8));
        const links = edges.map(edge => ({...edge, label: sizeOf(edge, 2)}));
        /** @param {Layout} each */
        const awkwardness = each => Math.max(each.width / PAGE_WIDTH, each.height / 1500, 0.9) +
                                    each.height / 1e4;
        const [layout] = [false, true].map(isDownward => layOut(sizes, links, isDownward))
            .sort((a, b) => awkwardness(a) - awkwardness(b));

        /** @type {Map<Shape, SVGElement>} */
        this.drawn = new Map();
        edges.forEach((edge, i) => this.drawn.set(edge, svg("g", {class: "edge"},
            ...arrow(layout, layout.routes[i].path),
            ...edge.label === null ? [] : plate(layout, layout.routes[i].label, edge))));
        nodes.forEach((node, i) => this.drawn.set(node,
            svg("g", {class: "node"}, ...plate(layout, layout.boxes[i], node))));
        const picture = svg("svg", {viewBox: `0 0 ${layout.width} ${layout.height}`, role: "img",
                                    "aria-label": strings[graph.title]}, ...this.drawn.values());
        picture.style.cssText =
            `max-width: ${1.1 * layout.width}px; min-width: ${0.7 * layout.width}px`;

        this.step = 0;
        this.back = button("Back", () => this.show(this.step - 1));
        this.next = button("Next", () => this.show(this.step + 1), {class: "primary"});
        this.position = statusLine();
        this.caption = html("p", {class: "step", role: "status"});
        this.captions = graph.steps.items.map((step, i) =>
            button(prose(strings[step.caption]), () => this.show(i + 1), {tabindex: -1}));
        const stage = html("div", {class: "graph scroller", tabindex: 0}, picture);
        this.element = html("div", {}, this.captions.length ? this.stepper(stage) : stage,
            cutNotice(nodes.length, graph.nodes.total, "nodes"),
            cutNotice(edges.length, graph.edges.total, "edges"),
            cutNotice(this.captions.length, graph.steps.total, "steps"));
        this.show(1);
    }

    /** @param {HTMLElement} stage */
    stepper(stage) {
        const colours = this.graph.steps.items.flatMap(step => step.changes.map(each => each[2]));
        const meanings = {white: "not seen", grey: "seen, not scanned", black: "scanned"};
        const keys = Object.entries(meanings).map(([colour, meaning]) =>
            html("span", {class: "key", style: `--hue: var(--${colour})`}, meaning));
        const steps = html("ol", {class: "steps"}, ...this.captions.map(c => html("li", {}, c)));
        const isShort = this.captions.length <= FEW_STEPS;
        const list = isShort ? steps : disclosure("All steps", () => steps);
        list.classList.add(isShort ? "few" : "all-steps");
        this.caption.classList.toggle("unseen", isShort);
        const player = html("div", {class: "player"},
            controlBar(this.back, this.next, this.position,
                colours.includes("black") && html("span", {class: "legend"}, ...keys)),
            stage, this.caption, list);
        onKeys(player, {
            ArrowLeft: () => this.show(this.step - 1), ArrowRight: () => this.show(this.step + 1),
            Home: () => this.show(0), End: () => this.show(Infinity),
        });
        return player;
    }

    /** @param {number} wanted how many steps have been taken */
    show(wanted) {
        const {nodes, edges, steps} = this.graph;
        this.step = Math.max(0, Math.min(wanted, steps.items.length));
        this.drawn.forEach((element, shape) => {
            element.dataset.colour = shape.colour;
            element.classList.remove("changed");
        });
        steps.items.slice(0, this.step).forEach((step, i) => {
            for (const [ofEdge, index, colour] of step.changes) {
                const element = this.drawn.get((ofEdge ? edges : nodes).items[index]);
                if (element) {
                    element.dataset.colour = colour;
                    element.classList.toggle("changed", i + 1 === this.step);
                }
            }
        });
        this.captions.forEach((caption, i) =>
            caption.setAttribute("aria-current", i + 1 === this.step ? "step" : "false"));
        /* A button that is really disabled would drop the focus. */
        this.back.setAttribute("aria-disabled", String(this.step === 0));
        this.next.setAttribute("aria-disabled", String(this.step === steps.items.length));
        this.position.textContent = `Step ${this.step} of ${steps.items.length}`;
        this.caption.textContent = "";
        this.caption.append(this.step ? prose(strings[steps.items[this.step - 1].caption])
                                      : "Before the first step.");
    }
}
