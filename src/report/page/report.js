/* The page as a whole: its head, the findings, and a card for each exhibit. */
"use strict";

const OPEN_FINDINGS = 3, FIRST_FINDINGS = 20, LONGEST_CONTENTS = 40;

/** @param {Column[]} facts */
function factList(facts, kind = "facts") {
    return facts.length > 0 && html("dl", {class: kind}, ...facts.map(fact =>
        html("div", {}, html("dt", {}, fact.label), html("dd", {}, cellElement(fact, 0)))));
}

/**
 * @param {Listed<TextIndex>} texts
 * @param {string} what
 */
function bullets(texts, what) {
    return texts.total > 0 && html("div", {},
        html("ul", {}, ...texts.items.map(text => html("li", {}, prose(strings[text])))),
        cutNotice(texts.items.length, texts.total, what));
}

/** @param {string} command */
function commandView(command) {
    const code = html("code", {}, command);
    const copy = button("Copy", () => {
        /* Unlike the clipboard's own interface, this works on a page served over plain HTTP. */
        /** @type {Selection} */ (getSelection()).selectAllChildren(code);
        copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    });
    return html("div", {class: "command"}, code, copy);
}

/** @param {Finding} finding */
function findingBody({evidence, under, advice}) {
    return html("div", {class: "stack"}, bullets(evidence, "lines of evidence"),
        under && nestedParts(under),
        advice.total > 0 && html("div", {class: "advice"}, html("strong", {}, "Try"),
            html("div", {}, ...advice.items.map(({text, isCommand}) =>
                isCommand ? commandView(strings[text]) : html("p", {}, prose(strings[text]))))));
}

/**
 * @param {Finding} finding
 * @param {number} index
 */
function findingView(finding, index) {
    const head = html("span", {class: "head"}, html("span", {class: "severity"}, finding.severity),
        html("span", {class: "title"}, prose(strings[finding.title])),
        html("span", {class: "kind"}, finding.kind));
    const view = finding.evidence.total + finding.advice.total > 0 || finding.under
        ? disclosure(head, () => findingBody(finding), index < OPEN_FINDINGS)
        : html("div", {}, head);
    view.className = `finding ${finding.severity}`;
    return view;
}

/** @param {Listed<Finding>} findings */
function findingList({items, total}) {
    const list = html("div", {class: "stack"});
    let matching = items;
    const more = button("Show more", () => show(4 * list.children.length));
    /** @param {number} room */
    const show = room => {
        const shown = list.children.length;
        matching.slice(shown, room).forEach((each, i) => list.append(findingView(each, shown + i)));
        more.hidden = matching.length <= room;
        more.textContent = `Show more (${formatCount(matching.length - room)} left)`;
    };
    const search = searchBox(wanted => {
        matching = items.filter(each =>
            findingTexts(each).join("\n").toLowerCase().includes(wanted));
        list.textContent = "";
        show(FIRST_FINDINGS);
    });
    show(FIRST_FINDINGS);
    return html("div", {class: "findings"}, items.length > FIRST_FINDINGS && controlBar(search),
                list, more, cutNotice(items.length, total, "findings"));
}

/**
 * @param {Table | Graph} exhibit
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
        return html("div", {}, html("pre", {tabindex: 0},
            exhibit.columns[0].cells.map(line => format("text", line)).join("\n")),
            cutNotice(exhibit.depths.length, exhibit.total, "lines"));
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

/** @param {Parts} parts */
function sectionsOf({findings, exhibits, notes}) {
    const charts = exhibits.items.filter(exhibit => exhibit.form === "series");
    const others = exhibits.items.filter(exhibit => exhibit.form !== "series");
    const sections = [...charts, ...others].map((exhibit, i) => ({
        title: strings[exhibit.title],
        kind: i < charts.length - charts.length % 2 ? "card half" : "card",
        content: /** @type {Child} */ (exhibitView(exhibit, false)),
    }));
    if (findings.total > 0)
        sections.unshift({title: "Findings", kind: "bare", content: findingList(findings)});
    if (notes.total > 0)
        sections.push({title: "Notes", kind: "card", content: bullets(notes, "notes")});
    return sections;
}

function themeSwitch() {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const classes = document.documentElement.classList;
    const control = button("", () => apply(!classes.contains("dark")), {id: "theme"});
    /** @param {boolean} isDark */
    const apply = isDark => {
        classes.toggle("dark", isDark);
        control.textContent = isDark ? "Light theme" : "Dark theme";
        document.dispatchEvent(new Event("theme"));
    };
    system.addEventListener("change", () => apply(system.matches));
    apply(system.matches);
    return control;
}

function showReport() {
    const {facts, exhibits} = data.report;
    const sections = sectionsOf(data.report);
    const numbers = facts.items.filter(isQuantity);
    const figures = numbers.length > 1 ? numbers : [];
    const links = sections.slice(0, LONGEST_CONTENTS).map(({title}, i) =>
        title && html("a", {href: `#part-${i + 1}`, title}, html("span", {}, title)));
    document.querySelectorAll("#plain")[0].replaceWith(
        html("nav", {"aria-label": "Contents"}, html("a", {class: "brand", href: "#"}, "Inquest"),
             html("div", {}, ...links), themeSwitch()),
        html("main", {},
            html("header", {class: "stack"}, html("h1", {}, strings[data.title]),
                 factList(facts.items.filter(fact => !figures.includes(fact))),
                 factList(figures, "tiles card")),
            ...sections.map(({title, kind, content}, i) =>
                html("section", {id: `part-${i + 1}`, class: kind},
                     title && html("h2", {}, prose(title)), content)),
            cutNotice(exhibits.items.length, exhibits.total, "exhibits") || ""));
}

showReport();
