// Draws the map on a canvas. Nodes are numbered as in data.names, and the first data.x.length of
// them have a place, with both coordinates from 0 to data.extent.

const MOST_ZOOM = 400;
const ZOOM_FOR_NAMES = 3;
const isMapped = (node) => node < data.x.length;
const ALL_TYPES = -1;
const isOfType = (node, type) => type === ALL_TYPES || data.type_of[node] === type;
const idOf = (node) => (data.ids ?? data.names)[node];

class NodeMap {
  type = data.first_type; // the others are not drawn
  colouring = data.colourings[0];
  onlyGroup = null; // the others fade
  chosen = null;
  linked = []; // the chosen node's links, and its predicted ones
  predicted = [];
  zoom = 1;
  centre = { x: data.extent / 2, y: data.extent / 2 };
  #frame = null;

  constructor(canvas, namingOrder) {
    this.canvas = canvas;
    this.namingOrder = namingOrder;
    this.pen = canvas.getContext("2d");
    this.#measure();
    new ResizeObserver(() => this.redraw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  get scale() {
    return (this.zoom * 0.94 * Math.min(this.width, this.height)) / data.extent;
  }

  toScreen(x, y) {
    const scale = this.scale;
    return [this.width / 2 + (x - this.centre.x) * scale, this.height / 2 - (y - this.centre.y) * scale];
  }

  placeOf(node) {
    return this.toScreen(data.x[node], data.y[node]);
  }

  /** The nearest node within `reach` pixels, or null. */
  nodeAt(left, top, reach) {
    let found = null;
    for (let node = 0; node < data.x.length; ++node) {
      const [x, y] = this.placeOf(node);
      const distance = Math.hypot(x - left, y - top);
      if (distance < reach && !this.#isFaded(node)) [found, reach] = [node, distance];
    }
    return found;
  }

  show(x, y, zoom) {
    const inside = (value) => Math.min(Math.max(value, 0), data.extent);
    this.centre = { x: inside(x), y: inside(y) };
    this.zoom = zoom;
    this.redraw();
  }

  panBy(right, down) {
    this.show(this.centre.x - right / this.scale, this.centre.y + down / this.scale, this.zoom);
  }

  /** What lies under (left, top) stays there. */
  zoomBy(factor, left = this.width / 2, top = this.height / 2) {
    const zoom = Math.min(Math.max(this.zoom * factor, 1), MOST_ZOOM);
    const shift = (1 - this.zoom / zoom) / this.scale;
    this.show(this.centre.x + (left - this.width / 2) * shift, this.centre.y - (top - this.height / 2) * shift, zoom);
  }

  redraw() {
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.#draw();
    });
  }

  #measure() {
    ({ clientWidth: this.width, clientHeight: this.height } = this.canvas);
    const style = getComputedStyle(this.canvas);
    [this.ink, this.paper] = ["--ink", "--card"].map((name) => style.getPropertyValue(name));
  }

  #isFaded(node) {
    return !isOfType(node, this.type) || (this.onlyGroup !== null && this.colouring.group_of[node] !== this.onlyGroup);
  }

  #isVisible([x, y]) {
    return x > -8 && y > -8 && x < this.width + 8 && y < this.height + 8;
  }

  #draw() {
    this.#measure();
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    const spacing = (Math.min(this.width, this.height) * this.zoom) / Math.sqrt(data.x.length);
    const radius = Math.min(Math.max(0.7 * Math.sqrt(spacing), 1.1), 5.5);
    this.#drawNodes(radius);
    if (this.chosen !== null) this.#drawChoice(radius);
    this.#drawNames(radius);
  }

  /** Copying a small picture is several times faster than filling a path for each node. */
  #stamp(mark, radius, side) {
    const stamp = document.createElement("canvas");
    stamp.width = stamp.height = Math.ceil(side * devicePixelRatio);
    const pen = stamp.getContext("2d");
    const scale = (radius * stamp.width) / side;
    pen.setTransform(scale, 0, 0, scale, stamp.width / 2, stamp.width / 2);
    pen.fillStyle = mark.colour;
    pen.fill(new Path2D(mark.shape));
    return stamp;
  }

  #drawNodes(radius) {
    const { groups, group_of: groupOf } = this.colouring;
    const side = 3 * radius;
    const stamps = groups.map((group) => this.#stamp(group.mark, radius, side));
    for (const inFront of [false, true]) {
      for (let node = 0; node < data.x.length; ++node) {
        if (!isOfType(node, this.type)) continue;
        const faded = this.#isFaded(node);
        if (inFront === (faded || groups[groupOf[node]].rest)) continue;
        const place = this.placeOf(node);
        if (!this.#isVisible(place)) continue;
        this.pen.globalAlpha = faded ? 0.07 : 0.85;
        this.pen.drawImage(stamps[groupOf[node]], place[0] - side / 2, place[1] - side / 2, side, side);
      }
    }
    this.pen.globalAlpha = 1;
  }

  #drawChoice(radius) {
    const pen = this.pen;
    const ring = (node, size) => {
      pen.beginPath();
      pen.arc(...this.placeOf(node), size, 0, 2 * Math.PI);
      pen.stroke();
    };
    pen.strokeStyle = this.ink;
    pen.globalAlpha = 0.55;
    for (const [others, dashes] of [[this.predicted, [3, 4]], [this.linked, []]]) {
      for (const other of others.filter(isMapped)) {
        pen.setLineDash(dashes);
        pen.beginPath();
        pen.moveTo(...this.placeOf(this.chosen));
        pen.lineTo(...this.placeOf(other));
        pen.stroke();
        pen.setLineDash([]);
        ring(other, radius + 2);
      }
    }
    pen.globalAlpha = 1;
    pen.lineWidth = 2.5;
    ring(this.chosen, radius + 5);
  }

  /** Names the choice, then the groups or, close up, the best-linked nodes. None overlap. */
  #drawNames(radius) {
    const pen = this.pen;
    const taken = [];
    Object.assign(pen, { fillStyle: this.ink, strokeStyle: this.paper, lineWidth: 3.5, lineJoin: "round" });
    Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
    const write = (name, place, font, lift, margin) => {
      if (!this.#isVisible(place)) return;
      const text = name.length > 28 ? `${[...name].slice(0, 27).join("")}…` : name;
      pen.font = `${font} system-ui, sans-serif`;
      const half = pen.measureText(text).width / 2 + 2;
      const x = Math.min(Math.max(place[0], half), this.width - half);
      const y = place[1] - lift;
      const overlaps = (box) => Math.abs(box.x - x) < box.half + half + margin && Math.abs(box.y - y) < 14 + margin;
      if (taken.some(overlaps)) return;
      taken.push({ x, y, half });
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    };

    if (this.chosen !== null) {
      write(data.names[this.chosen], this.placeOf(this.chosen), "700 14px", radius + 15, 0);
      for (const node of [...this.linked, ...this.predicted].filter(isMapped)) {
        write(data.names[node], this.placeOf(node), "600 12px", radius + 10, 0);
      }
    }
    if (this.zoom >= ZOOM_FOR_NAMES || data.x.length <= 60) {
      for (const node of this.namingOrder) {
        if (taken.length >= 70) break;
        const named = node === this.chosen || this.linked.includes(node) || this.predicted.includes(node);
        if (!named && !this.#isFaded(node)) write(data.names[node], this.placeOf(node), "11px", radius + 8, 14);
      }
      return;
    }
    this.colouring.groups.forEach((group, index) => {
      if (group.rest || !isOfType(group.centre, this.type) || (this.onlyGroup ?? index) !== index) return;
      write(group.name, this.placeOf(group.centre), "600 13px", 0, 1);
    });
  }
}
