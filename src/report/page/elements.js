/* Building blocks. Text enters the page only as text nodes, never as markup. */
"use strict";

/** @typedef {Node | string | null | false} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, String(value));
    for (const child of children) {
        if (child)
            element.append(child);
    }
    return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function html(tag, attributes = {}, ...children) {
    return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function svg(tag, attributes = {}, ...children) {
    return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Child} label
 * @param {() => void} action
 * @param {Record<string, string | number>} attributes
 */
function button(label, action, attributes = {}) {
    const made = html("button", {type: "button", ...attributes}, label);
    made.addEventListener("click", action);
    return made;
}

/** @param {(wanted: string) => void} search is given the text in lower case */
function searchBox(search) {
    const box = html("input", {type: "search", placeholder: "Search", "aria-label": "Search"});
    box.addEventListener("input", () => search(box.value.trim().toLowerCase()));
    return box;
}

/** @param {Child[]} controls */
function controlBar(...controls) {
    return html("div", {class: "toolbar"}, ...controls);
}

function statusLine() {
    return html("span", {class: "status", role: "status"});
}

/**
 * Builds its content only when it is first opened.
 * @param {Child} summary
 * @param {() => Node} build
 */
function disclosure(summary, build, open = false) {
    const details = html("details", {}, html("summary", {}, summary));
    const complete = () => {
        if (details.open && details.children.length === 1)
            details.append(build());
    };
    details.addEventListener("toggle", complete);
    details.open = open;
    complete();
    return details;
}

/**
 * Opens these disclosures at once, and those that they hold. Returns the ones that were closed.
 * @param {Element} root
 * @param {string} selector
 * @returns {HTMLDetailsElement[]}
 */
function openAll(root, selector) {
    const closed = [...root.querySelectorAll(selector)]
        .flatMap(each => each instanceof HTMLDetailsElement && !each.open ? [each] : []);
    for (const details of closed) {
        details.open = true;
        details.dispatchEvent(new Event("toggle"));
    }
    return closed.length ? closed.concat(openAll(root, selector)) : [];
}

/**
 * Gives the focus even to what Tab does not reach.
 * @param {Element | null | undefined} element
 */
function focusOn(element) {
    if (!(element instanceof HTMLElement))
        return;
    if (element.tabIndex < 0)
        element.tabIndex = -1;
    element.focus();
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, (() => void) | undefined>} actions by the name of the key
 */
function onKeys(element, actions) {
    element.addEventListener("keydown", event => {
        const action = actions[event.key];
        if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            event.stopPropagation();
            action();
        }
    });
}

/**
 * Calls `draw` once the element has a width, and again when that or the theme changes.
 * @param {HTMLElement} element
 * @param {() => void} draw
 */
function keepDrawn(element, draw) {
    let width = 0;
    new ResizeObserver(() => {
        if (element.clientWidth > 0 && element.clientWidth !== width)
            requestAnimationFrame(draw);
        width = element.clientWidth;
    }).observe(element);
    document.addEventListener("theme", () => element.clientWidth > 0 && draw());
}

/** @param {string} name of a custom property in page.css */
function styleOf(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** @param {number} index */
function hueName(index) {
    return `hue-${index % 8}`;
}

/**
 * @param {number} shown
 * @param {number} total
 * @param {string} what
 */
function cutNotice(shown, total, what) {
    return shown < total && html("p", {class: "cut"},
        `This page holds ${formatCount(shown)} of ${formatCount(total)} ${what}. ` +
        "Run the command with --json for more.");
}
