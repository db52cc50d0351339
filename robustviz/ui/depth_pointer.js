// Drag the pivot to move it, or drag anywhere else to turn the direction towards the pointer.

const GRAB_PIXELS = 16;

function mount(Plotly, element, component) {
  (element.update ??= createPointer(Plotly, element))(component);
}

function createPointer(Plotly, element) {
  // One report is on its way at a time, so that a slow answer is never cancelled by the next move.
  let component, gesture = null, sent = 0, unsent = null;
  const redraw = () => draw(Plotly, element, JSON.parse(component.data.figure));

  function report(values) {
    unsent = values;
    if (!values || component.data.answers < sent) return;
    [sent, unsent] = [Date.now(), null];
    component.setStateValue("gesture", { values, released: !gesture, at: sent });
  }

  function pointed(event) {
    const box = element.querySelector(".nsewdrag[data-subplot=xy]")?.getBoundingClientRect();
    if (!box) return { inside: false };
    const [left, right] = element.layout.xaxis.range, [, top] = element.layout.yaxis.range;
    const pixel = (right - left) / box.width;
    const across = event.clientX - box.left, down = event.clientY - box.top;
    const x = left + across * pixel, y = top - down * pixel;
    const dx = x - component.data.pivot[0], dy = y - component.data.pivot[1];
    return {
      inside: across >= 0 && across <= box.width && down >= 0 && down <= box.height,
      onPivot: component.data.movable && Math.hypot(dx, dy) < GRAB_PIXELS * pixel,
      move: { point: "own", point_x: +x.toFixed(2), point_y: +y.toFixed(2) },
      turn: { angle: (Math.round((Math.atan2(dy, dx) * 180) / Math.PI) + 360) % 360 },
    };
  }

  element.style.cssText += "touch-action: none; user-select: none;";
  element.addEventListener("pointerdown", (event) => {
    const at = pointed(event);
    if (event.button || !at.inside || event.target.closest(".modebar")) return;
    element.setPointerCapture(event.pointerId);
    gesture = { kind: at.onPivot ? "move" : "turn" };
    report((gesture.values = at[gesture.kind]));
  });
  element.addEventListener("pointermove", (event) => {
    if (gesture) report((gesture.values = pointed(event)[gesture.kind]));
  });
  element.addEventListener("lostpointercapture", () => {
    const last = gesture?.values;
    gesture = null;
    if (last) report(last);
  });
  redrawOnChange(element, redraw);

  return (next) => {
    component = next;
    element.size = next.data.size;
    redraw();
    report(unsent);
  };
}
