/*
 * Lays a directed graph out in layers, after Sugiyama, Tagawa and Toda (1981).
 *
 * 1. A depth-first search finds the edges that close cycles. They are laid out backwards.
 * 2. Each node goes to an even layer after all its predecessors. An edge gets a bend in each layer
 *    that it crosses, so it has at least one, and the middle bend is as large as its label. Labels
 *    therefore overlap nothing.
 * 3. Sweeps sort each layer by the mean position of its neighbours, which undoes most crossings.
 * 4. More sweeps pull each box towards its neighbours, as near as the others' room allows.
 *
 * `along` is the direction in which edges run, and `across` the one in which a layer spreads.
 */
"use strict";

const LAYER_GAP = 22, BOX_GAP = 16, MARGIN = 12, SWEEPS = 8;

/** @typedef {{width: number, height: number}} Size */
/** @typedef {{from: number, to: number, label: Size}} Link */

class Box {
    /**
     * @param {Size} size
     * @param {boolean} isDownward
     */
    constructor({width, height}, isDownward) {
        this.length = isDownward ? height : width;
        this.breadth = isDownward ? width : height;
        this.layer = this.along = this.across = 0;
        /** @type {Box[]} */
        this.before = [];
        /** @type {Box[]} */
        this.after = [];
        this.isBend = false;
    }

    /**
     * @param {Box[]} near
     * @param {boolean} shunsForks so that an edge runs straight, and turns only where edges meet
     */
    moveAmong(near, shunsForks) {
        const weights = near.map(box =>
            shunsForks && (box.layer < this.layer ? box.after : box.before).length > 1 ? 0.02 : 1);
        const pull = near.reduce((sum, box, i) => sum + weights[i] * box.across, 0);
        if (near.length > 0)
            this.across = pull / weights.reduce((sum, weight) => sum + weight, 0);
    }
}

/**
 * The nodes in an order in which only the edges that close cycles run backwards.
 * @param {number} count
 * @param {Link[]} links
 */
function flowOrder(count, links) {
    const nodes = Array.from({length: count}, (_, i) => i);
    const seen = new Set();
    /** @type {number[]} */
    const finished = [];
    /** @param {number} node */
    const visit = node => {
        if (seen.has(node))
            return;
        seen.add(node);
        links.filter(link => link.from === node).forEach(link => visit(link.to));
        finished.push(node);
    };
    nodes.filter(node => !links.some(link => link.to === node)).concat(nodes).forEach(visit);
    return finished.reverse();
}

/**
 * @param {Box[]} boxes
 * @param {Link[]} links
 */
function assignLayers(boxes, links) {
    const order = flowOrder(boxes.length, links);
    const forward = links.filter(link => link.from !== link.to).map(({from, to}) =>
        order.indexOf(from) < order.indexOf(to) ? [from, to] : [to, from]);
    for (const node of order) {
        for (const [, to] of forward.filter(([from]) => from === node))
            boxes[to].layer = Math.max(boxes[to].layer, boxes[node].layer + 2);
    }
    /* A source need not stand further back than its nearest successor asks. */
    for (const node of order.filter(each => !forward.some(([, to]) => to === each))) {
        const next = forward.filter(([from]) => from === node).map(([, to]) => boxes[to].layer);
        boxes[node].layer = next.length ? Math.min(...next) - 2 : 0;
    }
}

/**
 * The boxes that an edge passes through, from its start to its end, and the one for its label.
 * @param {Box[]} boxes
 * @param {Link} link
 * @param {boolean} isDownward
 */
function routeOf(boxes, link, isDownward) {
    const start = boxes[link.from], end = boxes[link.to];
    const step = end.layer < start.layer ? -1 : 1;
    const bendCount = Math.max(1, Math.abs(end.layer - start.layer) - 1);
    const middle = 2 * Math.floor(bendCount / 4);
    const bends = Array.from({length: bendCount}, (_, i) => {
        const bend = new Box(i === middle ? link.label : {width: 0, height: 0}, isDownward);
        bend.layer = start.layer + step * (i + 1);
        bend.isBend = true;
        return bend;
    });
    const path = [start, ...bends, end];
    path.slice(1).forEach((box, i) => {
        const [first, second] = path[i].layer < box.layer ? [path[i], box] : [box, path[i]];
        first.after.push(second);
        second.before.push(first);
    });
    return {path, label: bends[middle]};
}

/**
 * Fills the layers depth first, which keeps each connected part together.
 * @param {Box[]} boxes
 */
function layersOf(boxes) {
    /** @type {Box[][]} */
    const layers = [];
    const seen = new Set(), pending = [...boxes].reverse();
    for (let box = pending.pop(); box; box = pending.pop()) {
        if (seen.has(box))
            continue;
        seen.add(box);
        layers[box.layer] = layers[box.layer] || [];
        layers[box.layer].push(box);
        pending.push(...[...box.after, ...box.before].reverse());
    }
    return layers;
}

/**
 * Moves a layer's boxes as near to where they want to be as their order and breadth allow: a
 * least-squares fit, by pooling neighbours that would overlap.
 * @param {Box[]} layer
 */
function separate(layer) {
    let edge = 0;
    const offsets = layer.map(box => (edge += box.breadth + BOX_GAP) - box.breadth / 2);
    /** @type {{shift: number, count: number}[]} */
    const pools = [];
    layer.forEach((box, i) => {
        let shift = box.across - offsets[i], count = 1;
        while (pools.length > 0 && pools[pools.length - 1].shift > shift) {
            const [last] = pools.splice(-1);
            shift = (shift * count + last.shift * last.count) / (count + last.count);
            count += last.count;
        }
        pools.push({shift, count});
    });
    pools.flatMap(pool => Array(pool.count).fill(pool.shift))
        .forEach((shift, i) => layer[i].across = shift + offsets[i]);
}

/** @param {Box[][]} layers */
function spread(layers) {
    layers.forEach(separate);
    for (let sweep = 0; sweep < 6 * SWEEPS; sweep++) {
        const isBackward = sweep % 2 === 1, isOrdering = sweep < SWEEPS;
        for (const layer of isBackward ? [...layers].reverse() : layers) {
            for (const box of layer) {
                const near = !isOrdering ? [...box.before, ...box.after]
                                         : isBackward ? box.after : box.before;
                box.moveAmong(near, !isOrdering && box.isBend);
            }
            if (isOrdering)
                layer.sort((a, b) => a.across - b.across);
            separate(layer);
        }
    }
}

/**
 * Takes out the jogs that are too small to make boxes touch.
 * @param {Box[][]} layers
 */
function straighten(layers) {
    for (const box of layers.flat()) {
        const lead = box.before.find(each => Math.abs(each.across - box.across) < BOX_GAP / 2 - 1);
        if (lead)
            box.across = lead.across;
    }
}

/**
 * @param {Size[]} sizes of the nodes
 * @param {Link[]} links
 * @param {boolean} isDownward or else to the right
 */
function layOut(sizes, links, isDownward) {
    const boxes = sizes.map(size => new Box(size, isDownward));
    assignLayers(boxes, links);
    const routes = links.map(link => routeOf(boxes, link, isDownward));
    const layers = layersOf(boxes);
    spread(layers);
    straighten(layers);

    const all = layers.flat();
    const least = all.reduce((x, box) => Math.min(x, box.across - box.breadth / 2), Infinity);
    all.forEach(box => box.across += MARGIN - least);
    const breadth = all.reduce((x, box) => Math.max(x, box.across + box.breadth / 2), 0) + MARGIN;
    let length = MARGIN;
    const thickness = layers.map(layer => Math.max(...layer.map(box => box.length)));
    layers.forEach((layer, i) => {
        /* Edges that fan out widely need a longer run. */
        const reach = Math.max(0, ...layer.flatMap(box =>
            box.before.map(other => Math.abs(other.across - box.across))));
        length += i > 0 ? LAYER_GAP + Math.min(reach / 8, 3 * LAYER_GAP) : 0;
        layer.forEach(box => box.along = length + thickness[i] / 2);
        length += thickness[i];
    });
    length += MARGIN;
    return {boxes, routes, thickness, isDownward,
            width: isDownward ? breadth : length, height: isDownward ? length : breadth};
}
