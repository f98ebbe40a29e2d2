/* Line charts, drawn by Chart.js. */
"use strict";

const TICK_WIDTH = 70;

/**
 * @param {Column["type"]} type
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
function logarithmicTicks(type, low, high, count) {
    const base = type === "bytes" ? 4 : 10;
    const first = Math.ceil(Math.log(low) / Math.log(base) - 1e-9);
    const last = Math.floor(Math.log(high) / Math.log(base) + 1e-9);
    const stride = Math.ceil((last - first + 1) / (count + 1));
    const ticks = [];
    for (let power = first; power <= last; power += stride)
        ticks.push({value: base ** power, label: tickLabel(type, base ** power, base ** power)});
    return ticks.length > 1 ? ticks : ticksFor(type, low, high, 4);
}

/**
 * @param {Column["type"]} type
 * @param {boolean} isLogarithmic
 */
function axisOf(type, isLogarithmic) {
    /** @type {{value: number, label: string}[]} */
    let ticks = [];
    return {
        type: isLogarithmic ? "logarithmic" : "linear",
        bounds: "data",
        /** @param {Axis} axis */
        afterBuildTicks(axis) {
            const count = axis.isHorizontal() ? Math.min(axis.chart.width / TICK_WIDTH, 8) : 6;
            ticks = isLogarithmic ? logarithmicTicks(type, axis.min, axis.max, count)
                                  : ticksFor(type, axis.min, axis.max, count);
            axis.ticks = ticks.map(({value}) => ({value}));
        },
        ticks: {
            maxRotation: 0,
            /** @type {(value: number, index: number) => string} */
            callback: (_, index) => ticks[index].label,
        },
    };
}

/**
 * @param {Table} series
 * @param {Column} line
 * @param {number} index
 */
function datasetOf(series, line, index) {
    const across = series.columns[0];
    const colour = styleOf(hueName(index));
    const points = line.cells.map((y, row) => ({
        x: isQuantity(across) ? across.cells[row] : cellText(across, row),
        y: series.logY && y === 0 ? null : y,
        row,
    })).filter(point => point.x !== null && !(series.logX && point.x === 0));
    return {
        label: line.label,
        data: points,
        yAxisID: `y${line.type}`,
        borderColor: colour,
        backgroundColor: colour,
        fill: series.columns.length === 2 && {target: "origin", above: `${colour}1f`},
        borderWidth: 2,
        borderJoinStyle: "round",
        pointRadius: points.length <= 24 ? 2.5 : 0,
        spanGaps: true,
    };
}

/** @param {Table} series */
function chartOptions(series) {
    const [across, ...lines] = series.columns;
    /** @type {Record<string, object>} */
    const scales = {x: {
        ...isQuantity(across) ? axisOf(across.type, series.logX) : {type: "category"},
        // One point has no range of its own.
        beginAtZero: across.cells.length === 1 && !series.logX,
        title: {display: Boolean(across.label), text: across.label},
    }};
    const types = [...new Set(lines.map(line => line.type))];
    types.forEach((type, i) => {
        const own = lines.filter(line => line.type === type).map(line => line.label);
        scales[`y${type}`] = {
            ...axisOf(type, series.logY),
            beginAtZero: !series.logY,
            bounds: "ticks",
            position: i === 0 ? "left" : "right",
            grid: {drawOnChartArea: i === 0},
            title: {display: own.length === 1, text: own[0]},
        };
    });
    /** @typedef {{raw: {row: number}, datasetIndex: number}} Hovered */
    const callbacks = {
        title: (/** @type {Hovered[]} */ [point]) => point ? cellText(across, point.raw.row) : "",
        label: (/** @type {Hovered} */ {raw, datasetIndex}) =>
            `${lines[datasetIndex].label}: ${cellText(lines[datasetIndex], raw.row)}`,
    };
    return {
        animation: false,
        maintainAspectRatio: false,
        interaction: {mode: "index", intersect: false},
        scales,
        plugins: {
            legend: {display: lines.length > 1, align: "end", labels: {boxWidth: 14, boxHeight: 2}},
            tooltip: {callbacks},
        },
    };
}

/** @param {Table} series */
function seriesView(series) {
    const canvas = html("canvas", {role: "img", "aria-label": strings[series.title]});
    const frame = html("div", {class: "chart"}, canvas);
    /** @type {Chart | undefined} */
    let chart;
    keepDrawn(frame, () => {
        Chart.defaults.color = styleOf("faint");
        Chart.defaults.borderColor = styleOf("rule");
        Chart.defaults.font.family = styleOf("sans");
        if (chart)
            chart.destroy();
        chart = new Chart(canvas, {
            type: "line",
            data: {datasets: series.columns.slice(1).map((line, i) => datasetOf(series, line, i))},
            options: chartOptions(series),
        });
    });
    return html("div", {}, frame, asTable(series),
                cutNotice(series.depths.length, series.total, "points, with every peak"));
}
