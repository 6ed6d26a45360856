// The screen for reading a page.

import { call } from "./api.js";
import { lookUp, offerCandidates } from "./candidates.js";
import { asPng, attempt, byId, closeDialog, download, latestOnly, make, onClick, onFiles, part, show } from "./dom.js";
import { openPad } from "./pad.js";
import { keep, kept } from "./store.js";
import { t } from "./words.js";

/** @typedef {import("./candidates.js").Candidate} Candidate */
/** @typedef {Candidate & {candidates: Candidate[], box: number[], role: string, settled: boolean, corrected: boolean}} Character */
/** @typedef {{title: string, author: string, book: string, differences: {page: string, book: string}[]}} Match */
/** @typedef {{direction: string, start: number, stop: number}} Block */
/** @typedef {{columns: Character[][], blocks: Block[], matches: Match[], size: number[], rotation: number}} Reading */
/** @typedef {{id: string, file: File, total: number, number: number}} Book */

const DOUBTFUL = 0.5;
const [image, opening] = [byId("page", HTMLImageElement), latestOnly()];
/** @type {Book | undefined} */
let book;

export async function enter() {
  book = /** @type {Book | undefined} */ (await kept("book"));
  if (book) await turnTo(book, book.number);
}

/** Readings are kept by the file's hash, so its corrections are there when it is opened again. @param {File} file */
async function open(file) {
  const hash = await crypto.subtle.digest("SHA-256", await file.arrayBuffer());
  await turnTo({ id: new Uint8Array(hash).join(), file, total: 1, number: 1 }, 1);
}

/**
 * @param {Book} opened
 * @param {number} number
 */
async function turnTo(opened, number) {
  const { picture, total, reading } = await pageOf(opened, number, opening());
  book = { ...opened, total, number };
  await keep("book", book);
  show(image, picture);
  part("invitation").hidden = true;
  part("exports").hidden = false;
  part("pager").hidden = total < 2;
  part("page-number").textContent = `${number} / ${total}`;
  byId("previous", HTMLButtonElement).disabled = number === 1;
  byId("next", HTMLButtonElement).disabled = number === total;
  present(book, reading);
}

/**
 * @param {Book} opened
 * @param {number} number
 * @param {AbortSignal} [signal]
 */
async function pageOf({ id, file }, number, signal) {
  const response = await call("/studio/page", { picture: file, page: number }, signal);
  const [picture, total] = [await response.blob(), Number(response.headers.get("ccsdk-pages"))];
  let reading = /** @type {Reading | undefined} */ (await kept(`${id}/${number}`));
  if (!reading) {
    const [found] = await (await call("/v1/read", { picture }, signal)).json();
    reading = /** @type {Reading} */ ({ ...found, file: file.name, page: total > 1 ? number : null });
    await keep(`${id}/${number}`, reading);
  }
  return { picture, total, reading };
}

/**
 * @param {Book} opened
 * @param {Reading} reading
 */
function present(opened, reading) {
  /** @type {HTMLElement[]} */
  const boxes = [];
  const lines = reading.columns.map((column) => {
    const pairs = column.map((character) => buttonsFor(opened, reading, character));
    boxes.push(...pairs.map(([box]) => box));
    return make("p", {}, ...pairs.map(([, inText]) => inText));
  });
  part("boxes").replaceChildren(...boxes);
  const blocks = reading.blocks.map(({ direction, start, stop }) =>
    make("div", { className: direction }, ...lines.slice(start, stop)),
  );
  part("transcript").replaceChildren(...blocks);
  part("matches").replaceChildren(...reading.matches.flatMap(describe));
  const doubts = reading.columns.flat().filter(({ confidence }) => confidence < DOUBTFUL).length;
  part("doubts").textContent = boxes.length ? `${t("doubtful")} ${doubts} / ${boxes.length}` : t("noWriting");
}

/** @param {Match} match */
function describe({ title, author, book, differences }) {
  const listed = differences.map((each) => `${each.page || "–"}/${each.book || "–"}`).join(" ");
  const name = make("p", {}, `${t("copies")} `, make("b", { lang: "zh" }, `${author}《${title}》`), ` ${book}`);
  return [name, make("p", { className: "note" }, listed && `${t("differs")} ${listed}`)];
}

/**
 * One on the picture and one in the text. To point at either lights both.
 * @param {Book} opened
 * @param {Reading} reading
 * @param {Character} character
 */
function buttonsFor(opened, reading, character) {
  const { char, confidence, box, role, settled, corrected } = character;
  const marks = { doubtful: confidence < DOUBTFUL, settled, corrected, small: role !== "text" };
  const className = Object.entries(marks)
    .flatMap(([name, applies]) => (applies ? [name] : []))
    .join(" ");
  const pair = [make("button", { className, tabIndex: -1, ariaHidden: "true" }), make("button", { className }, char)];
  place(pair[0], box, reading.size);
  /** @param {string} text */
  const correct = async (text) => {
    const columns = reading.columns.map((column) =>
      column.map((each) => (each === character ? { ...each, char: text } : each)),
    );
    const readings = new Blob([JSON.stringify([{ ...reading, columns }])]);
    const [changed] = await (await call("/studio/export", { readings, format: "json" })).json();
    await keep(`${opened.id}/${opened.number}`, changed);
    closeDialog();
    present(opened, changed);
  };
  for (const button of pair) {
    for (const [name, lit] of Object.entries({ pointerenter: true, focus: true, pointerleave: false, blur: false })) {
      button.addEventListener(name, () => pair.map((each) => each.classList.toggle("lit", lit)));
    }
    onClick(button, async () => offerCandidates(await cropped(box), character.candidates, correct));
  }
  return pair;
}

/**
 * @param {HTMLElement} element
 * @param {number[]} box
 * @param {number[]} size
 */
function place(element, [left, top, right, bottom], [width, height]) {
  const shares = {
    left: left / width,
    top: top / height,
    width: (right - left) / width,
    height: (bottom - top) / height,
  };
  for (const [name, share] of Object.entries(shares)) element.style.setProperty(name, `${100 * share}%`);
}

/** @param {number[]} box */
function cropped([left, top, right, bottom]) {
  const canvas = make("canvas", { width: Math.max(1, right - left), height: Math.max(1, bottom - top) });
  canvas.getContext("2d")?.drawImage(image, -left, -top);
  return asPng(canvas);
}

/** @param {string} format */
async function save(format) {
  if (!book) return;
  const [opened, pages] = [book, /** @type {Reading[]} */ ([])];
  // PAGE holds one page. The others hold the whole book, so any page that was not yet seen is read now.
  for (let number = 1; number <= opened.total; number++) {
    if (format === "page" && number !== opened.number) continue;
    part("page-number").textContent = `${number} / ${opened.total} …`;
    pages.push(
      /** @type {Reading | undefined} */ (await kept(`${opened.id}/${number}`)) ??
        (await pageOf(opened, number)).reading,
    );
  }
  part("page-number").textContent = `${opened.number} / ${opened.total}`;
  const options = {
    readings: new Blob([JSON.stringify(pages)]),
    format,
    picture: format === "pdf" ? opened.file : undefined,
  };
  const extension = { alto: "xml", page: "page.xml" }[format] ?? format;
  download(
    await (await call("/studio/export", options)).blob(),
    `${opened.file.name.replace(/\.\w+$/, "")}-reading.${extension}`,
  );
}

/** A drag of more than a few pixels looks up what is in its box. @param {PointerEvent} start */
function select(start) {
  const [selection, size, frame] = [
    part("selection"),
    [image.naturalWidth, image.naturalHeight],
    image.getBoundingClientRect(),
  ];
  /** @param {PointerEvent} end */
  const boxTo = (end) => {
    const xs = [start, end].map(
      ({ clientX }) => Math.min(1, Math.max(0, (clientX - frame.left) / frame.width)) * size[0],
    );
    const ys = [start, end].map(
      ({ clientY }) => Math.min(1, Math.max(0, (clientY - frame.top) / frame.height)) * size[1],
    );
    return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)].map(Math.round);
  };
  const dragging = new AbortController();
  /** @param {PointerEvent} event */
  const follow = (event) => {
    if (Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > 10) {
      part("scan").setPointerCapture(event.pointerId);
      selection.hidden = false;
    }
    place(selection, boxTo(event), size);
    if (event.type === "pointermove") return;
    if (!selection.hidden && event.type === "pointerup") attempt(async () => lookUp(await cropped(boxTo(event))));
    selection.hidden = true;
    dragging.abort();
  };
  for (const name of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"])) {
    addEventListener(name, follow, { signal: dragging.signal });
  }
}

/** @param {DataTransfer | null} given */
function receive(given) {
  const file = given?.files[0];
  if (file && !part("read-screen").hidden) attempt(() => open(file), part("read-screen"));
}

for (const id of ["open", "photograph"]) onFiles(id, ([file]) => open(file));
for (const [id, step] of Object.entries({ previous: -1, next: 1 }))
  onClick(part(id), () => book && turnTo(book, book.number + step));
for (const button of part("exports").querySelectorAll("button"))
  onClick(button, () => save(button.dataset.export ?? ""));
onClick(part("draw"), () => openPad(t("draw"), t("lookUp"), lookUp));
part("scan").addEventListener("pointerdown", select);
addEventListener("paste", (event) => receive(event.clipboardData));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (event.dataTransfer?.files.length) event.preventDefault();
  receive(event.dataTransfer);
});
