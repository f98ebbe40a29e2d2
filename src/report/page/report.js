/* The report as a whole: its head, the findings, and a card for each exhibit. */
"use strict";

const LONG_TITLE = 70;

/** @param {Column} fact */
function isVerdict(fact) {
    return fact.label === "Verdict";
}

/** @param {Column[]} facts */
function factList(facts, kind = "facts") {
    return facts.length > 0 && html("dl", {class: kind}, ...facts.map(fact =>
        html("div", {}, html("dt", {}, fact.label), html("dd", {}, cellElement(fact, 0)))));
}

/**
 * @param {Exhibit} exhibit
 * @param {boolean} isNested
 * @returns {Node}
 */
function exhibitView(exhibit, isNested) {
    switch (exhibit.form) {
    case "graph":
        return new GraphView(exhibit).element;
    case "series":
        return seriesView(exhibit);
    case "flames":
        return new FlameView(exhibit).element;
    case "timeline":
        return new TimelineView(exhibit).element;
    case "listing":
        return listingView(exhibit);
    default:
        return new TableView(exhibit, isNested).element;
    }
}

/**
 * What stands under a finding or a row.
 * @param {Parts} parts
 * @returns {HTMLElement}
 */
function nestedParts({facts, findings, exhibits, notes}) {
    return html("div", {class: "stack nested"}, factList(facts.items),
        findings.total > 0 && findingList(findings),
        ...exhibits.items.map(exhibit => html("div", {},
            strings[exhibit.title] && html("h3", {}, prose(strings[exhibit.title])),
            exhibitView(exhibit, true))),
        cutNotice(exhibits.items.length, exhibits.total, "exhibits"), bullets(notes, "notes"));
}

/**
 * A last remark in brackets recedes, and stays out of the contents.
 * @param {string} title
 */
function headingFor(title) {
    const [name, remark] = title.split(/ (\([^()]* [^()]*\))$/);
    return html("h2", {}, prose(name), remark ? html("small", {}, ` ${remark}`) : null);
}

/**
 * Charts stand together, two to a line. They lead a report that has no other answer.
 * @param {Parts} parts
 */
function sectionsOf({facts, findings, exhibits, notes}) {
    const charts = exhibits.items.filter(exhibit => exhibit.form === "series");
    const ordered = exhibits.items.filter(exhibit => exhibit.form !== "series");
    const hasAnswer = findings.total > 0 || facts.items.some(isVerdict);
    ordered.splice(hasAnswer ? exhibits.items.indexOf(charts[0]) : 0, 0, ...charts);
    const paired = charts.slice(0, charts.length - charts.length % 2);
    const sections = ordered.map(exhibit => ({
        title: strings[exhibit.title],
        kind: paired.includes(exhibit) ? "card half" : "card",
        content: /** @type {Child} */ (exhibitView(exhibit, false)),
    }));
    if (findings.total > 0)
        sections.unshift({title: "Findings", kind: "bare", content: findingList(findings)});
    if (notes.total > 0)
        sections.push({title: "Notes", kind: "card", content: bullets(notes, "notes")});
    return sections.map(({title, kind, content}, i) =>
        html("section", {id: `part-${i + 1}`, class: kind}, title && headingFor(title), content));
}

/** @param {Parts} parts */
function headOf({facts, findings}) {
    const title = strings[data.title];
    const verdict = facts.items.find(isVerdict);
    const numbers = facts.items.filter(isQuantity);
    /* A few figures would only stand between the reader and a finding. */
    const figures = numbers.length > (findings.total ? 4 : 1) ? numbers : [];
    return html("header", {class: "stack"},
        html("h1", {class: title.length > LONG_TITLE ? "lengthy" : ""}, title),
        verdict ? html("p", {class: "verdict"}, cellElement(verdict, 0)) : null,
        factList(facts.items.filter(fact => fact !== verdict && !figures.includes(fact)), "about"),
        factList(figures, "tiles card"));
}

function showReport() {
    const {exhibits} = data.report;
    const [plain, unscripted] = document.querySelectorAll("#plain, #unscripted");
    const sections = sectionsOf(data.report);
    const maker = document.querySelectorAll("meta[name=generator]")[0].getAttribute("content");
    unscripted.remove();
    plain.replaceWith(sideBar(sections, plain.textContent || ""),
        html("main", {id: "report", tabindex: -1}, headOf(data.report), ...sections,
             cutNotice(exhibits.items.length, exhibits.total, "exhibits"),
             html("footer", {}, `Made by ${maker}`)));
    preparePrinting();
}

showReport();
