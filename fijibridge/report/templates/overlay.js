// The slices of a warping result, beside the list of its errors.

const MOST_MARKERS = 500;
const LEAST_CONTEXT = 48; // pixels of the image that are shown across an error

class Overlay {
  constructor(data) {
    const [, height, width] = data.shape;
    this.data = data;
    this.errors = data.errors; // by column, largest first
    this.shapes = Object.fromEntries(Object.entries(data.types).map(([name, { marker }]) => [name, new Path2D(marker)]));
    this.bySlice = new Map(this.errors.slice.map((slice) => [slice, []]));
    this.errors.slice.forEach((slice, row) => this.bySlice.get(slice).push(row));

    const columns = data.listed.map((name) => ({
      name: name.replace("_", " "),
      cells: this.errors[name],
      numeric: typeof this.errors[name][0] === "number",
    }));
    this.grid = new Grid(byId("errors"), columns, (row) => this.goTo(row));
    this.grid.sort(columns[data.listed.indexOf("pixels")], true);
    this.view = new View(byId("view"), height, width, (context) => this.paint(context), (x, y) => this.pick(x, y));

    byId("slice").oninput = ({ target }) => this.show(target.valueAsNumber);
    byId("zoom-in").onclick = () => this.view.zoom(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.view.zoom(1 / ZOOM_STEP);
    byId("fit").onclick = () => this.view.fit();
    byId("markers").onchange = () => this.view.draw();
    byId("types").onchange = ({ target }) => {
      this.grid.filter((row) => !target.value || this.errors.type[row] === target.value);
      this.view.draw();
    };
    byId("view").addEventListener("keydown", (event) => {
      const step = { PageUp: -1, PageDown: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      this.show(Math.max(0, Math.min(this.slice + step, data.shape[0] - 1)));
    });
    this.show(this.errors.slice[0] ?? 0);
  }

  show(slice) {
    if (slice === this.slice) return;
    this.slice = byId("slice").value = slice;
    this.image = null;
    if (slice in this.data.slices) {
      this.view.canvas.ariaBusy = true;
      this.image = new Image();
      this.image.onload = () => this.view.draw();
      this.image.src = this.data.slices[slice];
    } else this.view.draw();
  }

  box(row) {
    const { left, top, right, bottom } = this.errors;
    return [left[row], top[row], right[row] - left[row] + 1, bottom[row] - top[row] + 1];
  }

  goTo(row) {
    const [left, top, width, height] = this.box(row);
    const scale = this.view.scaleFor(...[width, height].map((side) => Math.max(1.5 * side, LEAST_CONTEXT)));
    this.show(this.errors.slice[row]);
    this.view.look(left + width / 2, top + height / 2, scale);
  }

  pick(x, y) {
    const distance = (marker) => Math.hypot(marker.x - x, marker.y - y);
    const [nearest] = this.markers().sort((a, b) => distance(a) - distance(b));
    if (nearest && distance(nearest) < 14) this.grid.select(nearest.row);
  }

  // The listed errors that are centred on this slice and in view, largest first.
  markers() {
    const [width, height] = this.view.size;
    const found = [];
    for (const row of (byId("markers").checked && this.bySlice.get(this.slice)) || []) {
      const [x, y] = this.view.toScreen(this.errors.x[row] + 0.5, this.errors.y[row] + 0.5);
      if (x >= 0 && y >= 0 && x <= width && y <= height && this.grid.keep(row)) found.push({ row, x, y });
    }
    return found;
  }

  paint(context) {
    const { view, image, errors, slice } = this;
    if (image && !image.complete) return;
    const zoom = view.scale * this.data.step;
    context.imageSmoothingEnabled = zoom < 1;
    if (image) context.drawImage(image, ...view.toScreen(0, 0), image.width * zoom, image.height * zoom);

    const markers = this.markers();
    for (const { row, x, y } of markers.slice(0, MOST_MARKERS)) {
      const shape = this.shapes[errors.type[row]];
      context.translate(x, y);
      outline(context, shape, "black", this.data.types[errors.type[row]].colour);
      context.translate(-x, -y);
    }
    const row = this.grid.selected;
    const isHere = errors.first_slice[row] <= slice && slice <= errors.last_slice[row];
    if (isHere) {
      const [left, top, width, height] = this.box(row);
      const [x, y] = view.toScreen(left, top);
      const frame = new Path2D();
      frame.rect(x - 10, y - 10, width * view.scale + 20, height * view.scale + 20);
      outline(context, frame, "white", "black");
    }
    byId("where").textContent = [
      `Slice ${slice}${image ? "" : " is left out of this page"}`,
      `centre y ${Math.floor(view.y)}, x ${Math.floor(view.x)}`,
      `zoom ${Math.round(view.scale * 100)} %`,
      isHere && `error ${errors.number[row]}: ${errors.type[row]}`,
      markers.length > MOST_MARKERS && `the ${MOST_MARKERS} largest in view are marked`,
    ].filter(Boolean).join("; ");
    view.canvas.ariaBusy = false;
  }
}

function outline(context, path, edge, colour) {
  for (const [strokeStyle, lineWidth] of [[edge, 3], [colour, 1.8]]) {
    Object.assign(context, { strokeStyle, lineWidth }).stroke(path);
  }
}
