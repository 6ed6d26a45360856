// A character's candidates, each written out in several scripts beside the user's picture.

import { call } from "./api.js";
import { make, onClick, openDialog, show } from "./dom.js";
import { t } from "./words.js";

/** @typedef {{char: string, confidence: number}} Candidate */

const HANDS = ["kai", "wang_xizhi_running", "cursive", "he_shaoji_clerical"];

/**
 * @param {Blob} picture
 * @param {Candidate[]} candidates
 * @param {(char: string) => Promise<unknown>} [choose] Makes them buttons, and adds a field to type in.
 */
export async function offerCandidates(picture, candidates, choose) {
  const rows = candidates.map(async ({ char, confidence }) => {
    const glyphs = HANDS.map(async (style) => {
      const response = await call("/studio/sample", { text: char, style, size: 144, check: false });
      return show(make("img", { alt: "" }), await response.blob());
    });
    const parts = [
      make("b", { lang: "zh" }, char),
      `${Math.round(100 * confidence)}%`,
      show(make("img", { alt: "" }), picture),
    ];
    const row = make("button", { className: "candidate", disabled: !choose }, ...parts, ...(await Promise.all(glyphs)));
    return choose ? onClick(row, () => choose(char)) : row;
  });
  openDialog(t("candidates"), ...(await Promise.all(rows)), ...(choose ? [typing(candidates[0].char, choose)] : []));
}

/** @param {Blob} picture Of one character. */
export async function lookUp(picture) {
  const [{ candidates }] = await (await call("/v1/recognize", { picture })).json();
  await offerCandidates(picture, candidates);
}

/**
 * @param {string} value
 * @param {(char: string) => Promise<unknown>} choose
 */
function typing(value, choose) {
  const input = make("input", { value, lang: "zh", maxLength: 8 });
  const button = onClick(make("button", { className: "main" }, t("correct")), () =>
    choose(input.value.replace(/\s/g, "")),
  );
  const label = make("label", {}, make("span", {}, t("correction")), input);
  return make("form", { className: "actions", onsubmit: (event) => event.preventDefault() }, label, button);
}
