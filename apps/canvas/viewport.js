// Which part of the graph is in view.

const [LEAST_SCALE, MOST_SCALE, MOST_FITTED_SCALE] = [0.02, 4, 1.6];
const MARGIN = 28;

export function bounds(boxes) {
  const [left, top, right, bottom] = [
    Math.min(...boxes.map((box) => box.x - box.w / 2)),
    Math.min(...boxes.map((box) => box.y - box.h / 2)),
    Math.max(...boxes.map((box) => box.x + box.w / 2)),
    Math.max(...boxes.map((box) => box.y + box.h / 2)),
  ];
  return { x: (left + right) / 2, y: (top + bottom) / 2, w: right - left + 2 * MARGIN, h: bottom - top + 2 * MARGIN };
}

export class Viewport {
  x = 0; // the point of the graph at the middle of the window
  y = 0;
  scale = 1;
  fitted = true; // until the person pans or zooms

  constructor(svg) {
    this.svg = svg;
  }

  show(x, y, scale = this.scale) {
    Object.assign(this, { x, y, scale });
    const { width, height } = this.svg.getBoundingClientRect();
    const shift = `${width / 2 - x * scale} ${height / 2 - y * scale}`;
    this.svg.firstChild.setAttribute("transform", `translate(${shift}) scale(${scale})`);
  }

  fit(boxes) {
    const { width, height } = this.svg.getBoundingClientRect();
    const { x, y, w, h } = boxes.length ? bounds(boxes) : { x: 0, y: 0, w: width, h: height };
    this.fitted = true;
    this.show(x, y, Math.min(MOST_FITTED_SCALE, width / w, height / h) || 1);
  }

  pointAt({ clientX, clientY }) {
    const { left, top, width, height } = this.svg.getBoundingClientRect();
    return {
      x: this.x + (clientX - left - width / 2) / this.scale,
      y: this.y + (clientY - top - height / 2) / this.scale,
    };
  }

  pan(right, down) {
    this.fitted = false;
    this.show(this.x - right, this.y - down);
  }

  zoom(factor, fixed = this) {
    const scale = Math.min(MOST_SCALE, Math.max(LEAST_SCALE, this.scale * factor));
    const ratio = this.scale / scale;
    this.fitted = false;
    this.show(fixed.x + (this.x - fixed.x) * ratio, fixed.y + (this.y - fixed.y) * ratio, scale);
  }

  // Pan to a box if it is out of view, and zoom in if it would be too small to read.
  reveal(box, leastScale = 0) {
    const { width, height } = this.svg.getBoundingClientRect();
    const outside =
      (2 * Math.abs(box.x - this.x) + box.w) * this.scale > width ||
      (2 * Math.abs(box.y - this.y) + box.h) * this.scale > height;
    if (!outside && this.scale >= leastScale) return;
    this.fitted = false;
    this.show(box.x, box.y, Math.max(this.scale, leastScale));
  }
}
