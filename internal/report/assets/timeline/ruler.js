// Drawing the ruler, which stays in view while the lanes scroll.

const LEAST_TICK_SPACING = 120;
const LEAST_TICKS = 3;
const TICK = { top: 8, height: 16, labelOffset: 4, labelY: 14 };
const PLACE_MARK = { top: RULER_HEIGHT - 5, height: 4, leastWidth: 3 };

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
function drawRuler(frame) {
  drawStretch(frame, RULER_HEIGHT);
  drawTicks(frame);
  drawPlaceMarks(frame);
}

/** @param {Frame} frame */
function drawTicks({ pen, width, theme, view }) {
  const step = roundStep(view.nsPerPixel * Math.min(LEAST_TICK_SPACING, view.width / LEAST_TICKS));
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
    const left = Math.max(view.xOf(place.start), view.left);
    const right = Math.min(view.xOf(place.end), width);
    pen.fillRect(left, PLACE_MARK.top, Math.max(right - left, PLACE_MARK.leastWidth), PLACE_MARK.height);
  }
}
