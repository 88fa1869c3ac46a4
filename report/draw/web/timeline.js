// report/draw/web/timeline.js: draws each .timeline of a page with dygraphs, from its data-chart.
// Only numbers and this file's own words ever become markup. A file's name is set as text.
"use strict";
(() => {
  // The tracks of logs/findings/review.h, in order, each with its colour. A track is
  // { every, points: [ [ seconds, value, line ] ], files: [ [ the first point from that file, its name ] ] }.
  const STOPS = [["young pause", 0], ["full pause", 1], ["other pause", 2], ["stall", 5], ["safepoint", 3]];
  const SIZES = [["before collection", 7], ["after collection", 0]];
  const SPACES = [["young", 2], ["survivor", 6], ["old", 4], ["humongous", 5], ["large objects", 5]];
  const METASPACE = [["metaspace", 3]];
  const DATES = STOPS.length + SIZES.length, RUNS = DATES + 1 + SPACES.length + METASPACE.length;
  const SHORTEST_MS = 0.001; // a logarithmic axis has no place for 0
  const MIB = 2 ** 20, MINUTE = 60, HOUR = 3600, DAY = 86400;
  const TICK_PIXELS = 105, LEAST_SWIPE_PIXELS = 24, DOUBLE_TAP_MS = 400;
  const LONG_STEPS = [15, 30, ...[1, 2, 5, 10, 15, 30].map(n => n * MINUTE), ...[1, 2, 3, 6, 12].map(n => n * HOUR)];

  const colour = name => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  const digits = value => String(Number(value.toPrecision(3)));
  const duration = ms => ms >= 1000 ? `${digits(ms / 1000)} s` : ms >= 1 ? `${digits(ms)} ms` : `${digits(ms * 1000)} µs`;
  const size = mib => mib >= 10000 ? `${digits(mib / 1024)} GiB` : `${Number(mib.toPrecision(4))} MiB`;
  const extent = values => values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);
  const least = (items, measure) => items.reduce((best, item) => measure(item) < measure(best) ? item : best, items[0]);
  const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

  function add(parent, className, style = {}, text = "") {
    const element = parent.appendChild(Object.assign(document.createElement("div"), { className, textContent: text }));
    Object.assign(element.style, style);
    return element;
  }

  // ---- Time. The runs of a log lie end to end, but each is labelled with its own uptime, as in the log. ----

  function runsOf(log) {
    const starts = log.tracks[RUNS]?.points ?? [];
    return starts.length ? starts.map(([start, number]) => ({ start, number })) : [{ start: 0, number: 1 }];
  }

  // As uptime_text in report/views/log_page.c.
  function uptime(seconds, isLong = seconds >= HOUR) {
    if (!isLong) return `${seconds.toFixed(3)} s`;
    const ms = Math.round(1000 * seconds), whole = Math.floor(ms / 1000), days = Math.floor(whole / DAY);
    return `${days ? `${days} d ` : ""}${Math.floor(whole % DAY / HOUR)} h ${Math.floor(whole % HOUR / MINUTE)} min ` +
           `${(ms % (1000 * MINUTE) / 1000).toFixed(3)} s`;
  }

  function dateAt(log, seconds) {
    const anchors = log.tracks[DATES].points;
    if (!anchors.length) return "";
    const start = log.runs.findLast(run => run.start <= seconds)?.start ?? 0;
    const anchor = anchors.findLast(([at]) => at >= start && at <= seconds) ?? anchors.find(([at]) => at >= start) ?? anchors.at(-1);
    return new Date(anchor[1] + 1000 * seconds).toISOString();
  }

  function tickStep(shortest) {
    if (shortest > 10 && shortest <= LONG_STEPS.at(-1)) return LONG_STEPS.find(step => step >= shortest);
    const unit = shortest > 10 ? DAY : 1, decade = unit * 10 ** Math.floor(Math.log10(Math.max(shortest / unit, unit > 1 ? 1 : 0.001)));
    return [1, 2, 5, 10].map(n => n * decade).find(step => step >= shortest);
  }

  function timeTicks(log, from, to, pixels) {
    const step = tickStep((to - from) * Math.min(TICK_PIXELS / pixels, 0.28)); // a phone gets two or three
    const ticks = [];
    log.runs.forEach((run, i) => {
      const zero = run.start - log.shift, end = Math.min(to, (log.runs[i + 1]?.start ?? Infinity) - log.shift);
      for (let n = Math.max(0, Math.ceil((from - zero) / step)); zero + n * step < end; n++) {
        const v = zero + n * step, date = dateAt(log, v + log.shift);
        if (v - ticks.at(-1)?.v < 0.9 * step) continue; // the last label of the run before is in the way
        const time = uptime(n * step, n > 0 && end - zero >= HOUR).replace(/\.?0+ s$/, " s").replace(/^0 h | 0 (h|min|s)/g, "");
        const shown = to - from > DAY ? date.slice(5, 16).replace("T", " ") : date.slice(11, step < 1 ? 23 : 19);
        ticks.push({ v, label: `${time}<br>${shown}` });
      }
    });
    return ticks;
  }

  // ---- Points ----

  // The tracks from `first` on, with their points ready to draw.
  function seriesOf(log, first, kinds, convert) {
    return kinds.map(([name, ink], i) => {
      const { every, points, files = [] } = log.tracks[first + i];
      return { name, ink, every, points: points.map(([seconds, value, line], index) => (
        { name, seconds, line, x: seconds - log.shift, y: convert(value), file: files.findLast(([from]) => from <= index)?.[1] })) };
    }).filter(series => series.points.length);
  }

  // A row for each moment, with a column for each series.
  function tabulate(series) {
    const rows = new Map();
    series.forEach(({ points }, i) => {
      for (const { x, y } of points) {
        if (!rows.has(x)) rows.set(x, [x, ...series.map(() => null)]);
        rows.get(x)[i + 1] = Math.max(y, rows.get(x)[i + 1]);
      }
    });
    return [...rows.values()].sort((a, b) => a[0] - b[0]);
  }

  function describe({ log, format, isOver, timeWord }, point) {
    const run = log.runs.findLast(({ start }) => start < point.seconds) ?? log.runs[0];
    return [`${point.name}: ${format(point.y)}${isOver?.(point.y) ? ", over the budget" : ""}`,
            `${timeWord} ${uptime(point.seconds - run.start)}${log.runs.length > 1 ? ` in run ${run.number}` : ""}`,
            dateAt(log, point.seconds),
            `${log.place} ${point.line}${log.is_merged && point.file ? ` of ${point.file}` : ""}`].filter(Boolean).join("\n");
  }

  // Shows a point's tooltip, inside the plot and clear of the point, or hides it if there is none.
  function select(plot, point) {
    const { element, ring, tip } = plot;
    plot.selected = point;
    ring.hidden = tip.hidden = !point;
    if (!point) return;
    const [x, y] = element.graph.toDomCoords(point.x, point.y), gap = 12;
    Object.assign(ring.style, { left: `${x}px`, top: `${y}px` });
    tip.textContent = describe(plot, point);
    tip.style.left = 0; // so that it is measured with all the room
    const width = tip.offsetWidth + 1, height = tip.offsetHeight;
    tip.style.left = `${clamp(x + gap + width < element.clientWidth ? x + gap : x - gap - width, 0, element.clientWidth - width)}px`;
    tip.style.top = `${clamp(y > height + gap ? y - gap - height : y + gap, 0, element.clientHeight - height)}px`;
  }

  function inView({ element, points }) {
    const [from, to] = element.graph.xAxisRange(), [low, high] = element.graph.yAxisRange();
    return points.filter(({ x, y }) => x >= from && x <= to && y >= low && y <= high);
  }

  // By distance on the screen: among thousands of pauses, many share a spike's column of pixels.
  function nearest(plot, event) {
    const { graph } = plot.element, { left, top } = plot.element.getBoundingClientRect();
    const distances = inView(plot).map(point => (
      [Math.hypot(left + graph.toDomXCoord(point.x) - event.clientX, top + graph.toDomYCoord(point.y) - event.clientY), point]));
    return least(distances, ([distance]) => distance)?.[1];
  }

  // ---- Pointer, touch and keyboard. Dygraphs' own touch handling would keep the page from scrolling. ----

  function listenToPointer(plot) {
    const { element } = plot, timeAt = event => element.graph.toDataXCoord(event.clientX - element.getBoundingClientRect().left);
    let pressed, tapped;
    element.onpointerdown = event => {
      pressed = event;
      element.focus({ preventScroll: true, focusVisible: false }); // which dygraphs would prevent
    };
    element.onpointermove = event => event.pointerType === "touch" || select(plot, event.buttons ? null : nearest(plot, event));
    element.onpointerleave = event => event.pointerType === "touch" || select(plot, null);
    element.onblur = () => select(plot, null);
    element.onpointerup = event => {
      if (event.pointerType !== "touch") return;
      const isNear = other => Math.abs(event.clientX - other.clientX) < LEAST_SWIPE_PIXELS;
      if (!isNear(pressed)) {
        element.graph.updateOptions({ dateWindow: extent([timeAt(pressed), timeAt(event)]) });
        return;
      }
      if (tapped && isNear(tapped) && event.timeStamp - tapped.timeStamp < DOUBLE_TAP_MS) element.graph.resetZoom();
      else select(plot, nearest(plot, event));
      tapped = event;
    };
  }

  function listenToKeys(plot) {
    const { element, points, group } = plot;
    function look(point, scale = 1) {
      const [from, to] = element.graph.xAxisRange(), [first, last] = group.span;
      const width = clamp((to - from) * scale, 0.001, last - first);
      const start = clamp((point?.x ?? (from + to) / 2) - width / 2, first, last - width);
      if (scale !== 1 || point?.x < from || point?.x > to) element.graph.updateOptions({ dateWindow: [start, start + width] });
      select(plot, point);
    }
    const step = by => look(plot.selected ? points[clamp(points.indexOf(plot.selected) + by, 0, points.length - 1)] : inView(plot)[0]);
    const actions = {
      ArrowLeft: () => step(-1),
      ArrowRight: () => step(1),
      Home: () => look(points[0]),
      End: () => look(points.at(-1)),
      Enter: () => look(least(inView(plot), point => -point.y)),
      "+": () => look(plot.selected, 1 / 2),
      "-": () => look(plot.selected, 2),
      Escape: () => { element.graph.resetZoom(); select(plot, null); },
    };
    element.onkeydown = event => {
      if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      actions[event.key]();
    };
  }

  // ---- Drawing ----

  // The budget or limit and the restarts lie over the canvas, where no dots can hide them.
  function drawRules({ log, rules, ruleAt }, graph) {
    const { x, y, w, h } = graph.getArea(), level = graph.toDomYCoord(ruleAt);
    rules.replaceChildren();
    if (ruleAt && level >= y && level <= y + h) add(rules, "rule", { left: `${x}px`, top: `${level}px`, width: `${w}px` });
    for (const run of log.runs.slice(1)) {
      const at = graph.toDomXCoord(run.start - log.shift);
      if (at >= x && at <= x + w) add(rules, "restart", { left: `${at}px`, top: `${y}px`, height: `${h}px` });
    }
  }

  // A stop over the budget is a triangle with an outline, which does not depend on telling colours apart.
  function drawStop(isOver, outline, graph, name, canvas, x, y, ink, radius, row) {
    canvas.beginPath();
    canvas.fillStyle = ink;
    if (isOver(graph.getValue(row, graph.indexFromSetName(name)))) {
      for (const [across, down] of [[0, -2], [1.8, 1.2], [-1.8, 1.2]]) canvas.lineTo(x + across * radius, y + down * radius);
      canvas.closePath();
      Object.assign(canvas, { strokeStyle: outline, lineWidth: 2 }).stroke();
    } else {
      canvas.arc(x, y, radius, 0, 2 * Math.PI);
    }
    canvas.fill();
  }

  function addKey({ log, title, series, format, ruleName, ruleAt, isOver }) {
    const entry = (ink, mark, text) => `<span><i style="color:var(--${ink})">${mark}</i> ${text}</span>`;
    add(log.element, "legend").innerHTML = [
      `<span><b>${title}</b></span>`,
      ...series.map(({ name, ink, every }) => entry(`c${ink}`, "●", name + (every > 1 ? ` (the most extreme of every ${every})` : ""))),
      ruleAt ? entry("ink", "╌", `${ruleName} ${format(ruleAt)}`) : "",
      isOver && log.over_budget ? entry("ink", "▲", `${log.over_budget} over the budget`) : "",
      log.runs.length > 1 ? entry("ink", "┊", "restart") : "",
    ].join("");
  }

  function draw(plot) {
    const { log, group, series, format, options } = plot;
    if (!series.length) return;
    addKey(plot);
    const frame = add(log.element, "frame"), element = add(frame, "plot");
    Object.assign(element, { tabIndex: 0, role: "application", ariaLabel: `${plot.title} over time` });
    Object.assign(plot, { element, rules: add(frame, "rules"), ring: add(frame, "ring"), tip: add(frame, "tip"),
                          points: series.flatMap(({ points }) => points).sort((a, b) => a.x - b.x) });
    plot.tip.role = "status";
    const { mousedown, dblclick, willDestroyContextMyself } = Dygraph.defaultInteractionModel;
    element.graph = new Dygraph(element, tabulate(series), {
      labels: ["time", ...series.map(({ name }) => name)],
      colors: series.map(({ ink }) => colour(`c${ink}`)),
      gridLineColor: colour("rule"),
      axisLineColor: colour("faint"),
      axisLabelFontSize: 12,
      xAxisHeight: 48,
      dateWindow: group.span,
      showLabelsOnHighlight: false,
      drawHighlightPointCallback: () => {},
      interactionModel: { mousedown, dblclick, willDestroyContextMyself },
      axes: {
        x: { ticker: (from, to, pixels) => timeTicks(log, from, to, pixels), axisLabelWidth: 84 },
        y: { axisLabelFormatter: format, axisLabelWidth: 64, pixelsPerLabel: 36 },
      },
      drawCallback: (graph, isFirst) => {
        drawRules(plot, graph);
        select(plot, null);
        if (!isFirst) follow(group, graph, options.valueRange);
      },
      ...options,
    });
    listenToPointer(plot);
    listenToKeys(plot);
    group.graphs.push(element.graph);
  }

  // Zooming one graph zooms its whole group. Undoing a zoom goes back to the group's scales, not to one graph's own.
  function follow(group, leader, valueRange) {
    if (group.isFollowing) return;
    group.isFollowing = true;
    const dateWindow = leader.isZoomed("x") ? leader.xAxisRange() : group.span;
    if (!leader.isZoomed("y")) leader.updateOptions({ valueRange });
    for (const graph of group.graphs) graph.updateOptions({ dateWindow });
    group.isFollowing = false;
  }

  // The logs of a group share their scales, and start together.
  function drawGroup(logs) {
    const inMib = bytes => bytes / MIB, ceilingOf = log => inMib(log.limit_bytes ?? log.capacity_bytes ?? 0);
    for (const log of logs) {
      const [start] = extent(log.tracks.slice(0, DATES).flatMap(track => track.points.map(([seconds]) => seconds)));
      log.shift = logs.length > 1 ? 10 * Math.floor(start / 10) : 0;
      log.runs = runsOf(log);
      log.stops = seriesOf(log, 0, STOPS, ms => Math.max(ms, SHORTEST_MS));
      log.sizes = seriesOf(log, STOPS.length, SIZES, inMib);
      log.spaces = seriesOf(log, DATES + 1, SPACES, inMib);
      log.metaspace = seriesOf(log, DATES + 1 + SPACES.length, METASPACE, inMib);
    }
    const all = (key, axis) => logs.flatMap(log => log[key].flatMap(({ points }) => points.map(point => point[axis])));
    const lines = values => ({ connectSeparatedPoints: true, valueRange: [0, Math.max(1.12 * extent(values)[1], 0.01)] });
    const [first, last] = extent(["stops", "sizes", "spaces", "metaspace"].flatMap(key => all(key, "x")));
    const margin = Math.max(last - first, 0.001) / 200; // or the dots at each end would be cut in half
    const outline = colour("ink"), group = { graphs: [], span: [first - margin, last + margin] };
    const [shortest, longest] = extent([...all("stops", "y"), ...logs.flatMap(log => log.budget_ms ?? [])]);
    for (const log of logs) {
      const isOver = ms => ms > (log.budget_ms ?? Infinity), sizes = { log, group, format: size, timeWord: "at" };
      draw({
        log, group, title: "Pauses", series: log.stops, format: duration, timeWord: "started at",
        ruleName: "budget", ruleAt: log.budget_ms, isOver,
        options: { logscale: true, strokeWidth: 0, drawPoints: true, pointSize: 2.5, valueRange: [shortest / 2, longest * 3],
                   drawPointCallback: (...point) => drawStop(isOver, outline, ...point) },
      });
      draw({ ...sizes, title: "Heap", series: log.sizes, ruleName: log.limit_bytes ? "limit" : "largest capacity",
             ruleAt: ceilingOf(log), options: lines([...all("sizes", "y"), ...logs.map(ceilingOf)]) });
      draw({ ...sizes, title: "Spaces after collection", series: log.spaces, options: lines(all("spaces", "y")) });
      // It lies outside the heap, and on the heap's scale a leak in it would look flat.
      draw({ ...sizes, title: "Class metadata", series: log.metaspace, options: lines(all("metaspace", "y")) });
    }
  }

  const logs = [...document.querySelectorAll(".timeline")].map(element => ({ element, ...JSON.parse(element.dataset.chart) }));
  drawGroup(logs.filter(log => log.shares_scales));
  for (const log of logs) if (!log.shares_scales) drawGroup([log]);
})();
