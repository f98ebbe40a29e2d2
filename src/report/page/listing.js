/* Stacks, diffs and commands: lines that keep their shape, and can be copied. */
"use strict";

const COPIED_MILLIS = 1500;

/**
 * @param {string} label
 * @param {string} text
 */
function copyButton(label, text) {
    const made = button(label, () => {
        /* Unlike the clipboard's own interface, this works on a page served over plain HTTP. */
        const holder = document.body.appendChild(html("textarea", {class: "unseen"}));
        holder.value = text;
        holder.focus({preventScroll: true});
        holder.select();
        made.textContent = document.execCommand("copy") ? "Copied" : "Not allowed";
        holder.remove();
        made.focus({preventScroll: true});
        setTimeout(() => made.textContent = label, COPIED_MILLIS);
    }, {class: "copy", "aria-live": "polite"});
    return made;
}

/**
 * A browser would also break its lines inside an option, after a dash.
 * @param {string} command
 */
function commandView(command) {
    const words = command.split(/(\s+)/).map((word, i) => i % 2 ? word : html("span", {}, word));
    return html("div", {class: "command"}, html("code", {}, ...words), copyButton("Copy", command));
}

/** @param {Listing} listing */
function listingView({lines: {items, total}}) {
    const texts = items.map(([start, aside]) => strings[start] + strings[aside]);
    const notice = cutNotice(items.length, total, "lines");
    if (items.every(([, , tone]) => strings[tone] === "shell")) {
        return html("div", {class: "commands"},
            ...texts.map(text => commandView(text.replace(/^\$ /, ""))), notice);
    }
    const body = html("code");
    /* Plain lines share a node, so that a long listing stays cheap. */
    let plain = "";
    items.forEach(([start, aside, tone], i) => {
        if (!strings[tone] && !strings[aside]) {
            plain += `${texts[i]}\n`;
            return;
        }
        fill(body, {}, [plain && html("span", {}, plain),
            html("span", {class: strings[tone]}, strings[start],
                 strings[aside] && html("span", {class: "faint"}, strings[aside]), "\n")]);
        plain = "";
    });
    fill(body, {}, [plain && html("span", {}, plain)]);
    return html("div", {class: "listing"}, html("pre", {tabindex: 0}, body),
                copyButton("Copy", `${texts.join("\n")}\n`), notice);
}
