// What the wheel and the pointer do on the ruler and the lanes.

/** Scrolling this far zooms by a factor of e. */
const WHEEL_PIXELS_PER_ZOOM = 300;

/** A press that moves no further than this is a click. */
const CLICK_SLACK = 3;

/** A measurement begins or ends at an item's edge if the pointer is so many pixels near. */
const SNAP_PIXELS = 5;

class TimelinePointer {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    /**
     * Where the pointer was pressed, or last dragged to. A drag measures from a time or, without one, pans.
     * @type {?{x: number, isDrag: boolean, measuresFrom: ?number}}
     */
    this.press = null;
  }

  listen() {
    for (const canvas of [this.timeline.ruler, this.timeline.canvas]) {
      canvas.addEventListener('wheel', event => this.onWheel(event), { passive: false });
      canvas.addEventListener('pointerdown', event => this.onPointerDown(event));
      canvas.addEventListener('pointermove', event => this.onPointerMove(event));
      canvas.addEventListener('pointerup', event => this.onPointerUp(event));
      canvas.addEventListener('pointercancel', () => this.onPointerCancel());
    }
    this.timeline.canvas.addEventListener('dblclick', () => this.timeline.frameSelection());
  }

  /**
   * onWheel leaves plain scrolling to the page. A pinch arrives as the wheel with Ctrl.
   * @param {WheelEvent} event
   */
  onWheel(event) {
    const { view } = this.timeline;
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      view.zoom(Math.exp(event.deltaY / WHEEL_PIXELS_PER_ZOOM), view.timeAt(Math.max(event.offsetX, view.left)));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      event.preventDefault();
      view.pan((event.deltaX || event.deltaY) / view.width);
    }
  }

  /** @param {PointerEvent} event */
  onPointerDown(event) {
    if (event.button !== 0) {
      return;
    }
    const canvas = /** @type {HTMLCanvasElement} */ (event.target);
    const measures = event.shiftKey || canvas === this.timeline.ruler;
    this.press = { x: event.clientX, isDrag: false, measuresFrom: measures ? this.timeOf(event) : null };
    canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  onPointerMove(event) {
    const { press, timeline } = this;
    if (press && Math.abs(event.clientX - press.x) > CLICK_SLACK) {
      press.isDrag = true;
    }
    if (!press?.isDrag) {
      timeline.hover(this.hitOf(event));
    } else if (press.measuresFrom !== null) {
      const times = [press.measuresFrom, this.timeOf(event)];
      timeline.select(null, { start: Math.min(...times), end: Math.max(...times), noun: 'Measured' });
    } else {
      timeline.view.pan((press.x - event.clientX) / timeline.view.width);
      press.x = event.clientX;
    }
  }

  /** @param {PointerEvent} event */
  onPointerUp(event) {
    if (this.press && !this.press.isDrag) {
      this.timeline.select(this.hitOf(event));
    }
    this.press = null;
  }

  onPointerCancel() {
    this.press = null;
  }

  hitOf(event) {
    const { scene, view, canvas } = this.timeline;
    return event.target === canvas ? hitAtPoint(scene, view, event.offsetX, event.offsetY) : null;
  }

  /** timeOf is where the pointer is, or the edge of an item near it. */
  timeOf(event) {
    const { scene, view, canvas } = this.timeline;
    const x = Math.min(Math.max(event.offsetX, view.left), view.right);
    const time = view.timeAt(x);
    const lane = event.target === canvas ? laneAt(scene.lanes, event.offsetY) : undefined;
    const reach = SNAP_PIXELS * view.nsPerPixel;
    const near = layer => [...itemsTouching(layer.tracks[lane.index], time - reach, time + reach)];
    const edges = (lane ? view.layers().flatMap(near) : []).flatMap(item => [item.start, item.end]);
    const distance = edge => Math.abs(edge - time);
    const [nearest] = edges.filter(edge => distance(edge) <= reach).sort((a, b) => distance(a) - distance(b));
    return nearest ?? Math.round(time);
  }
}
