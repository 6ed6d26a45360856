// A square to draw a character on, with a finger, a pen or a mouse.

import { asPng, make, onClick, openDialog } from "./dom.js";
import { t } from "./words.js";

const SIDE = 400;

/**
 * @param {string} title
 * @param {string} action What its button says.
 * @param {(drawing: Blob) => Promise<unknown>} done
 */
export function openPad(title, action, done) {
  const canvas = make("canvas", { width: SIDE, height: SIDE });
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(pen, { lineWidth: 14, lineCap: "round", lineJoin: "round", fillStyle: "white" });
  const finish = make("button", { className: "main" }, action);
  const clear = () => {
    pen.fillRect(0, 0, SIDE, SIDE);
    finish.disabled = true;
  };
  /** @param {PointerEvent} event */
  const reach = (event) => {
    pen.lineTo((event.offsetX * SIDE) / canvas.clientWidth, (event.offsetY * SIDE) / canvas.clientWidth);
    pen.stroke();
  };
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    finish.disabled = false;
    pen.beginPath();
    reach(event);
  };
  canvas.onpointermove = (event) => canvas.hasPointerCapture(event.pointerId) && reach(event);
  clear();
  onClick(finish, async () => done(await asPng(canvas)));
  openDialog(
    title,
    canvas,
    make("div", { className: "actions" }, finish, onClick(make("button", {}, t("clear")), clear)),
  );
}
