/* Tables and trees. Only the rows in view are in the document, so any size opens at once. */
"use strict";

const FIRST_ROWS = 15, FIRST_CHILDREN = 6, SMALL_TABLE = 25, SMALL_TREE = 60, MOST_LINES = 3000;
const SHORT_WORDS = 24, SHORT_LINE = 100, FIRST_LINES = 30;

/**
 * Only long words are wrapped, and only in a table that is too wide without that.
 * @param {Table} table
 */
function classesOf({columns, depths}) {
    const widths = columns.map(column => isQuantity(column) ? column.label.length + 4
        : column.cells.reduce((/** @type {number} */ widest, cell, row) =>
            Math.max(widest, format("text", cell).length + 2 * depths[row]), 0));
    const fits = widths.reduce((sum, width) => sum + width + 4, 0) <= SHORT_LINE;
    return columns.map((column, i) => isQuantity(column) || column.type === "id" ? "number"
        : widths[i] > SHORT_WORDS && !fits ? "long" : "words");
}

/** @param {Column} column */
function headingOf({label}) {
    return label.length <= SHORT_WORDS / 2 ? label.replace(/ /g, "\u00a0") : label;
}

/**
 * How long these parts are, if they are only listings.
 * @param {Parts | undefined} parts
 */
function listedLines(parts) {
    const lengths = parts ? parts.exhibits.items.map(
        each => each.form === "listing" ? each.lines.total + 2 : Infinity) : [];
    return lengths.reduce((sum, length) => sum + length, 0) || Infinity;
}

class TableView {
    /**
     * @param {Table} table
     * @param {boolean} isNested
     */
    constructor(table, isNested) {
        this.table = table;
        this.rows = new Rows(table);
        const count = this.rows.all.length;
        const isTree = table.depths.some(depth => depth > 0);
        this.isWhole = table.whole || count <= (isTree || isNested ? SMALL_TREE : SMALL_TABLE);
        this.canOpen = isTree || Object.keys(table.under).length > 0;
        this.classes = classesOf(table);
        this.leading = Math.max(0, this.classes.findIndex(each => each !== "number"));
        /** @type {Column | null} */
        this.sorted = null;
        this.direction = 0;
        this.lineCount = 0;
        /** @type {Map<Row, Node>} */
        this.details = new Map();
        this.openFirstRows();

        this.status = statusLine();
        this.heads = table.columns.map((column, i) => html("th",
            {scope: "col", class: this.classes[i]},
            column.label && button(headingOf(column), () => this.sortBy(column))));
        this.body = html("tbody");
        /** The one row that Tab stops at. Arrows lead to the others. */
        this.tabKey = "";
        /** @type {ReturnType<TableView["ranking"]>} */
        this.bars = null;
        const hasHead = table.columns.some(column => column.label);
        this.element = html("div", {},
            count > (isNested ? SMALL_TABLE : 8) && controlBar(searchBox(text => this.search(text)),
                this.canOpen && button("Expand all", () => this.openAll(true)),
                this.canOpen && button("Collapse all", () => this.openAll(false)), this.status),
            html("div", {class: "scroller"}, html("table",
                {class: this.classes.includes("long") ? "" : "compact"},
                hasHead && html("thead", {}, html("tr", {}, ...this.heads)), this.body)),
            cutNotice(count, table.total, "rows"));
        this.search("");
    }

    openFirstRows() {
        for (const row of this.isWhole ? this.rows.all : [])
            row.isOpen = row.children.length > 0;
        for (let row = this.rows.top.children[0]; row && row.depth < 3; row = row.children[0])
            row.isOpen = true;
        let lines = 0;
        for (const row of this.rows.top.children) {
            lines += listedLines(this.table.under[row.index]);
            if (lines > FIRST_LINES)
                break;
            row.isOpen = true;
        }
    }

    /** @param {boolean} open */
    openAll(open) {
        for (const row of this.rows.all)
            row.isOpen = open;
        this.draw();
    }

    /** @param {string} wanted */
    search(wanted) {
        const found = formatCount(this.rows.search(wanted));
        const total = formatCount(this.rows.all.length);
        const rows = this.table.total > this.rows.all.length
            ? `${total} rows on this page` : `${total} rows`;
        this.status.textContent = wanted ? `${found} of ${rows}` : rows;
        for (const row of wanted ? this.rows.all : [])
            row.isOpen = row.children.some(child => child.leadsToMatch);
        this.draw();
    }

    /**
     * Goes from the usual direction to the other one, and then back to the table's own order.
     * @param {Column} column
     */
    sortBy(column) {
        const usual = isQuantity(column) ? -1 : 1;
        this.direction = column !== this.sorted ? usual : this.direction === usual ? -usual : 0;
        this.sorted = this.direction ? column : null;
        this.rows.sort(this.sorted, this.direction);
        const order = this.direction > 0 ? "ascending" : "descending";
        this.heads.forEach((head, i) =>
            head.setAttribute("aria-sort", this.table.columns[i] === this.sorted ? order : "none"));
        this.draw();
    }

    /** The column that the rows are ranked by, which gets bars, and its greatest cell. */
    ranking() {
        const roots = this.rows.top.children;
        const column = this.sorted || this.table.columns.find(each => isQuantity(each) &&
            roots.every((row, i) => i === 0 ||
                Number(each.cells[row.index]) <= Number(each.cells[roots[i - 1].index])));
        if (!column || !isQuantity(column) || this.rows.all.length < 6)
            return null;
        const sizes = column.cells.map(cell => Math.abs(Number(cell)));
        return sizes.some(size => size !== sizes[0])
            ? {column, top: sizes.reduce((a, b) => Math.max(a, b))} : null;
    }

    /** @param {string} [focusKey] names the control that was used, which is about to be replaced */
    draw(focusKey) {
        this.bars = this.ranking();
        this.body.textContent = "";
        this.lineCount = 0;
        this.drawChildren(this.rows.top, false);
        if (this.lineCount === 0)
            this.addWideLine("Nothing matches.", "more faint", -1);
        else if (this.lineCount >= MOST_LINES)
            this.addWideLine("Search, sort or collapse to see the other rows.", "more faint", -1);
        const controls = this.controls();
        const current = controls.find(each => each.dataset.key === (focusKey || this.tabKey));
        if (controls.length > 0)
            (current || controls[0]).tabIndex = 0;
        if (focusKey)
            current?.focus({preventScroll: true});
    }

    /** The buttons that open this table's rows, without those of the tables inside them. */
    controls() {
        return [...this.body.querySelectorAll(":scope > tr > td > .branch > button")]
            .flatMap(each => each instanceof HTMLElement ? [each] : []);
    }

    /**
     * @param {HTMLElement} from
     * @param {number} step
     */
    moveFocus(from, step) {
        const controls = this.controls();
        const place = Math.max(0, Math.min(controls.indexOf(from) + step, controls.length - 1));
        controls[place].focus();
    }

    /**
     * @param {Row} parent
     * @param {boolean} isInsideMatch
     */
    drawChildren(parent, isInsideMatch) {
        const children = parent.children.filter(child => isInsideMatch || child.leadsToMatch);
        const usual = parent.parent ? FIRST_CHILDREN : FIRST_ROWS;
        const room = parent.room || (this.isWhole ? Infinity : usual);
        for (const row of children.slice(0, room)) {
            if (this.lineCount >= MOST_LINES)
                return;
            this.addLine(row);
            if (row.isOpen)
                this.drawChildren(row, isInsideMatch || row.matches);
        }
        if (children.length > room) {
            const place = this.body.children.length;
            const more = button(`Show more (${formatCount(children.length - room)} left)`, () => {
                parent.room = 4 * room;
                this.draw();
                const first = this.body.children[place];
                focusOn(first.querySelector("button") || first);
            });
            this.addWideLine(more, "more", parent.depth);
        }
    }

    /**
     * @param {Child} content
     * @param {string} kind
     * @param {number} parentDepth
     */
    addWideLine(content, kind, parentDepth) {
        const skipped = parentDepth < 0 || kind === "detail" ? 0 : this.leading;
        const box = html("div", {}, content);
        box.style.setProperty("--depth", String(parentDepth < 0 ? 0 : parentDepth + 2));
        this.body.append(html("tr", {class: kind}, skipped > 0 && html("td", {colspan: skipped}),
            html("td", {colspan: this.table.columns.length + 1 - skipped}, box)));
    }

    /** @param {Row} row */
    addLine(row) {
        this.lineCount++;
        const under = this.table.under[row.index];
        const cells = this.table.columns.map((column, i) => {
            const content = cellElement(column, row.index);
            const cell = html("td", {class: this.classes[i]},
                this.canOpen && i === this.leading ? this.branch(row, content) : content);
            if (this.bars && this.bars.column === column) {
                const share = Math.abs(Number(column.cells[row.index])) / this.bars.top;
                cell.classList.add("bar");
                cell.style.setProperty("--share", share.toFixed(3));
            }
            return cell;
        });
        this.body.append(html("tr", {class: row.matches ? "row" : "row faint"}, ...cells));
        if (under && row.isOpen) {
            const detail = this.details.get(row) || nestedParts(under);
            this.details.set(row, detail);
            this.addWideLine(detail, "detail", row.depth);
        }
    }

    /**
     * @param {Row} row
     * @param {Node} content
     */
    branch(row, content) {
        const key = `row${row.index}`;
        /** @param {boolean} open */
        const setOpen = open => {
            row.isOpen = open;
            this.draw(key);
        };
        let line = html("div", {class: "branch"}, html("span", {class: "leaf"}, content));
        if (row.children.length > 0 || this.table.under[row.index]) {
            const toggle = button(content, () => setOpen(!row.isOpen),
                {"aria-expanded": String(row.isOpen), "data-key": key, tabindex: -1});
            toggle.addEventListener("focus", () => {
                this.controls().forEach(each => each.tabIndex = each === toggle ? 0 : -1);
                this.tabKey = key;
            });
            const parentKey = `row${row.parent?.index}`;
            onKeys(toggle, {
                ArrowRight: () => setOpen(true),
                ArrowLeft: () => row.isOpen ? setOpen(false)
                    : focusOn(this.controls().find(each => each.dataset.key === parentKey)),
                ArrowUp: () => this.moveFocus(toggle, -1),
                ArrowDown: () => this.moveFocus(toggle, 1),
                Home: () => this.moveFocus(toggle, -Infinity),
                End: () => this.moveFocus(toggle, Infinity),
            });
            line = html("div", {class: "branch"}, toggle);
        }
        line.style.setProperty("--depth", String(row.depth));
        return line;
    }
}

/**
 * A drawing's figures, for those who cannot point at it.
 * @param {Table} table
 */
function asTable(table) {
    const figures = disclosure("Show as a table",
                               () => new TableView({...table, total: 0}, false).element);
    figures.className = "figures";
    return figures;
}
