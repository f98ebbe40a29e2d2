/* A table's rows as a tree that can be sorted and searched. A flat table's are all roots. */
"use strict";

const collator = new Intl.Collator("en", {numeric: true});

class Row {
    /**
     * @param {number} index in the table, or -1 for the row above the roots
     * @param {Row | null} parent
     */
    constructor(index, parent) {
        this.index = index;
        this.parent = parent;
        /** @type {number} */
        this.depth = parent ? parent.depth + 1 : -1;
        /** @type {Row[]} */
        this.children = [];
        this.isOpen = false;
        /** How many of the children to show; 0 for the usual number. */
        this.room = 0;
        this.matches = true;
        /** It matches, or a descendant does. */
        this.leadsToMatch = true;
        this.searchText = "";
    }
}

/**
 * @param {Parts | null | undefined} parts
 * @returns {string[]}
 */
function textsIn(parts) {
    if (!parts)
        return [];
    const exhibits = parts.exhibits.items;
    const tables = exhibits.flatMap(each => "columns" in each ? each.columns : []);
    const lines = exhibits.flatMap(each => each.form === "listing" ? each.lines.items : []);
    return [...parts.facts.items, ...tables]
        .flatMap(column => isQuantity(column) ? [] : column.cells.map(c => format("text", c)))
        .concat(lines.map(([start, aside]) => strings[start] + strings[aside]))
        .concat(parts.findings.items.flatMap(findingTexts));
}

/** @param {Finding} finding */
function findingTexts(finding) {
    return [finding.title, ...finding.evidence.items].map(index => strings[index])
        .concat(finding.kind, textsIn(finding.under));
}

class Rows {
    /** @param {Table} table */
    constructor(table) {
        this.table = table;
        this.top = new Row(-1, null);
        const path = [this.top];
        /** In the table's order, which is pre-order. */
        this.all = table.depths.map((depth, index) => {
            const row = new Row(index, path[depth]);
            path[depth].children.push(row);
            path[depth + 1] = row;
            return row;
        });
    }

    /**
     * Orders each row's children. Empty cells come last either way.
     * @param {Column | null} column or null for the table's own order
     * @param {number} direction 1 or -1
     */
    sort(column, direction) {
        /** @type {(a: Row, b: Row) => number} */
        const compare = (a, b) => {
            if (!column)
                return 0;
            const left = column.cells[a.index], right = column.cells[b.index];
            if (left === null || right === null)
                return Number(left === null) - Number(right === null);
            return direction * (isQuantity(column)
                ? left - right : collator.compare(strings[left], strings[right]));
        };
        for (const row of [this.top, ...this.all])
            row.children.sort((a, b) => compare(a, b) || a.index - b.index);
    }

    /**
     * Marks the rows that hold the text, and counts them.
     * @param {string} wanted in lower case
     */
    search(wanted) {
        for (const row of this.all) {
            if (wanted && !row.searchText) {
                row.searchText = this.table.columns.map(column => cellText(column, row.index))
                    .concat(textsIn(this.table.under[row.index])).join("\n").toLowerCase();
            }
            row.matches = row.leadsToMatch = row.searchText.includes(wanted);
        }
        const found = this.all.filter(row => row.matches);
        for (const row of found) {
            for (let above = row.parent; above && !above.leadsToMatch; above = above.parent)
                above.leadsToMatch = true;
        }
        return found.length;
    }
}
