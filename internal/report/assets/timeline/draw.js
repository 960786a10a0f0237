// Drawing a whole frame: the layers, the ruler and the titles. Lengths are in CSS pixels.

const SMALL_FONT = '11px system-ui, sans-serif';
const GROUP_FONT = '600 12px system-ui, sans-serif';

const LEAST_TICK_SPACING = 120;
const TICK = { top: 8, height: 16, labelOffset: 4, labelY: 14 };
const PLACE_MARK = { top: RULER_HEIGHT - 5, height: 4, leastWidth: 3 };
const GROUP_TITLE = { left: 10, spaceAbove: 3 };
const LANE_TITLE = { left: 18, mostWidth: GUTTER - 24 };

/**
 * All that the drawing of one frame needs.
 * @typedef {object} Frame
 * @property {CanvasRenderingContext2D} pen
 * @property {number} width That of the whole canvas.
 * @property {Theme} theme
 * @property {Scene} scene
 * @property {TimelineView} view
 * @property {TimelineSelection} selection
 */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {TimelineView} view
 * @param {TimelineSelection} selection
 */
function drawTimeline(canvas, scene, view, selection) {
  const width = GUTTER + view.width + RIGHT_MARGIN;
  const pen = clearCanvas(canvas, width, scene.height);
  const frame = { pen, width, theme: TIMELINE_THEMES[currentTheme()], scene, view, selection };
  for (const layer of view.layers()) {
    drawLayer(frame, layer);
  }
  drawRuler(frame);
  drawPlaceMarks(frame);
  drawTitles(frame);
}

/**
 * clearCanvas gives the canvas one pixel for each of the screen's, and returns a pen that counts in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
function clearCanvas(canvas, width, height) {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.height = `${height}px`;
  const pen = canvas.getContext('2d');
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textBaseline = 'middle';
  return pen;
}

/**
 * drawLayer paints over whatever a coarser layer has drawn in its stretch.
 * @param {Frame} frame
 * @param {Layer} layer
 */
function drawLayer(frame, layer) {
  const { pen, theme, scene, view } = frame;
  const left = Math.max(view.xOf(layer.start), GUTTER);
  const right = Math.min(view.xOf(layer.end), GUTTER + view.width);
  pen.save();
  pen.beginPath();
  pen.rect(left, RULER_HEIGHT, right - left, scene.height);
  pen.clip();
  pen.fillStyle = theme.panel;
  pen.fillRect(left, RULER_HEIGHT, right - left, scene.height);
  for (const lane of scene.lanes) {
    drawTrack(frame, layer, lane);
  }
  pen.restore();
}

/** roundStep is the next of 1, 2, 5, 10, 20, 50… nanoseconds. */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  const multiple = [1, 2, 5, 10].find(k => k * power >= least);
  return Math.max(multiple * power, 1);
}

/** decimalsFor is how many it takes to tell ticks apart that are a step from each other. */
function decimalsFor(step, unit) {
  const roundingError = 1e-9;
  return Math.max(Math.ceil(Math.log10(unit.size / step) - roundingError), 0);
}

/** @param {Frame} frame */
function drawRuler({ pen, width, theme, view }) {
  const step = roundStep(view.nsPerPixel * LEAST_TICK_SPACING);
  const unit = view.to >= SECONDS.size ? SECONDS : MILLISECONDS;
  const decimals = decimalsFor(step, unit);
  pen.font = SMALL_FONT;
  pen.fillStyle = theme.soft;
  for (let tick = Math.ceil(view.from / step); tick * step < view.to; tick++) {
    const x = Math.round(view.xOf(tick * step));
    pen.fillRect(x, TICK.top, 1, TICK.height);
    const label = formatIn(unit, tick * step, decimals);
    const labelX = x + TICK.labelOffset;
    if (labelX + pen.measureText(label).width < width) {
      pen.fillText(label, labelX, TICK.labelY);
    }
  }
}

/**
 * drawPlaceMarks underlines the ruler where there is full detail.
 * @param {Frame} frame
 */
function drawPlaceMarks({ pen, width, scene, view }) {
  pen.fillStyle = FULL_DETAIL_COLOUR;
  for (const place of scene.places.filter(place => view.overlaps(place))) {
    const left = Math.max(view.xOf(place.start), GUTTER);
    const right = Math.min(view.xOf(place.end), width);
    pen.fillRect(left, PLACE_MARK.top, Math.max(right - left, PLACE_MARK.leastWidth), PLACE_MARK.height);
  }
}

/** @param {Frame} frame */
function drawTitles(frame) {
  const { pen, theme, scene } = frame;
  for (const lane of scene.lanes) {
    if (lane.startsGroup) {
      drawGroupTitle(frame, lane);
    }
    if (lane.showsTitle) {
      pen.font = SMALL_FONT;
      pen.fillStyle = theme.soft;
      pen.fillText(lane.title, LANE_TITLE.left, lane.top + LANE_HEIGHT / 2, LANE_TITLE.mostWidth);
    }
  }
}

/**
 * @param {Frame} frame
 * @param {Lane} firstLane
 */
function drawGroupTitle({ pen, width, theme }, firstLane) {
  const ruleY = firstLane.top - GROUP_HEIGHT + GROUP_TITLE.spaceAbove;
  pen.fillStyle = theme.rule;
  pen.fillRect(0, ruleY, width, 1);
  pen.font = GROUP_FONT;
  pen.fillStyle = theme.ink;
  pen.fillText(firstLane.group, GROUP_TITLE.left, ruleY + GROUP_HEIGHT / 2);
}
