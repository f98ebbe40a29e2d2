/* A flame graph that hangs from its root. Choosing a frame widens it to the whole page. */
"use strict";

const NARROWEST_FRAME = 0.002, DEEPEST_FLAME = 200;

class FlameView {
    /** @param {Table} table */
    constructor(table) {
        this.names = table.columns[0];
        this.weights = table.columns[1];
        this.rows = new Rows({...table, columns: [this.names]});
        this.rows.sort(this.weights, -1);
        this.total = this.rows.top.children.reduce((sum, row) => sum + this.weightOf(row), 0);
        this.zoomed = this.current = this.rows.top;
        this.isSearching = false;
        /** @type {Map<Row, HTMLElement>} */
        this.frames = new Map();

        this.found = statusLine();
        this.caption = html("p", {class: "caption", role: "status"});
        this.flames = html("div", {class: "flames"});
        onKeys(this.flames, {
            ArrowUp: () => this.moveTo(this.current.parent),
            ArrowDown: () => this.moveTo(this.current.children.find(row => this.frames.has(row))),
            ArrowLeft: () => this.moveAlong(-1),
            ArrowRight: () => this.moveAlong(1),
            Escape: () => this.zoom(this.rows.top),
        });
        this.element = html("div", {},
            controlBar(searchBox(text => this.search(text)),
                button("Reset zoom", () => this.zoom(this.rows.top)), this.found),
            this.flames, this.caption,
            cutNotice(table.depths.length, table.total, "frames, the widest"));
        this.draw();
    }

    /**
     * @param {Row} row
     * @returns {number}
     */
    weightOf(row) {
        return row.parent ? Number(this.weights.cells[row.index]) : this.total;
    }

    /** @param {Row} row */
    nameOf(row) {
        return row.parent ? cellText(this.names, row.index) : "All";
    }

    /** @param {number} weight */
    describe(weight) {
        return `${format(this.weights.type, weight)}, ${format("share", weight / this.total || 0)}`;
    }

    /** @param {string} wanted */
    search(wanted) {
        this.isSearching = wanted !== "";
        this.rows.search(wanted);
        let weight = 0, counted = Infinity; /* the depth of the match that this row is inside */
        for (const row of this.rows.all) {
            if (row.depth <= counted) {
                counted = row.matches ? row.depth : Infinity;
                weight += row.matches ? this.weightOf(row) : 0;
            }
        }
        this.found.textContent = wanted && `Matching: ${this.describe(weight)}`;
        this.draw();
    }

    /** @param {Row} row */
    zoom(row) {
        this.zoomed = this.current = row;
        this.draw();
        this.moveTo(row);
    }

    /** @param {Row | null | undefined} row */
    moveTo(row) {
        const frame = row && this.frames.get(row);
        if (!row || !frame)
            return;
        this.frames.forEach(each => each.tabIndex = each === frame ? 0 : -1);
        this.current = row;
        frame.focus();
    }

    /** @param {number} step */
    moveAlong(step) {
        const level = [...this.frames.keys()].filter(row => row.depth === this.current.depth);
        this.moveTo(level[level.indexOf(this.current) + step]);
    }

    draw() {
        this.flames.textContent = "";
        this.frames.clear();
        for (let row = this.zoomed.parent; row; row = row.parent)
            this.addFrame(row, 0, 1).classList.add("above");
        const deepest = this.addFrames(this.zoomed, 0, 1);
        this.flames.style.setProperty("--levels", String(deepest + 2));
        this.caption.textContent = "Click a frame to zoom, or use the arrow keys and Enter.";
    }

    /**
     * @param {Row} row
     * @param {number} left
     * @param {number} width
     * @returns {number} the greatest depth drawn
     */
    addFrames(row, left, width) {
        this.addFrame(row, left, width);
        let deepest = row.depth;
        for (const child of row.children) {
            const share = this.weightOf(child) / this.weightOf(this.zoomed);
            if (!(share >= NARROWEST_FRAME) || child.depth > this.zoomed.depth + DEEPEST_FLAME)
                break;
            deepest = Math.max(deepest, this.addFrames(child, left, share));
            left += share;
        }
        return deepest;
    }

    /**
     * @param {Row} row
     * @param {number} left
     * @param {number} width
     */
    addFrame(row, left, width) {
        const name = this.nameOf(row);
        const label = `${name} (${this.describe(this.weightOf(row))})`;
        const method = row.parent ? `${this.nameOf(row.parent)}:` : "";
        const short = width > 0.5 ? name
            : method && name.startsWith(method) ? name.slice(method.length - 1)
            : name.slice(packageOf(name).length);
        const frame = button(width > 0.02 && short, () => this.zoom(row),
                             {"aria-label": label, tabindex: row === this.current ? 0 : -1});
        /* One class, one colour. */
        const owner = name.slice(packageOf(name).length).split(/[.$[]/)[0];
        const family = [...owner].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
        frame.style.cssText = `left: ${100 * left}%; width: ${100 * width}%;` +
            `--level: ${row.depth + 1}; --hue: var(--${row.parent ? hueName(family) : "faint"})`;
        if (this.isSearching)
            frame.className = row.matches && row.parent ? "match" : "above";
        for (const event of ["focus", "mouseenter"])
            frame.addEventListener(event, () => this.caption.textContent = label);
        this.frames.set(row, frame);
        return this.flames.appendChild(frame);
    }
}
