// Draws figures in the page's own text colour, and steps through an Animation (animation.py).

function draw(Plotly, element, figure, tools = []) {
  fit(element);
  const style = getComputedStyle(element);
  const font = { color: style.color, family: style.fontFamily, size: 0.8 * parseFloat(style.fontSize) };
  const modebar = { bgcolor: "rgba(0,0,0,0)", color: "#8C8C8C", activecolor: style.color };
  const size = { width: element.clientWidth || undefined, height: element.clientHeight || undefined };
  const layout = { uirevision: "keep", ...figure.layout, ...size, font, modebar };
  const save = (format) => ({
    name: `Save as ${format.toUpperCase()}`,
    icon: format === "svg" ? Plotly.Icons.disk : Plotly.Icons.camera,
    click: (chart) => Plotly.downloadImage(
      { data: chart.data, layout: { ...chart.layout, paper_bgcolor: backdrop(chart) } },
      { format, filename: "robustviz", scale: format === "png" ? 2 : 1,
        width: chart.layout.width, height: chart.layout.height }),
  });
  // Made once: given new buttons, Plotly rebuilds the whole chart and loses the zoom.
  element.options ??= {
    displaylogo: false,
    modeBarButtons: [[save("png"), save("svg")], [...tools, "zoom2d", "pan2d", "resetScale2d"]],
  };
  return Plotly.react(element, figure.data, layout, element.options);
}

// The colour behind an element, without which a saved figure's text might not show.
function backdrop(element) {
  if (!element) return "white";
  const colour = getComputedStyle(element).backgroundColor;
  return colour === "rgba(0, 0, 0, 0)" ? backdrop(element.parentElement) : colour;
}

// element.size is a height in pixels, or { below }: fill the window but for that many rem.
function fit(element) {
  element.style.contain = "inline-size";
  let height = element.size;
  if (height?.below !== undefined) {
    let top = element.getBoundingClientRect().top;
    for (let above = element; above; above = above.parentElement) top += above.scrollTop;
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    const foot = element.nextElementSibling?.offsetHeight ?? 0;
    height = Math.min(Math.max(innerHeight - top - foot - height.below * rem, 300), 900);
  }
  if (height) element.style.height = `${Math.floor(height)}px`;
}

// The page's theme or type size can change, and its panels can fold, with no new figure.
function redrawOnChange(element, redraw) {
  const look = () => {
    fit(element);
    const style = getComputedStyle(element);
    return [style.color, style.fontSize, element.clientWidth, element.clientHeight].join();
  };
  let seen = look();
  const timer = setInterval(() => {
    if (!element.isConnected) return clearInterval(timer);
    if (element.clientWidth && seen !== (seen = look())) redraw();
  }, 300);
}

function createPlayer(Plotly, root, size) {
  root.classList.add("rv-player");
  root.innerHTML = `
    <div class="rv-controls">
      <button class="rv-back" aria-label="Step back" title="Step back (←)">‹ Back</button>
      <button class="rv-play"></button>
      <button class="rv-next" aria-label="Step forward" title="Step forward (→)">Step ›</button>
      <input class="rv-scrub" type="range" min="0" aria-label="Step">
      <b class="rv-title"></b>
    </div>
    <p class="rv-caption" aria-live="polite"></p>
    <div class="rv-chart"></div>
    <div class="rv-foot"><ol class="rv-listing"></ol><p class="rv-tally"></p></div>`;
  const part = (name) => root.querySelector(`.rv-${name}`);
  part("chart").size = size;
  let animation, at = 0, timer = null;
  const last = () => animation.frames.length - 1;

  function show(index) {
    at = Math.max(0, Math.min(index, last()));
    if (at === last() && !animation.loops) pause();
    const frame = animation.frames[at];
    part("scrub").value = at;
    part("back").disabled = at === 0;
    part("next").disabled = at === last();
    part("title").textContent = frame.title || `${at + 1} of ${last() + 1}`;
    part("caption").textContent = frame.caption;
    part("tally").textContent = frame.tally;
    [...part("listing").children].forEach((item, line) =>
      item.classList.toggle("rv-running", frame.lines.includes(line)));
    return draw(Plotly, part("chart"), structuredClone(frame.figure));
  }
  function pause() {
    clearInterval(timer);
    timer = null;
    part("play").textContent = "Play";
  }
  const advance = () => show(at === last() ? 0 : at + 1);
  function play() {
    timer = setInterval(() => (root.isConnected ? advance() : pause()), animation.frame_ms);
    part("play").textContent = "Pause";
  }
  const goTo = (index) => (pause(), show(index));

  part("play").onclick = () => (timer ? pause() : (play(), advance()));
  part("back").onclick = () => goTo(at - 1);
  part("next").onclick = () => goTo(at + 1);
  part("scrub").oninput = (event) => goTo(Number(event.target.value));
  document.addEventListener("keydown", function step(event) {
    if (!root.isConnected) return document.removeEventListener("keydown", step);
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const typing = event.target.closest?.("input, textarea, canvas, [role=slider], [role=tab]");
    const veiled = !root.checkVisibility({ visibilityProperty: true });
    if (!move || typing || veiled || event.altKey || !animation.frames[at + move]) return;
    event.preventDefault(); // a key that the player leaves alone may turn a lesson's page
    goTo(at + move);
  });
  redrawOnChange(part("chart"), () => show(at));

  return function load(next, start = 0) {
    animation = next;
    part("scrub").max = last();
    part("play").disabled = last() === 0;
    part("listing").replaceChildren(...animation.listing.map((text) =>
      Object.assign(document.createElement("li"), { textContent: text })));
    goTo(start < 0 ? last() + 1 + start : start);
    if (animation.loops) play();
  };
}
