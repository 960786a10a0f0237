// The timeline joins the other scripts of this folder:
//
//   Picture ──decode.js──► Scene ───────────────────────────┐
//   pointer.js, keys.js,   ┌─► view.js ─────────────────────┼──► draw.js, track.js, ruler.js ──► two canvases
//   controls.js, finder.js ┴─► hits.js ──► selection.js ────┴──► details.js ──► the panel
//
// Only the view and the selection change, and each change draws the canvases anew. A new kind of lane is an entry
// of LANE_KINDS, a new key one of KEY_BINDINGS, and something drawn over the lanes a call in drawLanes.

class Timeline {
  /**
   * @param {Picture} picture
   * @param {string[]} warnings
   * @param {(view: TimelineView) => void} onMove
   */
  constructor(picture, warnings, onMove) {
    const label = 'Timeline. Arrow keys pan and zoom, and with Shift they select.';
    this.canvas = /** @type {HTMLCanvasElement} */ (el('canvas.lanes', { role: 'img', 'aria-label': label }));
    this.ruler = /** @type {HTMLCanvasElement} */ (el('canvas.ruler', { title: 'Drag to measure' }));
    this.scroller = el('div.canvas', { tabIndex: 0 }, this.ruler, this.canvas);
    this.details = el('div.details', { 'aria-live': 'polite' });
    this.scaleNote = el('span.note.scale');
    this.scene = decodePicture(picture);
    this.view = new TimelineView(this.scene, this.canvas, () => {
      this.draw();
      onMove(this.view);
    });
    this.finder = new TimelineFinder(this);
    this.node = el('div.timeline', {},
      timelineToolbar(this),
      timelineNotes(this.scene, warnings),
      this.scroller,
      timelineLegend(this.scene),
      this.details,
    );
    new TimelinePointer(this).listen();
    this.select(null);
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  draw() {
    this.view.resize();
    drawRuler(startFrame(this.ruler, RULER_HEIGHT, this));
    drawLanes(startFrame(this.canvas, this.scene.height, this));
    this.scaleNote.textContent = describeScale(this.view);
  }

  focus() {
    this.scroller.focus({ preventScroll: true });
  }

  /** @param {?Hit} hit */
  hover(hit) {
    this.canvas.title = hit ? tooltipOf(this.scene, hit) : '';
  }

  /**
   * @param {?Hit} hit
   * @param {?Stretch} [stretch]
   */
  select(hit, stretch = null) {
    this.selection = new TimelineSelection(this.scene, hit, stretch);
    this.details.replaceChildren();
    appendChildren(this.details, detailsView(this));
    this.draw();
  }

  frameSelection() {
    const { extent } = this.selection;
    if (extent) {
      this.view.frame(extent);
    }
  }

  /**
   * goTo selects an item, and zooms and scrolls to it.
   * @param {Hit} hit
   */
  goTo(hit) {
    this.select(hit);
    this.frameSelection();
    this.reveal(hit.lane);
  }

  /**
   * follow is goTo at the present scale.
   * @param {?Hit} hit
   */
  follow(hit) {
    if (!hit) {
      return;
    }
    const { view } = this;
    this.select(hit);
    if (!view.overlaps(hit.item)) {
      view.show(hit.item.start - view.length / 2, hit.item.start + view.length / 2);
    }
    this.reveal(hit.lane);
  }

  /**
   * jump frames a table's row, and selects its event. Where that is not drawn, it marks the row's time.
   * @param {Jump} jump
   * @param {Holds} holds
   * @param {string} noun
   */
  jump(jump, holds, noun) {
    const hit = hitOfJump(this.scene, jump, holds);
    this.finder.clear();
    if (hit) {
      this.goTo(hit);
    } else {
      this.select(null, { start: jump.start, end: jump.end, noun: `${noun} (pid ${jump.pid ?? 'several'})` });
      this.frameSelection();
      this.reveal(eventLanes(this.scene, 'ops').find(lane => lane.pid === jump.pid) ?? this.scene.lanes[0]);
    }
  }

  /**
   * reveal scrolls a lane that is out of view to the middle.
   * @param {Lane} lane
   */
  reveal(lane) {
    const { scroller } = this;
    const room = scroller.clientHeight - RULER_HEIGHT;
    const isInView = lane.top >= scroller.scrollTop && lane.top + LANE_HEIGHT <= scroller.scrollTop + room;
    if (!isInView) {
      scroller.scrollTop = lane.top - room / 2;
    }
    this.node.scrollIntoView({ block: 'nearest' });
  }
}
