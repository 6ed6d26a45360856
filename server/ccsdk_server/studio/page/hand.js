// The screen for learning one's own hand.

import { call, callInStyle, decoded, OWN_HAND } from "./api.js";
import { byId, closeDialog, download, latestOnly, make, onClick, onFiles, part, show } from "./dom.js";
import { openPad } from "./pad.js";
import { keep, kept, setting } from "./store.js";
import { t } from "./words.js";
import { chooseStyle } from "./write.js";

/** @typedef {import("./api.js").OwnHand & {comparison: Blob}} Learnt */

const [learning, progress] = [latestOnly(), byId("progress", HTMLProgressElement)];
/** @type {Record<string, Blob>} */
let samples = {};
let characters = "";

export async function enter() {
  const about = await (await call("/studio/about")).json();
  characters = about.characters.simplified;
  part("needs-training").hidden = about.available;
  byId("hand-steps", HTMLFieldSetElement).disabled = !about.available;
  await setSamples(/** @type {typeof samples | undefined} */ (await kept("samples")) ?? {});
  present(/** @type {Learnt | undefined} */ (await kept("hand")));
}

/** @param {typeof samples} changed */
async function setSamples(changed) {
  samples = changed;
  await keep("samples", samples);
  const buttons = Object.entries(samples).map(([char, blob]) => {
    const button = make(
      "button",
      { title: `${t("remove")} ${char}`, lang: "zh" },
      show(make("img", { alt: "" }), blob),
      char,
    );
    return onClick(button, () =>
      setSamples(Object.fromEntries(Object.entries(samples).filter(([other]) => other !== char))),
    );
  });
  part("samples").replaceChildren(...buttons);
  part("no-samples").hidden = buttons.length >= 8;
}

/** @param {Learnt | undefined} learnt */
function present(learnt) {
  part("learnt").hidden = part("comparison").hidden = !learnt;
  const image = part("comparison").querySelector("img");
  if (learnt && image) show(image, learnt.comparison);
}

function askForNext() {
  const char = [...characters].find((each) => !(each in samples));
  if (!char) return closeDialog();
  openPad(`${t("pleaseWrite")} ${char}`, t("keepIt"), async (drawing) => {
    await setSamples({ ...samples, [char]: drawing });
    askForNext();
  });
}

/** @param {Response} response Of lines of JSON. */
async function* events(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop() ?? "";
    yield* lines.map((line) => JSON.parse(line));
  }
}

async function learn() {
  const file = Object.entries(samples).map(([char, blob]) => new File([blob], `${char}.png`));
  const start = byId("learn", HTMLButtonElement);
  progress.value = 0;
  progress.hidden = part("cancel").hidden = false;
  start.disabled = true;
  try {
    const response = await call("/studio/learn", { file, steps: byId("steps", HTMLSelectElement).value }, learning());
    for await (const event of events(response)) {
      if (event.error) throw new Error(event.error);
      progress.value = event.progress ?? 1;
      if (!event.style) continue;
      const learnt = { file: decoded(event.style), sha256: event.sha256, comparison: decoded(event.comparison) };
      await keep("hand", learnt);
      part("hand-notes").textContent = event.notes.join("\n");
      present(learnt);
    }
  } finally {
    progress.hidden = part("cancel").hidden = true;
    start.disabled = false;
  }
}

onFiles("sheets", async (files) => {
  for (const file of files) {
    const found = await (await call("/studio/samples", { file })).json();
    part("hand-notes").textContent = found.notes.join("\n");
    const pictures = Object.entries(found.samples).map(([char, picture]) => [char, decoded(picture)]);
    await setSamples({ ...samples, ...Object.fromEntries(pictures) });
  }
});
onClick(part("template"), async () => download(await (await call("/studio/template")).blob(), "template.pdf"));
onClick(part("on-screen"), askForNext);
onClick(part("learn"), learn);
onClick(part("cancel"), learning);
onClick(part("get-style"), async () => download(/** @type {Learnt} */ (await kept("hand")).file, OWN_HAND));
onClick(part("get-font"), async () => {
  const charset = byId("charset", HTMLSelectElement).value;
  const chars = charset ? "" : setting("piece", { text: "" }).text || Object.keys(samples).join("");
  download(await (await callInStyle("/v1/font", { style: OWN_HAND, charset, chars })).blob(), "my_hand.ttf");
});
onClick(part("write-in-it"), () => {
  chooseStyle(OWN_HAND);
  location.hash = "write";
});
