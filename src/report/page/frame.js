/* What surrounds a report: its contents, the theme, and its form on paper. */
"use strict";

const LONGEST_CONTENTS = 40;

/** @param {boolean} isDark */
function applyTheme(isDark) {
    document.documentElement.classList.toggle("dark", isDark);
    document.dispatchEvent(new Event("theme"));
}

function isDarkNow() {
    return document.documentElement.classList.contains("dark");
}

function themeSwitch() {
    const system = matchMedia("(prefers-color-scheme: dark)");
    const control = button("", () => applyTheme(!isDarkNow()), {id: "theme"});
    document.addEventListener("theme",
        () => control.textContent = isDarkNow() ? "Light theme" : "Dark theme");
    system.addEventListener("change", () => applyTheme(system.matches));
    applyTheme(system.matches);
    return control;
}

/* Paper is light, and cannot be unfolded. */
function preparePrinting() {
    addEventListener("beforeprint", () => {
        const wasDark = isDarkNow();
        const opened = openAll(document.body, "details.finding, details.all-steps");
        applyTheme(false);
        addEventListener("afterprint", () => {
            opened.forEach(each => each.open = false);
            applyTheme(wasDark);
        }, {once: true});
    });
}

/**
 * Links to the sections, in which the one at the top of the window stands out.
 * @param {HTMLElement[]} sections
 */
function contentsOf(sections) {
    const entries = sections.slice(0, LONGEST_CONTENTS).flatMap(section => {
        const title = section.querySelector(":scope > h2 > span")?.textContent;
        return title
            ? [{section, link: html("a", {href: `#${section.id}`, title}, html("span", {}, title))}]
            : [];
    });
    const mark = () => {
        const inView = entries.filter(({section}) => section.getBoundingClientRect().bottom > 40);
        const current = inView.find(({link}) => link.hash === location.hash &&
            scrollY + innerHeight >= document.body.scrollHeight - 1) || inView[0];
        for (const {link} of entries)
            link.setAttribute("aria-current", String(link === current?.link));
    };
    addEventListener("scroll", mark, {passive: true});
    requestAnimationFrame(mark);
    return html("div", {class: "contents"}, ...entries.length > 1 ? entries.map(e => e.link) : []);
}

/**
 * @param {HTMLElement[]} sections
 * @param {string} plainText the report as the command prints it
 */
function sideBar(sections, plainText) {
    return html("nav", {"aria-label": "Contents"},
        html("a", {class: "skip", href: "#report"}, "Skip to the report"),
        html("span", {class: "brand"}, "Inquest"), contentsOf(sections),
        html("div", {class: "tools"}, copyButton("Copy as text", plainText), themeSwitch()));
}
