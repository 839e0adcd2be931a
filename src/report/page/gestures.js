// Mouse and touch on the map: drag, pinch, wheel, hover and click.

const CLICK_SLACK = 5; // pixels that a press may move and still be a click

/** onHover(node, left, top) and onChoose(node) get null where there is no node. */
function listenToGestures(map, { onHover, onChoose }) {
  const canvas = map.canvas;
  const pressed = new Map(); // pointer id -> its last place
  let travelled = 0;
  const nodeUnder = (event) => map.nodeAt(event.offsetX, event.offsetY, event.pointerType === "touch" ? 22 : 10);

  function drag(event) {
    const [before, now] = [pressed.get(event.pointerId), [event.offsetX, event.offsetY]];
    const other = [...pressed.values()].find((place) => place !== before);
    const gap = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    pressed.set(event.pointerId, now);
    travelled += gap(now, before);
    if (other) map.zoomBy(Math.max(gap(now, other), 1) / Math.max(gap(before, other), 1), ...other);
    else map.panBy(now[0] - before[0], now[1] - before[1]);
  }

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    travelled = pressed.size === 0 ? 0 : Infinity;
    pressed.set(event.pointerId, [event.offsetX, event.offsetY]);
    onHover(null);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (pressed.has(event.pointerId)) drag(event);
    else onHover(nodeUnder(event), event.offsetX, event.offsetY);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && travelled < CLICK_SLACK) onChoose(nodeUnder(event));
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => onHover(null));
  canvas.addEventListener("wheel", (event) => {
    if (map.zoom === 1 && event.deltaY > 0) return; // nothing to zoom out of, so the page scrolls
    event.preventDefault();
    map.zoomBy(Math.exp(-event.deltaY / 300), event.offsetX, event.offsetY);
    onHover(null);
  }, { passive: false });
}
