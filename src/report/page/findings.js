/* Findings: each a title that unfolds into its evidence and what to try. */
"use strict";

const OPEN_FINDINGS = 3, FIRST_FINDINGS = 20;

/**
 * @param {Listed<TextIndex>} texts
 * @param {string} what
 */
function bullets(texts, what) {
    return texts.total > 0 && html("div", {},
        html("ul", {}, ...texts.items.map(text => html("li", {}, prose(strings[text])))),
        cutNotice(texts.items.length, texts.total, what));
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
        html("span", {class: "kind", title: "Its kind, in JSON"}, finding.kind));
    const view = finding.evidence.total + finding.advice.total > 0 || finding.under
        ? disclosure(head, () => findingBody(finding), index < OPEN_FINDINGS)
        : html("div", {}, head);
    view.className = `finding ${finding.severity}`;
    return view;
}

/** @param {Finding[]} findings */
function tally(findings) {
    const nouns = {error: "error", warning: "warning", info: "remark"};
    return Object.entries(nouns).flatMap(([severity, noun]) => {
        const count = findings.filter(each => each.severity === severity).length;
        return count ? [`${formatCount(count)} ${noun}${count > 1 ? "s" : ""}`] : [];
    }).join(", ");
}

/** @param {Listed<Finding>} findings */
function findingList({items, total}) {
    const list = html("div", {class: "stack"});
    let matching = items;
    const more = button("Show more", () => {
        const shown = list.children.length;
        show(4 * shown);
        focusOn(list.children[shown].querySelector("summary") || list.children[shown]);
    });
    /** @param {number} room */
    const show = room => {
        const shown = list.children.length;
        matching.slice(shown, room).forEach((each, i) => list.append(findingView(each, shown + i)));
        more.hidden = matching.length <= room;
        more.textContent = `Show more (${formatCount(Math.max(matching.length - room, 0))} left)`;
    };
    const search = searchBox(wanted => {
        matching = items.filter(each =>
            findingTexts(each).join("\n").toLowerCase().includes(wanted));
        list.textContent = "";
        show(FIRST_FINDINGS);
    });
    show(FIRST_FINDINGS);
    const controls = items.length > OPEN_FINDINGS && controlBar(
        items.length > FIRST_FINDINGS && search,
        button("Expand all", () => openAll(list, "details.finding")),
        button("Collapse all", () => list.querySelectorAll("details.finding")
            .forEach(each => each.removeAttribute("open"))),
        html("span", {class: "status"}, tally(items)));
    return html("div", {class: "findings"}, controls, list, more,
                cutNotice(items.length, total, "findings"));
}
