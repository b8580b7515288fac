// A canvas that shows part of an image, and is zoomed and panned by pointer and keys.

const MOST_ZOOM = 64; // screen pixels for one of the image's
const ZOOM_STEP = 1.5;
const PAN_STEP = 60;

class View {
  // `paint(context)` draws in screen pixels; `onClick(x, y)` gets them too.
  constructor(canvas, height, width, paint, onClick) {
    Object.assign(this, { canvas, height, width, paint });
    this.fit();
    new ResizeObserver(() => this.draw()).observe(canvas);
    canvas.addEventListener("keydown", (event) => this.key(event));
    canvas.onwheel = (event) => {
      if (document.activeElement !== canvas) return; // let the page scroll past
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
    };
    canvas.onpointerdown = (down) => {
      let last = down;
      canvas.setPointerCapture(down.pointerId);
      canvas.onpointermove = (move) => {
        this.pan(last.clientX - move.clientX, last.clientY - move.clientY);
        last = move;
      };
      canvas.onpointerup = canvas.onpointercancel = (up) => {
        canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
        if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < 4) onClick(up.offsetX, up.offsetY);
      };
    };
  }

  // The image's point (x, y) is at the centre; a pixel's own centre is at its index plus a half.
  look(x, y, scale) {
    this.x = Math.max(0, Math.min(x, this.width));
    this.y = Math.max(0, Math.min(y, this.height));
    this.scale = this.allowed(scale);
    this.draw();
  }

  scaleFor(width, height) {
    return Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height);
  }

  allowed(scale) {
    return Math.min(MOST_ZOOM, Math.max(scale, this.scaleFor(this.width, this.height)));
  }

  fit() {
    this.look(this.width / 2, this.height / 2, 0);
  }

  pan(right, down) {
    this.look(this.x + right / this.scale, this.y + down / this.scale, this.scale);
  }

  // The point under the screen's (x, y) stays where it is.
  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const scale = this.allowed(this.scale * factor);
    const shift = 1 / this.scale - 1 / scale;
    const { clientWidth, clientHeight } = this.canvas;
    this.look(this.x + (x - clientWidth / 2) * shift, this.y + (y - clientHeight / 2) * shift, scale);
  }

  key(event) {
    const pans = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    const zooms = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP };
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in pans) this.pan(...pans[event.key].map((sign) => sign * PAN_STEP));
    else if (event.key in zooms) this.zoom(zooms[event.key]);
    else if (event.key === "0") this.fit();
    else return;
    event.preventDefault();
  }

  // Draws before the next frame, once however often it is asked.
  draw() {
    this.canvas.ariaBusy = true; // until `paint` has all that it needs
    this.frame ||= requestAnimationFrame(() => {
      const { canvas } = this;
      this.frame = 0;
      canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
      canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
      this.size = [canvas.clientWidth, canvas.clientHeight];
      const context = canvas.getContext("2d");
      context.scale(devicePixelRatio, devicePixelRatio);
      this.paint(context);
    });
  }

  toScreen(x, y) {
    return [(x - this.x) * this.scale + this.size[0] / 2, (y - this.y) * this.scale + this.size[1] / 2];
  }
}
