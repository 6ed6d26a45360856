// Small helpers for the page. Text only ever goes in as text.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`#${id} is missing`);
  return found;
}

/** @param {string} id */
export const part = (id) => byId(id, HTMLElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | EventListener>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Runs work, and shows the cause if it fails. Work that was cancelled has not failed.
 * @param {() => Promise<unknown> | unknown} work
 * @param {HTMLElement} [busy] What to dim meanwhile.
 */
export async function attempt(work, busy) {
  const failure = part("failure");
  failure.hidden = true;
  busy?.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    if (error instanceof DOMException && error.name === "AbortError") return;
    closeDialog();
    failure.textContent = error instanceof Error ? error.message : String(error);
    failure.hidden = false;
  } finally {
    busy?.removeAttribute("aria-busy");
  }
}

/**
 * @param {HTMLElement} element
 * @param {() => Promise<unknown> | unknown} work
 */
export function onClick(element, work) {
  element.addEventListener("click", () => attempt(work, element));
  return element;
}

/**
 * @param {string} id Of a file input.
 * @param {(files: File[]) => Promise<unknown>} work
 */
export function onFiles(id, work) {
  const input = byId(id, HTMLInputElement);
  input.addEventListener("change", () => {
    const files = [...(input.files ?? [])];
    input.value = "";
    if (files.length) attempt(() => work(files), input.parentElement ?? input);
  });
}

/** Gives a function whose every call cancels the work of the last. */
export function latestOnly() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

/**
 * @param {HTMLImageElement} image
 * @param {Blob} blob
 */
export function show(image, blob) {
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(blob);
  image.hidden = false;
  return image;
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} title
 * @param {Node[]} children
 */
export function openDialog(title, ...children) {
  part("dialog-title").textContent = title;
  part("dialog-body").replaceChildren(...children);
  const dialog = byId("dialog", HTMLDialogElement);
  if (!dialog.open) dialog.showModal();
}

export const closeDialog = () => byId("dialog", HTMLDialogElement).close();

/** @param {HTMLCanvasElement} canvas @returns {Promise<Blob>} */
export const asPng = (canvas) => new Promise((resolve) => canvas.toBlob((blob) => resolve(blob ?? new Blob())));
