// Hovering reads off values. Each figure has them as JSON, by chart; see draw/readout.c.
"use strict";

const readout = Object.assign(document.createElement("div"), { id: "readout", hidden: true });
const cursor = document.createElementNS(document.querySelector("svg")?.namespaceURI, "path");
cursor.setAttribute("class", "cursor");
readout.setAttribute("role", "tooltip");
document.body.append(readout);

// From a value to its share of an axis.
function scaleOf(text) {
  const [low, high, log] = text.split(" ");
  return log
    ? (value) => Math.log(value / low) / Math.log(high / low)
    : (value) => (value - low) / (high - low);
}

function nearest(count, distance) {
  let best = -1;
  let least = Infinity;
  for (let i = 0; i < count; i++) {
    if (distance(i) < least) {
      [best, least] = [i, distance(i)];
    }
  }
  return best;
}

function dateText(days, values) {
  const date = new Date(Math.round(days * 864e5));
  if (Number.isNaN(date.getTime())) {
    return String(days);
  }
  const known = values.filter((value) => value !== null);
  const span = Math.max(...known) - Math.min(...known);
  const length = span > 60 ? 10 : span > 0.1 ? 16 : span > 0.002 ? 19 : 23;
  return date.toISOString().slice(Math.floor(days) === 0 && length > 10 ? 11 : 0, length).replace("T", " ");
}

function valueText(column, value) {
  if (value === null) {
    return "none";
  }
  if (column.levels) {
    return column.levels[Math.round(value)];
  }
  if (column.date) {
    return dateText(value, column.values);
  }
  return column.percent
    ? `${Number((100 * value).toPrecision(3))}%`
    : String(Number(value.toPrecision(column.digits)));
}

// For each column, the index of the value under the pointer.
function pick(chart, place, pointer) {
  const [first, second] = chart.columns.map((column) => column.values);
  const across = (i) => (first[i] === null ? NaN : Math.abs(place.x(first[i]) - pointer.x));
  const up = (i) => (second[i] === null ? NaN : Math.abs(place.y(second[i]) - pointer.y));
  if (chart.nearest === "cell") {
    const cell = [nearest(first.length, across), nearest(second.length, up)];
    return chart.columns.map((_, k) => cell[k] ?? cell[1] * first.length + cell[0]);
  }
  const distance = { x: across, y: up, point: (i) => Math.hypot(across(i), up(i)) };
  const index = nearest(first.length, distance[chart.nearest]);
  return chart.columns.map(() => index);
}

function moveCursor(area, chart, place, indices) {
  const box = area.getBBox();
  const within = (value, low, size) => Math.max(low, Math.min(low + size, value));
  const x = within(place.x(chart.columns[0].values[indices[0]]), box.x, box.width);
  const y = within(place.y(chart.columns[1].values[indices[1]]), box.y, box.height);
  const ring = `M${x - 6} ${y}a6 6 0 1 0 12 0a6 6 0 1 0 -12 0`;
  cursor.setAttribute("d", chart.nearest === "x" ? `M${x} ${box.y}v${box.height}` : ring);
  area.after(cursor);
}

function placeReadout(event) {
  const { width, height } = readout.getBoundingClientRect();
  const fitsRight = event.clientX + 16 + width < document.documentElement.clientWidth;
  readout.style.left = `${Math.max(0, fitsRight ? event.clientX + 16 : event.clientX - 16 - width)}px`;
  readout.style.top = `${Math.max(0, event.clientY - 12 - height)}px`;
}

function show(event, area, chart) {
  const box = area.getBBox();
  const [across, up] = [scaleOf(area.dataset.x), scaleOf(area.dataset.y)];
  const place = {
    x: (value) => box.x + box.width * across(value),
    y: (value) => box.y + box.height * (1 - up(value)),
  };
  const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(area.getScreenCTM().inverse());
  const indices = pick(chart, place, pointer);
  if (indices[0] < 0) {
    return;
  }
  readout.textContent = chart.columns
    .map((column, k) => column.name && `${column.name}: ${valueText(column, column.values[indices[k]])}`)
    .filter(Boolean)
    .join("\n");
  readout.hidden = false;
  moveCursor(area, chart, place, indices);
  placeReadout(event);
}

function hide() {
  readout.hidden = true;
  cursor.remove();
}

for (const figure of document.querySelectorAll("figure")) {
  const charts = JSON.parse(figure.querySelector("script").textContent);
  for (const picture of figure.querySelectorAll("svg.bellfit")) {
    picture.querySelectorAll(".area").forEach((area, index) => {
      if (charts[index].columns.length > 1) {
        area.addEventListener("pointermove", (event) => show(event, area, charts[index]));
        area.addEventListener("pointerdown", (event) => show(event, area, charts[index]));
        area.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
      }
    });
  }
}
addEventListener("scroll", hide, { passive: true });
