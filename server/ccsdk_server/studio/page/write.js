// The screen for making a piece.

import { call, callInStyle, findingsOf, OWN_HAND, written } from "./api.js";
import * as code from "./code.js";
import { attempt, byId, closeDialog, download, latestOnly, make, onClick, openDialog, part, show } from "./dom.js";
import { kept, saveSetting, setting } from "./store.js";
import { inChinese, t } from "./words.js";

/** @typedef {{char: string, key: string, x: number, y: number, width: number}} Place */

const PRESETS = ["scroll", "couplet", "plaque", "square", "fan", "letter", "practice", "plain"];
const FIRST = {
  text: "朝辭白帝彩雲間，千里江陵一日還。兩岸猿聲啼不住，輕舟已過萬重山。",
  preset: "scroll",
  style: "cursive",
};
const WHOLLY_GENERATED = ["pen_kai", "kai", "brush_kai", "yu_shinan_kai", OWN_HAND, ""];
const TAKES = 8;

const form = byId("piece", HTMLFormElement);
const [previewing, sampling] = [latestOnly(), latestOnly()];
/** @type {Record<string, number>} By the name of a character's use. */
let takes = setting("takes", {});
let [sampled, timer] = ["", 0];

/** Its options, as the server, Python and the command all name them. */
function piece() {
  const chosen = Object.entries(takes).map(([key, take]) => `${key}=${take}`);
  const entries = [...new FormData(form), ["takes", chosen.join(",")]].map(([name, value]) => [name, String(value)]);
  return /** @type {Record<string, string>} */ (Object.fromEntries(entries.filter(([, v]) => v && v !== "plain")));
}

/** @param {string} style */
export function chooseStyle(style) {
  saveSetting("piece", { ...setting("piece", FIRST), style });
}

export async function enter() {
  const saved = /** @type {Record<string, string>} */ (setting("piece", FIRST));
  const offered = /** @type {{name: string, chinese: string[]}[]} */ (await (await call("/v1/styles")).json());
  const styles = offered.map(({ name, chinese }) => [name, (inChinese() && chinese[0]) || name.replaceAll("_", " ")]);
  styles.unshift(...((await kept("hand")) ? [[OWN_HAND, t("hand")]] : []), ["", t("usual")]);
  part("presets").replaceChildren(...PRESETS.map((name) => choice("preset", name, t(name))));
  part("styles").replaceChildren(
    ...styles.map(([name, label]) => choice("style", name, label, make("img", { alt: "" }))),
  );
  for (const [name, value] of Object.entries(saved)) {
    const field = form.elements.namedItem(name);
    if (field) Object.assign(field, { value });
  }
  form.querySelector("[name=style]:checked")?.scrollIntoView({ block: "nearest" });
  scrollTo(0, 0);
  sampled = "";
  await preview();
}

/**
 * @param {string} name
 * @param {string} value
 * @param {string} label
 * @param {Node[]} more
 */
const choice = (name, value, label, ...more) =>
  make("label", {}, make("input", { type: "radio", name, value }), ...more, make("span", {}, label));

async function preview() {
  const [signal, options, image] = [previewing(), piece(), byId("preview", HTMLImageElement)];
  sampling();
  if (!options.text?.trim()) {
    image.hidden = true;
    part("places").replaceChildren();
    return;
  }
  const count = [...options.text].length;
  const onA4 = options.preset === "letter" || options.preset === "practice";
  const size = onA4 ? 72 : Math.round(Math.min(360, Math.max(24, 480 / Math.sqrt(count))));
  const response = await callInStyle("/v1/write", { ...options, size, page: 1, format: "jpg" }, signal);
  show(image, await response.blob()).alt = options.text;
  const [findings, pages] = [findingsOf(response), response.headers.get("ccsdk-pages")];
  if (WHOLLY_GENERATED.includes(options.style ?? "")) findings.generated = "";
  const notes = ["generated", "doubtful"]
    .filter((kind) => findings[kind])
    .map((kind) => `${t(kind)} ${findings[kind]}`);
  part("findings").textContent = [t("hint"), ...notes, ...(pages === "1" ? [] : [`${t("pages")} ${pages}`])].join("  ");

  const places = await call("/studio/places", { ...options, style: undefined }, signal);
  part("places").replaceChildren(.../** @type {Place[]} */ (await places.json()).map(placeButton));
  await sampleStyles(options);
}

/** @param {Place} place */
function placeButton(place) {
  const button = make("button", { type: "button", ariaLabel: `${t("takes")} ${place.char}` });
  Object.assign(button.style, { left: `${100 * place.x}%`, top: `${100 * place.y}%`, width: `${90 * place.width}%` });
  return onClick(button, () => offerTakes(place));
}

/** @param {Place} place */
async function offerTakes({ char, key }) {
  const style = piece().style ?? (await usualStyle());
  const buttons = await Promise.all(
    Array.from({ length: TAKES + 1 }, async (_, take) => {
      const blob = await written({ text: char, style, size: 220, takes: take ? `${char}=${take}` : "" });
      return onClick(make("button", {}, show(make("img", { alt: `${char} ${take}` }), blob)), () => {
        takes = Object.fromEntries(Object.entries({ ...takes, [key]: take }).filter(([, number]) => number));
        saveSetting("takes", takes);
        closeDialog();
        return preview();
      });
    }),
  );
  openDialog(`${t("takes")} ${char}`, make("div", { className: "choices" }, ...buttons));
}

/** The one that the preset has when none is chosen. @returns {Promise<string | undefined>} */
const usualStyle = async () => (await (await call("/studio/presets")).json())[piece().preset];

/** Each style's picture of the text's first characters, one at a time, so that a preview never waits long.
 * @param {Record<string, string>} options */
async function sampleStyles({ text, convert }) {
  const [signal, start] = [sampling(), (text.match(/\p{Script=Han}/gu) ?? ["永"]).slice(0, 3).join("")];
  if (sampled === start + convert) return;
  sampled = "";
  for (const input of form.querySelectorAll("[name=style]")) {
    const style = input.getAttribute("value") || (await usualStyle());
    const image = /** @type {HTMLImageElement} */ (input.nextElementSibling);
    const sample = { text: start, style, convert, size: 72, check: false };
    const response = await callInStyle(style === OWN_HAND ? "/v1/write" : "/studio/sample", sample, signal);
    show(image, await response.blob());
  }
  sampled = start + convert;
}

form.addEventListener("input", (event) => {
  const name = /** @type {HTMLInputElement} */ (event.target).name;
  if (["text", "title", "signature", "convert", "preset", "date"].includes(name)) takes = {}; // They are counted by use.
  saveSetting("piece", Object.fromEntries(new FormData(form)));
  saveSetting("takes", takes);
  clearTimeout(timer);
  // What an input method shows while it composes is not yet the text.
  if (!(event instanceof InputEvent && event.isComposing)) timer = setTimeout(() => attempt(preview), 30);
});
form.addEventListener("compositionend", (event) => event.target?.dispatchEvent(new Event("input", { bubbles: true })));
form.addEventListener("submit", (event) => event.preventDefault());

for (const button of form.querySelectorAll("button")) {
  onClick(button, async () => {
    const { download: format, code: language } = button.dataset;
    if (format) {
      const blob = await written({ ...piece(), format });
      return download(blob, `calligraphy.${blob.type === "application/zip" ? "zip" : format}`);
    }
    const text = (language === "python" ? code.python : code.shell)({ text: "", ...piece() });
    await navigator.clipboard.writeText(text);
    openDialog(t("copied"), make("pre", {}, text));
  });
}
