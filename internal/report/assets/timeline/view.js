// The stretch of time in view: its pixels, its moves, and the layers that suit its scale.

const SHORTEST_VIEW_NS = 50;
const NO_ZOOMING_IN_BELOW_NS = 100;
/** A mark has no length, and is shown with what is around it. */
const SHORTEST_FRAME_NS = 2000;

const LEAST_PLOT_WIDTH = 50;

/** A canvas that is not in the document has no width. */
const UNSEEN_CANVAS_WIDTH = 1000;

/** A binned layer is fine enough if this many of its bins fit in a pixel. */
const BINS_PER_PIXEL = 6;

/** A layer with every event is drawn only if it is wider than this many pixels. */
const LEAST_DETAIL_WIDTH = 40;

class TimelineView {
  /**
   * @param {Scene} scene
   * @param {HTMLElement} canvas
   * @param {() => void} onMove
   */
  constructor(scene, canvas, onMove) {
    this.scene = scene;
    this.canvas = canvas;
    this.onMove = onMove;
    this.from = scene.start;
    this.to = scene.end;
    this.resize();
  }

  get length() {
    return this.to - this.from;
  }

  /** resize takes the canvas's width, which is slow to read for every item. */
  resize() {
    this.canvasWidth = this.canvas.clientWidth || UNSEEN_CANVAS_WIDTH;
    /** The plot begins at left, after the gutter. */
    this.left = this.canvasWidth < GUTTER.narrowBelow ? GUTTER.narrow : GUTTER.wide;
    this.width = Math.max(this.canvasWidth - this.left - RIGHT_MARGIN, LEAST_PLOT_WIDTH);
  }

  get right() {
    return this.left + this.width;
  }

  get nsPerPixel() {
    return this.length / this.width;
  }

  timeAt(x) {
    return this.from + ((x - this.left) / this.width) * this.length;
  }

  xOf(time) {
    return this.left + ((time - this.from) / this.length) * this.width;
  }

  overlaps({ start, end }) {
    return end > this.from && start < this.to;
  }

  /** show moves the view, as near to what is asked as the scene's ends allow. Every move comes through here. */
  show(from, to) {
    const { start, end } = this.scene;
    const length = Math.min(Math.max(to - from, SHORTEST_VIEW_NS), end - start);
    this.from = Math.min(Math.max(from, start), end - length);
    this.to = this.from + length;
    this.onMove();
  }

  fit() {
    this.show(this.scene.start, this.scene.end);
  }

  /** frame puts a stretch in the middle half of the view. */
  frame({ start, end }) {
    const margin = Math.max(end - start, SHORTEST_FRAME_NS) / 2;
    this.show(start - margin, end + margin);
  }

  /** pan moves by a share of the view's length; a positive one goes to later times. */
  pan(share) {
    const shift = share * this.length;
    this.show(this.from + shift, this.to + shift);
  }

  /** zoom multiplies the view's length, and keeps one time where it is. */
  zoom(factor, around = (this.from + this.to) / 2) {
    if (factor > 1 || this.length > NO_ZOOMING_IN_BELOW_NS) {
      this.show(around - (around - this.from) * factor, around + (this.to - around) * factor);
    }
  }

  /**
   * layers are those to draw, each over the one before: the coarsest that is fine enough, the picked events, and
   * any with full detail.
   * @returns {Layer[]}
   */
  layers() {
    const { nsPerPixel } = this;
    const isWideEnough = layer => layer.end - layer.start > LEAST_DETAIL_WIDTH * nsPerPixel;
    const picked = this.scene.layers.filter(layer => layer.picked);
    const hasEveryEvent = layer => layer.bin === 0 && !layer.picked;
    const detailed = this.scene.layers.filter(hasEveryEvent).filter(one => this.overlaps(one) && isWideEnough(one));
    const covering = detailed.find(layer => layer.start <= this.from && layer.end >= this.to);
    if (covering) {
      return [covering];
    }
    const binned = this.scene.layers.filter(layer => layer.bin !== 0);
    const background = binned.find(layer => layer.bin * BINS_PER_PIXEL <= nsPerPixel) ?? binned.at(-1);
    return [background, ...picked, ...detailed];
  }
}
