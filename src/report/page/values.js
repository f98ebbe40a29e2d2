/* The page's data, and values as people read them. Numbers look as they do in value.c. */
"use strict";

/** @type {PageData} */
const data = JSON.parse(document.querySelectorAll("#data")[0].textContent || "");

/* Invisible characters can reverse or hide the text around them. */
const strings = data.strings.map(text => text.replace(/(?![\t\n])[\p{Cc}\p{Cf}]/gu, ""));

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
const TIME_UNITS = ["ns", "us", "ms", "s"];
const grouping = new Intl.NumberFormat("en-US", {maximumFractionDigits: 0});

/** @param {number} count */
function formatCount(count) {
    return grouping.format(count);
}

/**
 * As printf does it, which rounds a tie to the even digit.
 * @param {number} number
 * @param {number} decimals
 */
function fixed(number, decimals) {
    return (decimals === 1 && number % 1 === 0.25 ? number - 0.05 : number).toFixed(decimals);
}

/**
 * @param {number} number
 * @param {number} step
 * @param {string[]} units
 * @param {number} decimals
 */
function formatScaled(number, step, units, decimals) {
    let unit = 0;
    for (; number >= step - 0.05 && unit + 1 < units.length; unit++)
        number /= step;
    return `${fixed(number, unit ? decimals : 0)} ${units[unit]}`;
}

/** @param {number} nanos */
function formatNanos(nanos) {
    const seconds = Math.floor(nanos / 1e9);
    if (seconds >= 3600)
        return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
    if (seconds >= 120)
        return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
    return formatScaled(nanos, 1000, TIME_UNITS, 1);
}

/**
 * @param {Column["type"]} type
 * @param {number | null} cell
 * @returns {string}
 */
function format(type, cell) {
    if (cell === null)
        return "-";
    const sign = cell < 0 ? "-" : cell > 0 ? "+" : "";
    switch (type) {
    case "count":
        return formatCount(cell);
    case "bytes":
        return formatScaled(cell, 1024, BYTE_UNITS, 1);
    case "nanos":
        return formatNanos(cell);
    case "share":
        return `${fixed(100 * cell, 1)}%`;
    case "real":
        return Math.abs(cell) < 999.5 ? String(Number(cell.toPrecision(3))) : formatCount(cell);
    case "countChange":
        return sign + format("count", Math.abs(cell));
    case "bytesChange":
        return sign + format("bytes", Math.abs(cell));
    default:
        return strings[cell];
    }
}

/**
 * @param {Column} column
 * @param {number} row
 */
function cellText(column, row) {
    return format(column.type, column.cells[row]);
}

/** @param {Column} column */
function isQuantity(column) {
    return !["text", "name", "id"].includes(column.type);
}

const QUOTED = /`[^`]+`/, OPTION = /\B-[Xf]\w[\w:+=-]*\w(?=[.,:;)]?(?: |$))/;
const INTERVAL = /\((?:below|above|[\d.]+% to) [\d.]+%\)/;
const NOT_PROSE = new RegExp(`(${QUOTED.source}|${OPTION.source}|${INTERVAL.source})`);

/**
 * What stands in backticks is code, as are the options of JVMs and compilers. A rate's interval
 * recedes.
 * @param {string} text
 */
function prose(text) {
    return html("span", {}, ...text.split(NOT_PROSE).map((piece, i) => i % 2 === 0 ? piece
        : piece.startsWith("(") ? html("span", {class: "interval"}, piece)
        : html("code", {}, piece.replace(/`/g, ""))));
}

/**
 * The package that a dotted name starts with, or "".
 * @param {string} name
 */
function packageOf(name) {
    return (/^([a-z_][a-z_0-9]*\.)+(?=[A-Z])/.exec(name) || [""])[0];
}

/**
 * A cell, in which a name's package recedes.
 * @param {Column} column
 * @param {number} row
 */
function cellElement(column, row) {
    const text = cellText(column, row);
    if (column.cells[row] === null)
        return html("span", {class: "faint"}, text);
    if (column.type !== "name")
        return column.type === "text" ? prose(text) : html("span", {}, text);
    const prefix = packageOf(text);
    return html("span", {class: "name"}, prefix && html("span", {class: "faint"}, prefix),
                prefix && html("wbr"), text.slice(prefix.length));
}

/**
 * Round values from `low` to `high`, about `count` of them, with their labels.
 * @param {Column["type"]} type
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
function ticksFor(type, low, high, count) {
    const finest = type === "share" || type === "real" ? 1e-9 : 1;
    /* Far from zero, a step must still be large enough to count in. */
    const rough = Math.max((high - low) / count, finest, Math.abs(high) * 1e-12);
    const decade = 10 ** Math.floor(Math.log10(rough));
    let steps = [1, 2, 5, 10].map(factor => factor * decade);
    if (type.startsWith("bytes"))
        steps = [2 ** Math.ceil(Math.log2(rough))];
    else if (type === "nanos" && rough > 10e9)
        steps = [15, 30, 60, 120, 300, 600, 1800, 3600].map(seconds => seconds * 1e9);
    const step = steps.find(each => each >= rough) || Math.ceil(rough / 3600e9) * 3600e9;
    const ticks = [];
    for (let i = Math.ceil(low / step); i * step <= high * (1 + 1e-12); i++)
        ticks.push({value: i * step, label: tickLabel(type, i * step, step)});
    return ticks;
}

/**
 * With as many decimals as tell it from a tick `step` away.
 * @param {Column["type"]} type
 * @param {number} value
 * @param {number} step
 */
function tickLabel(type, value, step) {
    if (value === 0)
        return "0";
    let label = format(type, value);
    if (type === "nanos" && step < 1e9)
        label = formatScaled(value, 1000, TIME_UNITS, 9);
    else if (type === "bytes")
        label = formatScaled(value, 1024, BYTE_UNITS, 2);
    else if (type === "share")
        label = `${(100 * value).toFixed(6)}%`;
    return label.replace(/(\.\d*?)0+(?=[ %])/, "$1").replace(/\.(?=[ %])| 0 (s|min)$/, "");
}
