// The server's calls.

import { kept } from "./store.js";
import { t } from "./words.js";

/** @typedef {Record<string, string | number | boolean | Blob | Blob[] | undefined>} Options */
/** @typedef {{file: Blob, sha256: string}} OwnHand */

export const OWN_HAND = "my_hand.ccstyle";

/**
 * A POST of options as a form, or with none a GET. An empty option is left out. Throws with the server's message.
 * @param {string} path
 * @param {Options} [options]
 * @param {AbortSignal} [signal]
 */
export async function call(path, options, signal) {
  const body = new FormData();
  for (const [name, value] of Object.entries(options ?? {})) {
    for (const each of [value].flat()) {
      if (each !== undefined && each !== "") body.append(name, each instanceof Blob ? each : String(each));
    }
  }
  const response = await fetch(path, { signal, ...(options && { method: "POST", body }) }).catch((error) => {
    throw signal?.aborted ? error : new Error(t("noServer"));
  });
  if (response.ok) return response;
  throw new Error((await response.json()).message, { cause: response.status });
}

/** @type {Promise<unknown>} Settles once the server has been sent the user's own hand. */
let sending = Promise.resolve();
let sent = "";

/**
 * As `call`, where the style may be the user's own hand. That is sent once, and then named by its hash.
 * @param {string} path
 * @param {Options} options
 * @param {AbortSignal} [signal]
 */
export async function callInStyle(path, options, signal) {
  if (options.style !== OWN_HAND) return call(path, options, signal);
  const hand = /** @type {OwnHand} */ (await kept("hand"));
  if (sent !== hand.sha256) {
    sent = hand.sha256;
    sending = call("/v1/write", { text: "永", size: 16, style_file: hand.file }).catch(() => {});
  }
  await sending;
  const rest = { ...options, style: undefined };
  return call(path, { ...rest, style_sha256: hand.sha256 }, signal).catch((error) => {
    if (error.cause !== 404) throw error; // Otherwise the server was started again.
    return call(path, { ...rest, style_file: hand.file }, signal);
  });
}

/**
 * @param {Options} options
 * @param {AbortSignal} [signal]
 */
export const written = async (options, signal) => (await callInStyle("/v1/write", options, signal)).blob();

/** @param {Response} response @returns {Record<string, string>} */
export const findingsOf = (response) => JSON.parse(decodeURIComponent(response.headers.get("ccsdk-report") ?? "{}"));

/** @param {string} base64 */
export const decoded = (base64) => new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]);
