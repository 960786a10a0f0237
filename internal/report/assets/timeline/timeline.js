// The timeline joins the other scripts of this folder:
//
//   Picture ──decode.js──► Scene ─────────────────┐
//   input.js, controls.js ──► view.js ────────────┼──► draw.js, track.js ──► canvas
//                         └─► selection.js ───────┘
//
// Only the view and the selection change, and each change draws the whole canvas anew. A new kind of lane is an entry
// of LANE_KINDS, a new key one of KEY_BINDINGS, and something drawn over the lanes a call in drawTimeline.

class Timeline {
  /** @param {Picture} picture */
  constructor(picture) {
    const label = 'Timeline. Arrow keys pan and zoom.';
    this.canvas = /** @type {HTMLCanvasElement} */ (el('canvas', { tabIndex: 0, role: 'img', 'aria-label': label }));
    this.status = el('p.status', { 'aria-live': 'polite' });
    this.scaleNote = el('span.note');
    this.scene = decodePicture(picture);
    this.view = new TimelineView(this.scene, this.canvas, () => this.onMove());
    this.selection = new TimelineSelection(null);
    this.node = el('div.timeline', {},
      timelineToolbar(this.scene, this.view, this.scaleNote),
      this.status,
      el('div.canvas', {}, this.canvas),
      timelineLegend(this.scene),
      el('p.note', {}, TIMELINE_HELP),
      picture.note && el('p.note', {}, picture.note),
    );
    new TimelineInput(this).listen();
    this.showStatus();
    this.view.fit();
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  /** onMove also notes the view on the canvas, where a test can read it. */
  onMove() {
    this.canvas.dataset.from = String(Math.round(this.view.from));
    this.canvas.dataset.to = String(Math.round(this.view.to));
    this.draw();
  }

  draw() {
    drawTimeline(this.canvas, this.scene, this.view, this.selection);
    this.scaleNote.textContent = describeScale(this.view);
  }

  /** @param {?Hit} hit */
  hover(hit) {
    this.canvas.title = hit ? describeHit(this.scene, hit) : '';
  }

  /** @param {?Hit} hit */
  select(hit) {
    this.selection = new TimelineSelection(hit);
    this.showStatus();
    this.draw();
  }

  showStatus() {
    if (this.selection.hit) {
      this.status.replaceChildren(this.selection.describe(this.scene));
    } else {
      this.status.replaceChildren(el('span.note', {}, 'Nothing is selected.'));
    }
  }

  frameSelection() {
    const { hit } = this.selection;
    if (hit) {
      this.view.frame(hit.item.start, hit.item.end);
    }
  }

  /**
   * jump frames a row of a table, and selects what it stands for.
   * @param {number} start
   * @param {number} end
   * @param {string} [laneClass] Without one, nothing is selected.
   */
  jump(start, end, laneClass) {
    this.view.frame(start, end);
    const layer = this.view.layerAt((start + end) / 2);
    const lanes = this.scene.lanes.filter(lane => lane.class === laneClass);
    this.select(hitOfRow(lanes, layer, start, end));
  }
}
