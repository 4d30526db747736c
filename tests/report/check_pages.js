// Runs in a page that holds each report in a frame, and writes what is wrong with them into its body.
"use strict";

const expectedTags = new Set(
    ("h1 h2 p b div span section dl dt dd ul li footer table thead tbody tr th td figure figcaption details summary " +
        "svg path rect circle text").split(" "));

function* markupFaults(page, labels) {
    for (const element of page.body.querySelectorAll("*")) {
        const tag = element.localName;
        if (!expectedTags.has(tag) || (tag === "b" && !/^(Table|Figure) \d+\.$/.test(element.textContent))) {
            yield `stray element <${tag}>`;
        }
        for (const {name, value} of element.attributes) {
            if (/^(on|href|src|style)/.test(name) || (name !== "aria-label" && /nan|inf/i.test(value))) {
                yield `stray attribute ${name}="${value.slice(0, 40)}"`;
            }
        }
    }
    for (const label of labels) {
        if (!page.body.textContent.includes(label)) {
            yield `missing label ${label}`;
        }
    }
}

function* overflowFaults(page, mayScrollTables) {
    const boxes = [page.documentElement, ...(mayScrollTables ? [] : page.querySelectorAll(".scroll"))];
    for (const box of boxes.filter((box) => box.scrollWidth > box.clientWidth + 1)) {
        yield `too wide by ${box.scrollWidth - box.clientWidth}: ${box.textContent.slice(0, 60)}`;
    }
}

function* drawingFaults(svg) {
    const frame = svg.getBoundingClientRect();
    const texts = [];
    for (const shape of svg.children) {
        const box = shape.getBoundingClientRect();
        if (Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom) > 1) {
            yield `cut off: ${shape.outerHTML.slice(0, 120)}`;
        }
        if (shape.localName === "text") {
            texts.push({box, words: shape.textContent});
        }
    }
    // A line's box is a little taller than its letters.
    const slack = 3;
    for (const [i, a] of texts.entries()) {
        for (const b of texts.slice(0, i)) {
            if (Math.min(a.box.right, b.box.right) - Math.max(a.box.left, b.box.left) > slack &&
                Math.min(a.box.bottom, b.box.bottom) - Math.max(a.box.top, b.box.top) > slack) {
                yield `overlap: ${a.words} and ${b.words}`;
            }
        }
    }
}

function applyPrintRules(page) {
    for (const rule of [...page.styleSheets].flatMap((sheet) => [...sheet.cssRules])) {
        if (rule.media?.mediaText === "print") {
            rule.media.mediaText = "all";
        }
    }
}

function* faultsOf(frame) {
    const page = frame.contentDocument;
    page.querySelectorAll("details").forEach((fold) => (fold.open = true));
    yield* markupFaults(page, frame.dataset.labels.split("\t"));
    frame.width = 360;  // A phone.
    yield* overflowFaults(page, true);
    frame.width = 1000;
    yield* overflowFaults(page, false);
    for (const svg of page.querySelectorAll("svg")) {
        yield* drawingFaults(svg);
    }
    applyPrintRules(page);
    frame.width = 688;  // A4 within its margins.
    yield* overflowFaults(page, false);
}

window.addEventListener("load", () => {
    const lines = [...document.querySelectorAll("iframe")].map((frame) => {
        const faults = [...new Set(faultsOf(frame))].slice(0, 12);
        return `${frame.name}: ${faults.join("; ") || "sound"}\n`;
    });
    document.body.textContent = "\n" + lines.join("");
});
