// Drag a row, or paint rows onto empty space. Points move here at once; Python sends the estimates.

const GRAB_PIXELS = 9, SPRAY_MS = 30, SPRAY_SD = 0.3, REPORT_MS = 150;

function mount(Plotly, element, component) {
  const board = (element.board ??= createBoard(Plotly, element));
  board.update(component);
}

function createBoard(Plotly, element) {
  let component, data, figure, moves, gesture = null, awaited = null, reported = 0;

  function redraw() {
    const moved = [...moves.keys()];
    const kinds = [
      moved.map((row) => data.clean[row]),
      data.clean.filter((_, row) => !moves.has(row)),
      [...moves.values()],
    ];
    kinds.forEach((rows, trace) =>
      Object.assign(figure.data[trace], { x: rows.map(([x]) => x), y: rows.map(([, y]) => y) }));
    draw(Plotly, element, structuredClone(figure));
  }

  function report(released) {
    reported = performance.now();
    const text = [...moves].map(([row, [x, y]]) => `${row}_${x.toFixed(2)}_${y.toFixed(2)}`);
    awaited = text.join("*") || "none";
    component.setStateValue("gesture", { moves: awaited, released, at: reported });
  }

  const plot = () => element.querySelector(".nsewdrag[data-subplot=xy]").getBoundingClientRect();
  function pointed(event) {
    const box = plot(), [[left, right], [bottom, top]] = data.ranges;
    return [
      left + ((event.clientX - box.left) / box.width) * (right - left),
      top - ((event.clientY - box.top) / box.height) * (top - bottom),
    ];
  }
  const onBoard = (place) =>
    place.map((value, axis) => Math.min(Math.max(value, data.ranges[axis][0]), data.ranges[axis][1]));

  // Over budget, the oldest moved row goes home.
  function move(row, place) {
    moves.delete(row);
    moves.set(row, onBoard(place));
    if (moves.size > data.budget) moves.delete(moves.keys().next().value);
    redraw();
    if (performance.now() - reported > REPORT_MS) report(false);
  }
  function spray() {
    const noise = () => SPRAY_SD * 2 * (Math.random() + Math.random() + Math.random() - 1.5);
    move(data.clean.findIndex((_, row) => !moves.has(row)), gesture.at.map((value) => value + noise()));
  }

  element.style.cssText += "touch-action: none; user-select: none;";
  element.addEventListener("pointerdown", (event) => {
    const at = pointed(event);
    if (event.button || String(onBoard(at)) !== String(at) || event.target.closest(".modebar")) return;
    element.setPointerCapture(event.pointerId);
    const gaps = data.clean.map((home, row) => {
      const [x, y] = moves.get(row) ?? home;
      return Math.hypot(x - at[0], y - at[1]);
    });
    const nearest = Math.min(...gaps);
    const pixel = (data.ranges[0][1] - data.ranges[0][0]) / plot().width;
    gesture = nearest < GRAB_PIXELS * pixel
      ? { at, row: gaps.indexOf(nearest) }
      : { at, timer: setInterval(spray, SPRAY_MS) };
    if (gesture.timer) spray();
  });
  element.addEventListener("pointermove", (event) => {
    if (!gesture) return;
    gesture.at = pointed(event);
    if (!gesture.timer) move(gesture.row, gesture.at);
  });
  element.addEventListener("lostpointercapture", () => {
    if (!gesture) return;
    clearInterval(gesture.timer);
    gesture = null;
    report(true);
  });
  redrawOnChange(element, redraw);

  return {
    update(next) {
      component = next;
      data = next.data;
      figure = JSON.parse(data.figure);
      element.size = data.size;
      // An answer to an earlier report must not pull the points back.
      if (data.answers >= reported) awaited = null;
      if (!gesture && !awaited) moves = new Map(data.moves);
      redraw();
    },
  };
}
