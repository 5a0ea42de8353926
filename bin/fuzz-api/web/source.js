// One source file of a target, with the lines that its corpus reaches and the blockers among them.

import { ApiError, signedIn, withQuery } from "./api.js";
import { howToMeasure } from "./coverage.js";
import { coverageOf } from "./coverage-api.js";
import { blockedFunction, blockerColumns, blockerRemarks, functionColumns, inputButton, neverReached } from "./coverage-columns.js";
import { ageOf, baseName, coverageAddress, partOf, sourceAddress } from "./coverage-links.js";
import { coverageList } from "./coverage-list.js";
import { locked } from "./dialogs.js";
import { h, patch } from "./dom.js";
import { count, plural } from "./format.js";
import { poll } from "./live.js";
import { isRevisit } from "./scroll.js";
import { MARKS, sourceTable, splitLines } from "./source-lines.js";
import { callout, code, heading, joined, quiet, section, targetLink } from "./widgets.js";

const LINES_SHOWN = 2000, NOTES_SHOWN = 3;

/** @typedef {{ text: string[] | null, edges: LineEdges[], blockers: Blocker[] }} Contents */

/** @param {string} target @param {CoveredFile} file */
function whyNoText(target, { source }) {
  const rest = "Only the lines that have edges are listed. ";
  switch (source) {
    case "missing":
      return callout("stuck", "The source was not found when this was measured", rest, "Put it at the path above. ", howToMeasure(target));
    case "changed":
      return callout("stuck", "The source has changed since the target was built, so its lines would not match", rest,
        "Build the target again. ", howToMeasure(target));
    case "too-large":
      return callout("stuck", "The source is too large to be kept with the report", rest);
    default:
      return null;
  }
}

/** @param {Blocker} blocker */
const copyOf = (blocker) => JSON.stringify([blocker.function, blocker.inlined_in]);

/**
 * What tells it from the others on its line, where the line that it never reaches may not.
 * @param {Blocker} blocker @param {Blocker[]} all of that line
 */
function whichOne(blocker, all) {
  const ofCopy = all.filter((other) => copyOf(other) === copyOf(blocker));
  const twins = ofCopy.filter(({ next_file, next_line }) => next_file === blocker.next_file && next_line === blocker.next_line);
  return [(blocker.inlined_in || ofCopy.length < all.length) && [" in ", ...blockedFunction(blocker)],
    twins.length > 1 && blocker.address && [" at ", code(blocker.address)]].flat();
}

/** @param {string} target @param {Blocker} blocker @param {Blocker[]} all of its line */
function blockerNote(target, blocker, all) {
  const next = neverReached(target, blocker);
  return h("div", { class: "callout stuck" }, h("b", {}, "Blocker: "), "the corpus gets to this line", whichOne(blocker, all), ", and never ",
    next ? ["to ", next] : "past it", ". ",
    joined([`Behind it: ${plural(blocker.edges ?? 0, "unreached edge")}`, ...blockerRemarks(blocker)], "; "), ". ",
    blocker.input_sha256 && ["An input that gets here: ", inputButton(target, blocker)]);
}

/**
 * A switch, or a function that is inlined often, may have dozens on one line.
 * @param {string} target @param {Blocker[]} blockers the largest first
 */
function blockerNotes(target, blockers) {
  const notes = blockers.map((blocker) => blockerNote(target, blocker, blockers)), rest = notes.splice(NOTES_SHOWN);
  return [...notes, rest.length > 0 && h("details", { class: "more" }, h("summary", {}, `${plural(rest.length, "more blocker")} on this line`), rest)];
}

/**
 * Without the text, only the lines of which something is known.
 * @param {Contents} contents @param {Count} chosen
 */
function numbersOf({ text, edges, blockers }, chosen) {
  if (text) return Array.from(text, (_, i) => i + 1);
  const known = [...edges.map(([number]) => number), ...blockers.map(({ line }) => line), chosen];
  return [...new Set(known.flatMap((number) => number || []))].sort((a, b) => a - b);
}

/**
 * As many lines as are shown at once: from where the address says, or else around the chosen one.
 * @param {Page} page @param {Contents} contents @param {Count} chosen
 */
function excerpt(page, contents, chosen) {
  const [target = ""] = page.parts, numbers = numbersOf(contents, chosen);
  const from = numbers.indexOf(Number(page.query.get("from"))), at = numbers.indexOf(chosen ?? 0);
  const start = from >= 0 ? from : Math.max(Math.min(at - LINES_SHOWN / 2, numbers.length - LINES_SHOWN), 0);
  const shown = numbers.slice(start, start + LINES_SHOWN), edges = new Map(contents.edges.map((line) => [line[0], line]));

  /** @type {(text: string, index: number) => Child} */
  const turn = (text, index) =>
    h("a", { href: withQuery(`#/targets/${target}/source`, { file: page.query.get("file"), from: numbers[index] ?? null }) }, text);
  const pager = () => shown.length < numbers.length && h("nav", { class: "turns", "aria-label": "Parts of the file" },
    quiet(`Lines ${count(shown[0] ?? null)}–${count(shown.at(-1) ?? null)} of ${count(numbers.at(-1) ?? null)}`),
    start > 0 && turn("← Earlier", Math.max(start - LINES_SHOWN, 0)),
    start + shown.length < numbers.length && turn("Later →", start + shown.length));
  const lines = shown.map((number) => {
    const blockers = contents.blockers.filter(({ line }) => line === number);
    return {
      number,
      text: contents.text?.[number - 1] ?? "",
      edges: edges.get(number),
      ran: blockers.some(({ next_file }) => next_file),
      remarks: [!contents.text && number === chosen && quiet("(no source: the top of this page says why)"),
        ...blockerNotes(target, blockers)],
    };
  });
  return h("div", {},
    chosen !== null && at < 0 && callout("stuck", `There is no line ${count(chosen)}: the file has ${plural(numbers.length, "line")}`),
    h("p", { class: "quiet" }, `Of the edges on a line, the corpus reaches ${MARKS.reached} all, ${MARKS.partly} some or ${MARKS.unreached} none. `,
      "The compiler counts only at some branches, so a line without a mark may or may not have run."),
    pager(), sourceTable(lines, chosen), pager());
}

/** @param {string} target @param {string} path */
function lineForm(target, path) {
  const input = h("input", { type: "number", min: 1, required: true, placeholder: "Line", "aria-label": "Go to line" });
  const form = h("form", { class: "actions go-to-line" }, input, h("button", {}, "Go"));
  form.onsubmit = (event) => {
    event.preventDefault();
    location.hash = sourceAddress(target, path, input.valueAsNumber);
  };
  return form;
}

/** @param {string} target @param {CoveredFile} file @param {AbortSignal} signal @returns {Promise<Contents>} */
async function fetchContents(target, { id, file, source }, signal) {
  const host = coverageOf(target);
  const [text, edges, blockers] = await Promise.all([
    source === "kept" ? host.source(id, signal) : null, host.lines(id, signal), host.allBlockers({ file }, signal)]);
  return { text: text === null ? null : splitLines(text), edges, blockers };
}

/** @param {Page} page */
export function sourcePage(page) {
  const [target = ""] = page.parts;
  const path = page.query.get("file") ?? "", chosen = Number(page.query.get("line")) || null;
  const host = coverageOf(target), [top, body] = [h("div"), h("div")], form = lineForm(target, path);
  const blockers = coverageList(page, {
    name: "blockers", title: "Blockers in this file", size: 5, columns: blockerColumns(target),
    load: (query, signal) => host.blockers({ ...query, file: path }, signal),
  });
  const functions = coverageList(page, {
    name: "functions", title: "Functions in this file", size: 10, sort: "unreached", columns: functionColumns(target),
    load: (query, signal) => host.functions({ ...query, file: path }, signal),
  });
  /** What is shown: the report's time, and whether the token was there. */
  let shown = "";
  /** What the lines were drawn from. To draw them again would lose a selection. */
  let drawn = "";

  /** @param {Contents | null} contents */
  function drawLines(contents) {
    const arriving = !body.querySelector(".source") && !(drawn === "" && isRevisit());
    form.hidden = !contents;
    if (JSON.stringify(contents) === drawn) return;
    drawn = JSON.stringify(contents);
    body.replaceChildren(contents ? excerpt(page, contents, chosen) : locked(chosen ? `the source at line ${chosen}` : "the source"));
    if (!arriving) return;
    if (page.query.has("from")) body.scrollIntoView();
    const row = body.querySelector("[aria-current]");
    if (!(row instanceof HTMLElement)) return;
    row.scrollIntoView({ block: "center" });
    row.focus({ preventScroll: true });
  }

  /** @type {CoveredFile | undefined} */
  let file;
  poll(page, 5, async (signal) => {
    const { report } = await host.summary(signal);
    const wanted = `${report?.time} ${signedIn()}`;
    if (wanted !== shown) [file] = (await host.files({ file: path, limit: 1 }, signal)).rows;
    if (!report || !file) throw new ApiError(404, `The last measured build of ${target} has no file “${path}”`);
    const [contents] = wanted === shown ? []
      : await Promise.all([signedIn() ? fetchContents(target, file, signal) : null, blockers.show(), functions.show()]);

    patch(top,
      heading(baseName(path), joined([
        targetLink(target), h("a", { href: coverageAddress(target) }, "all its coverage"),
        `${partOf(file.measured_edges, file.total_edges)} edges in this file`, ageOf(report)], " · ")),
      h("p", {}, code(path)), whyNoText(target, file));
    if (!top.isConnected) page.root.replaceChildren(top, blockers.element, section("Source", form, body), functions.element);
    if (contents !== undefined) drawLines(contents);
    shown = wanted;
  });
}
