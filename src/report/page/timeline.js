/* Bars in lanes along a time axis, on a canvas. */
"use strict";

const TRACK_HEIGHT = 18, LANE_PADDING = 4, AXIS_HEIGHT = 24, MOST_TRACKS = 4, MOST_LANES = 100;

/** @typedef {{row: number, start: number, end: number, top: number, hue: number}} Bar */

class TimelineView {
    /** @param {Table} table */
    constructor(table) {
        this.table = table;
        this.rows = new Rows(table);
        /** @type {Bar[]} */
        this.bars = [];
        /** @type {{name: string, top: number}[]} */
        this.lanes = [];
        const categories = table.columns[4];
        this.categories = [...new Set(categories ? categories.cells : [])]
            .filter(cell => cell !== null).map(cell => format(categories.type, cell))
            .sort(collator.compare).slice(0, 8);
        this.height = AXIS_HEIGHT;
        const laneCount = this.arrange();
        this.first = this.bars.reduce((least, bar) => Math.min(least, bar.start), Infinity);
        this.last = this.bars.reduce((most, bar) => Math.max(most, bar.end), this.first + 1);
        this.from = this.first;
        this.to = this.last;
        this.left = this.width = 0;

        this.canvas = html("canvas", {class: "timeline", tabindex: 0, role: "img",
                                      "aria-label": strings[table.title]});
        this.canvas.style.height = `${this.height}px`;
        this.found = statusLine();
        this.hint = "Drag to move. Zoom with Ctrl and the wheel, a double click, or + and -.";
        this.caption = html("p", {class: "caption"}, this.hint);
        const legend = this.categories.map((name, i) =>
            html("span", {class: "key", style: `--hue: var(--${hueName(i)})`}, name));
        this.element = html("div", {},
            controlBar(searchBox(text => this.search(text)),
                button("Zoom in", () => this.zoom(0.5)), button("Zoom out", () => this.zoom(2)),
                button("Reset zoom", () => this.zoom(Infinity)), this.found,
                html("span", {class: "legend"}, ...legend)),
            this.canvas, this.caption, asTable(table),
            cutNotice(this.lanes.length, laneCount, "lanes"),
            cutNotice(table.depths.length, table.total, "bars, the longest"));
        this.listen();
        keepDrawn(this.canvas, () => this.draw());
    }

    /** Gives each bar its place, with those that overlap on tracks of their own. Counts lanes. */
    arrange() {
        const [lanes, starts, durations, , categories] = this.table.columns;
        /** @type {Map<string, Bar[]>} */
        const byLane = new Map();
        starts.cells.forEach((cell, row) => {
            const category = categories ? cellText(categories, row) : "";
            const name = cellText(lanes, row), start = Number(cell), bars = byLane.get(name) || [];
            bars.push({row, start, end: start + Number(durations.cells[row]), top: 0,
                       hue: category ? this.categories.indexOf(category) : 0});
            byLane.set(name, bars);
        });
        for (const name of [...byLane.keys()].sort(collator.compare).slice(0, MOST_LANES)) {
            const ends = [-Infinity];
            for (const bar of (byLane.get(name) || []).sort((a, b) => a.start - b.start)) {
                let track = ends.findIndex(end => end <= bar.start);
                if (track < 0)
                    track = Math.min(ends.length, MOST_TRACKS - 1);
                ends[track] = Math.max(bar.end, ends[track] || 0);
                bar.top = this.height + LANE_PADDING + track * TRACK_HEIGHT;
                this.bars.push(bar);
            }
            this.lanes.push({name, top: this.height});
            this.height += ends.length * TRACK_HEIGHT + 2 * LANE_PADDING;
        }
        return byLane.size;
    }

    listen() {
        const canvas = this.canvas;
        onKeys(canvas, {
            "+": () => this.zoom(0.5), "=": () => this.zoom(0.5), "-": () => this.zoom(2),
            ArrowLeft: () => this.pan(-0.2), ArrowRight: () => this.pan(0.2),
            Escape: () => this.zoom(Infinity),
        });
        /** @param {MouseEvent} event */
        const anchor = event => Math.max(0, (event.offsetX - this.left) / this.width);
        canvas.addEventListener("dblclick", event => this.zoom(0.25, anchor(event)));
        canvas.addEventListener("wheel", event => {
            if (event.ctrlKey || event.metaKey) {
                event.preventDefault();
                this.zoom(event.deltaY > 0 ? 1.25 : 0.8, anchor(event));
            }
        }, {passive: false});
        canvas.addEventListener("mousemove", event => {
            if (event.buttons)
                this.pan(-event.movementX / this.width);
            else
                this.describe(event.offsetX, event.offsetY);
        });
    }

    /** @param {string} wanted */
    search(wanted) {
        const count = this.rows.search(wanted);
        this.found.textContent = wanted && `${formatCount(count)} matching`;
        this.draw();
    }

    /**
     * @param {number} from
     * @param {number} span
     */
    show(from, span) {
        this.from = Math.max(this.first, Math.min(from, this.last - span));
        this.to = this.from + span;
        this.draw();
    }

    /** @param {number} factor */
    zoom(factor, anchor = 0.5) {
        const old = this.to - this.from;
        const span = Math.min(Math.max(old * factor, 1000), this.last - this.first);
        this.show(this.from + (old - span) * anchor, span);
    }

    /** @param {number} share of the view */
    pan(share) {
        this.show(this.from + share * (this.to - this.from), this.to - this.from);
    }

    /** @param {number} nanos */
    xOf(nanos) {
        return this.left + (nanos - this.from) / (this.to - this.from) * this.width;
    }

    /**
     * @param {number} x
     * @param {number} y
     */
    describe(x, y) {
        const [, starts, durations, labels] = this.table.columns;
        const bar = this.bars.find(each => y >= each.top && y < each.top + TRACK_HEIGHT &&
            x >= this.xOf(each.start) - 1 && x <= this.xOf(each.end) + 2);
        this.caption.textContent = !bar ? this.hint
            : `${cellText(labels, bar.row)}, at ${cellText(starts, bar.row)}` +
              (bar.end > bar.start ? ` for ${cellText(durations, bar.row)}` : "");
    }

    draw() {
        const full = this.canvas.clientWidth;
        this.canvas.width = full * devicePixelRatio;
        this.canvas.height = this.height * devicePixelRatio;
        const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = `12px ${styleOf("sans")}`;
        pen.textBaseline = "middle";
        const widest = Math.max(...this.lanes.map(lane => pen.measureText(lane.name).width));
        this.left = Math.min(widest + 14, full / 4);
        this.width = full - this.left - 2;
        this.drawGrid(pen, full);
        pen.beginPath();
        pen.rect(this.left, 0, full, this.height);
        pen.clip();
        this.drawBars(pen, full);
    }

    /**
     * @param {CanvasRenderingContext2D} pen
     * @param {number} full
     */
    drawGrid(pen, full) {
        const ticks = ticksFor("nanos", this.from, this.to, this.width / 110);
        pen.fillStyle = styleOf("rule");
        for (const lane of this.lanes)
            pen.fillRect(0, lane.top, full, 1);
        for (const tick of ticks)
            pen.fillRect(Math.round(this.xOf(tick.value)), 6, 1, this.height);
        pen.fillStyle = styleOf("faint");
        for (const {value, label} of ticks) {
            if (this.xOf(value) + 5 + pen.measureText(label).width < full)
                pen.fillText(label, this.xOf(value) + 5, AXIS_HEIGHT / 2);
        }
        pen.fillStyle = styleOf("ink");
        for (const lane of this.lanes)
            pen.fillText(lane.name, 0, lane.top + LANE_PADDING + TRACK_HEIGHT / 2, this.left - 8);
    }

    /**
     * @param {CanvasRenderingContext2D} pen
     * @param {number} full
     */
    drawBars(pen, full) {
        const hues = Array.from({length: 8}, (_, i) => styleOf(hueName(i)));
        const other = styleOf("faint"), dimmed = styleOf("rule"), paper = styleOf("card");
        const visible = this.bars.filter(bar => bar.end >= this.from && bar.start <= this.to);
        /* Matches are drawn last, so that nothing covers them. */
        for (const matches of [false, true]) {
            for (const bar of visible.filter(each => this.rows.all[each.row].matches === matches)) {
                const x = Math.max(this.xOf(bar.start), this.left);
                const width = Math.max(Math.min(this.xOf(bar.end), full) - x - 0.5, 1.5);
                pen.fillStyle = matches ? hues[bar.hue] || other : dimmed;
                pen.fillRect(x, bar.top + 1, width, TRACK_HEIGHT - 2);
                if (width > 50) {
                    const label = cellText(this.table.columns[3], bar.row);
                    const room = Math.floor((width - 12) / 7);
                    pen.fillStyle = matches ? paper : other;
                    pen.fillText(label.length > room ? `…${label.slice(-room)}` : label, x + 4,
                                 bar.top + TRACK_HEIGHT / 2, width - 8);
                }
            }
        }
    }
}
