// report/draw/web/timeline.js: draws each .timeline of a page with dygraphs, from the numbers in its data-chart.
// Only numbers and this file's own words ever become markup.
"use strict";
(() => {
  // The tracks of logs/findings/review.h, in order. Each is { every, points: [ [ seconds, value, line ] ] }.
  const STOPS = [["young pause", 0], ["full pause", 1], ["other pause", 2], ["stall", 5], ["safepoint", 3]];
  const SIZES = [["before collection", 7], ["after collection", 0]];
  const DATES = STOPS.length + SIZES.length;
  const SHORTEST_MS = 0.001; // a logarithmic axis has no place for 0
  const MIB = 2 ** 20;

  const colour = name => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  const digits = value => String(Number(value.toPrecision(3)));
  const duration = ms => ms >= 1000 ? `${digits(ms / 1000)} s` : ms >= 1 ? `${digits(ms)} ms` : `${digits(ms * 1000)} µs`;
  const size = mib => mib >= 10000 ? `${digits(mib / 1024)} GiB` : `${Number(mib.toPrecision(4))} MiB`;
  const extent = values => values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);
  const valuesOf = (tracks, index) => tracks.flatMap(track => track.points.map(point => point[index]));

  function dateAt(log, seconds) {
    const anchors = log.tracks[DATES].points;
    if (!anchors.length) return "";
    const anchor = anchors.filter(point => point[0] <= seconds).pop() ?? anchors[0];
    return new Date(anchor[1] + 1000 * seconds).toISOString();
  }

  function timeLabel(log, x, graph) {
    const [from, to] = graph.xAxisRange(), date = dateAt(log, x + log.shift);
    const shown = to - from > 86400 ? date.slice(5, 16).replace("T", " ") : date.slice(11, to - from < 10 ? 23 : 19);
    return `${Number((x + log.shift).toFixed(4))} s<br>${shown}`;
  }

  // A row for each moment, with a column for each track.
  function tabulate(log, tracks, convert) {
    const moments = new Map();
    tracks.forEach((track, column) => {
      for (const [seconds, value, line] of track.points) {
        const x = seconds - log.shift;
        if (!moments.has(x)) moments.set(x, { row: [x, ...tracks.map(() => null)], lines: [] });
        const moment = moments.get(x);
        if (convert(value) < moment.row[column + 1]) continue;
        moment.row[column + 1] = convert(value);
        moment.lines[column] = line;
      }
    });
    return moments;
  }

  function tooltip(log, moments, format, { x, series }) {
    if (x == null) return "";
    const moment = moments.get(x);
    const lines = moment.lines.map((line, i) => `<br>${series[i].label}: <b>${format(moment.row[i + 1])}</b>, line ${line}`);
    return `${(x + log.shift).toFixed(3)} s ${dateAt(log, x + log.shift)}${lines.join("")}`;
  }

  function drawRule(canvas, area, y) {
    canvas.save();
    canvas.strokeStyle = colour("c1");
    canvas.setLineDash([6, 4]);
    canvas.beginPath();
    canvas.moveTo(area.x, y);
    canvas.lineTo(area.x + area.w, y);
    canvas.stroke();
    canvas.restore();
  }

  function addKey(log, title, kinds, tracks, rule) {
    const key = log.element.appendChild(document.createElement("div"));
    key.className = "legend";
    key.innerHTML = `<span><b>${title}</b></span>` + kinds.map(([name, ink], i) => {
      const thinned = tracks[i].every > 1 ? ` (the most extreme of every ${tracks[i].every})` : "";
      return tracks[i].points.length ? `<span><i style="color:var(--c${ink})">●</i> ${name}${thinned}</span>` : "";
    }).join("") + (rule ? `<span><i style="color:var(--c1)">╌</i> ${rule}</span>` : "");
  }

  function plot(log, group, { title, kinds, tracks, convert, format, ruleName, ruleAt, options }) {
    const moments = tabulate(log, tracks, convert), rule = ruleAt && `${ruleName} ${format(ruleAt)}`;
    if (!moments.size) return;
    addKey(log, title, kinds, tracks, rule);
    const element = log.element.appendChild(document.createElement("div"));
    element.className = "plot";
    element.graph = new Dygraph(element, [...moments.values()].map(moment => moment.row).sort((a, b) => a[0] - b[0]), {
      labels: ["time", ...kinds.map(([name]) => name)],
      colors: kinds.map(([, ink]) => colour(`c${ink}`)),
      gridLineColor: colour("rule"),
      axisLineColor: colour("faint"),
      axisLabelFontSize: 12,
      xAxisHeight: 36,
      dateWindow: group.span,
      legend: "follow",
      legendFollowOffsetY: -20,
      legendFormatter: data => tooltip(log, moments, format, data),
      axes: {
        x: { axisLabelFormatter: (x, _unit, _options, graph) => timeLabel(log, x, graph), axisLabelWidth: 90, pixelsPerLabel: 110 },
        y: { axisLabelFormatter: format, axisLabelWidth: 64, pixelsPerLabel: 36 },
      },
      underlayCallback: (canvas, area, graph) => rule && drawRule(canvas, area, graph.toDomYCoord(ruleAt)),
      drawCallback: (graph, isFirst) => isFirst || follow(group, graph, options.valueRange),
      ...options,
    });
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
    const stopsOf = log => log.tracks.slice(0, STOPS.length), sizesOf = log => log.tracks.slice(STOPS.length, DATES);
    const ceilingOf = log => log.limit_bytes ?? log.capacity_bytes ?? 0;
    const timesOf = log => valuesOf(log.tracks.slice(0, DATES), 0);
    for (const log of logs) log.shift = logs.length > 1 ? 10 * Math.floor(extent(timesOf(log))[0] / 10) : 0;
    const [first, last] = extent(logs.flatMap(log => timesOf(log).map(seconds => seconds - log.shift)));
    const margin = Math.max(last - first, 0.001) / 200; // or the dots at each end would be cut in half
    const group = { graphs: [], span: [first - margin, last + margin] };
    const [shortest, longest] = extent(logs.flatMap(log => [...valuesOf(stopsOf(log), 1), log.budget_ms ?? []].flat()));
    const largest = extent(logs.flatMap(log => [...valuesOf(sizesOf(log), 1), ceilingOf(log)]))[1];
    for (const log of logs) {
      plot(log, group, {
        title: "Pauses", kinds: STOPS, tracks: stopsOf(log), convert: ms => Math.max(ms, SHORTEST_MS), format: duration,
        ruleName: "budget", ruleAt: log.budget_ms,
        options: { logscale: true, strokeWidth: 0, drawPoints: true, pointSize: 2.5,
                   valueRange: [Math.max(shortest, SHORTEST_MS) / 2, Math.max(longest, SHORTEST_MS) * 3] },
      });
      plot(log, group, {
        title: "Heap", kinds: SIZES, tracks: sizesOf(log), convert: bytes => bytes / MIB, format: size,
        ruleName: log.limit_bytes ? "limit" : "largest capacity", ruleAt: ceilingOf(log) / MIB,
        options: { connectSeparatedPoints: true, valueRange: [0, Math.max(1.12 * largest / MIB, 0.01)] },
      });
    }
  }

  const logs = [...document.querySelectorAll(".timeline")].map(element => ({ element, ...JSON.parse(element.dataset.chart) }));
  drawGroup(logs.filter(log => log.shares_scales));
  for (const log of logs) if (!log.shares_scales) drawGroup([log]);
})();
