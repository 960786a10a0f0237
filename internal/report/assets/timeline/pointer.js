// What the wheel, the pointer and the keys do on the timeline's canvas.

const KEY_ZOOM = 0.6;
const KEY_PAN = 0.2;

/** Scrolling this far zooms by a factor of e. */
const WHEEL_PIXELS_PER_ZOOM = 400;

/** A press that moves no further than this is a click. */
const CLICK_SLACK = 3;

/** @type {{keys: string[], run: (timeline: Timeline) => void}[]} */
const KEY_BINDINGS = [
  { keys: ['ArrowUp', 'w', '+', '='], run: timeline => timeline.view.zoom(KEY_ZOOM) },
  { keys: ['ArrowDown', 's', '-'], run: timeline => timeline.view.zoom(1 / KEY_ZOOM) },
  { keys: ['ArrowLeft', 'a'], run: timeline => timeline.view.pan(-KEY_PAN) },
  { keys: ['ArrowRight', 'd'], run: timeline => timeline.view.pan(KEY_PAN) },
  { keys: ['0'], run: timeline => timeline.view.fit() },
  { keys: ['Escape'], run: timeline => timeline.select(null) },
];

const TIMELINE_HELP =
  'Scroll or ↑ ↓ to zoom, drag or ← → to pan, 0 to fit, Esc to deselect. ' +
  'Click a range to light up the ops that it owns; double-click to zoom to it.';

class TimelineInput {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    /** @type {?{x: number, isDrag: boolean}} Where the pointer was pressed, or last dragged to. */
    this.press = null;
  }

  listen() {
    const { canvas } = this.timeline;
    canvas.addEventListener('wheel', event => this.onWheel(event), { passive: false });
    canvas.addEventListener('pointerdown', event => this.onPointerDown(event));
    canvas.addEventListener('pointermove', event => this.onPointerMove(event));
    canvas.addEventListener('pointerup', event => this.onPointerUp(event));
    canvas.addEventListener('dblclick', () => this.timeline.frameSelection());
    canvas.addEventListener('keydown', event => this.onKeyDown(event));
  }

  /** @param {WheelEvent} event */
  onWheel(event) {
    if (event.offsetX < GUTTER) {
      return; // the page still scrolls over the labels
    }
    event.preventDefault();
    const { view } = this.timeline;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      view.pan(event.deltaX / view.width);
    } else {
      view.zoom(Math.exp(event.deltaY / WHEEL_PIXELS_PER_ZOOM), view.timeAt(event.offsetX));
    }
  }

  /** @param {PointerEvent} event */
  onPointerDown(event) {
    this.press = { x: event.clientX, isDrag: false };
    this.timeline.canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  onPointerMove(event) {
    const { press, timeline } = this;
    if (press && Math.abs(event.clientX - press.x) > CLICK_SLACK) {
      press.isDrag = true;
    }
    if (press?.isDrag) {
      timeline.view.pan((press.x - event.clientX) / timeline.view.width);
      press.x = event.clientX;
    } else {
      timeline.hover(this.hitOf(event));
    }
  }

  /** @param {PointerEvent} event */
  onPointerUp(event) {
    if (this.press && !this.press.isDrag) {
      this.timeline.select(this.hitOf(event));
    }
    this.press = null;
  }

  /** @param {KeyboardEvent} event */
  onKeyDown(event) {
    if (event.ctrlKey || event.metaKey) {
      return; // those are the browser's, which zooms the page with + and -
    }
    const binding = KEY_BINDINGS.find(({ keys }) => keys.includes(event.key));
    if (binding) {
      event.preventDefault();
      binding.run(this.timeline);
    }
  }

  hitOf(event) {
    return hitAtPoint(this.timeline.scene, this.timeline.view, event.offsetX, event.offsetY);
  }
}
