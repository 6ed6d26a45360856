// Shows the screen that the address names.

import { attempt, closeDialog, onClick, part } from "./dom.js";
import * as hand from "./hand.js";
import * as read from "./read.js";
import { switchLanguage, translate } from "./words.js";
import * as write from "./write.js";

const SCREENS = { write, read, hand };

async function enter() {
  const current = Object.keys(SCREENS).find((name) => location.hash === `#${name}`) ?? "write";
  closeDialog();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `#${current}` ? "page" : null;
  }
  for (const name of Object.keys(SCREENS)) part(`${name}-screen`).hidden = name !== current;
  await SCREENS[/** @type {keyof typeof SCREENS} */ (current)].enter();
}

translate();
onClick(part("language"), () => {
  switchLanguage();
  return enter();
});
addEventListener("hashchange", () => attempt(enter));
attempt(enter);
