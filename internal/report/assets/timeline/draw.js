// Drawing a whole frame: the layers, the titles and the selection. Lengths are in CSS pixels.

const SMALL_FONT = '11px system-ui, sans-serif';
const GROUP_FONT = '600 12px system-ui, sans-serif';

const GROUP_TITLE = { left: 10, spaceAbove: 3 };
const LANE_TITLE = { left: 14, spaceAfter: 4 };
const OUTLINE = { lineWidth: 1.5, leastWidth: 3 };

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
 * startFrame clears a canvas.
 * @param {HTMLCanvasElement} canvas
 * @param {Timeline} timeline
 * @returns {Frame}
 */
function startFrame(canvas, height, timeline) {
  const { scene, view, selection } = timeline;
  const width = view.canvasWidth;
  const pen = clearCanvas(canvas, width, height);
  return { pen, width, theme: TIMELINE_THEMES[currentTheme()], scene, view, selection };
}

/** @param {Frame} frame */
function drawLanes(frame) {
  for (const layer of frame.view.layers()) {
    drawLayer(frame, layer);
  }
  drawStretch(frame, frame.scene.height);
  drawTitles(frame);
  drawSelectedItem(frame);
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
 * drawLayer paints over whatever a coarser layer has drawn in its stretch, unless it only has picked events.
 * @param {Frame} frame
 * @param {Layer} layer
 */
function drawLayer(frame, layer) {
  const { pen, theme, scene, view } = frame;
  const left = Math.max(view.xOf(layer.start), view.left);
  const right = Math.min(view.xOf(layer.end), view.right);
  pen.save();
  pen.beginPath();
  pen.rect(left, 0, right - left, scene.height);
  pen.clip();
  if (!layer.picked) {
    pen.fillStyle = theme.panel;
    pen.fillRect(left, 0, right - left, scene.height);
  }
  for (const lane of scene.lanes) {
    drawTrack(frame, layer, lane);
  }
  pen.restore();
}

/**
 * drawStretch shades what was measured.
 * @param {Frame} frame
 */
function drawStretch({ pen, view, selection: { stretch } }, height) {
  if (stretch && view.overlaps(stretch)) {
    const left = Math.max(view.xOf(stretch.start), view.left);
    const right = Math.min(view.xOf(stretch.end), view.right);
    pen.fillStyle = MEASURE_COLOUR;
    pen.fillRect(left, 0, Math.max(right - left, 1), height);
  }
}

/**
 * drawSelectedItem outlines it, however narrow it is.
 * @param {Frame} frame
 */
function drawSelectedItem({ pen, theme, view, selection: { hit } }) {
  if (hit && view.overlaps(hit.item)) {
    const left = Math.max(view.xOf(hit.item.start), view.left);
    const right = Math.min(view.xOf(hit.item.end), view.right);
    outline(pen, theme, hit.lane, left, Math.max(right - left, OUTLINE.leastWidth));
  }
}

function outline(pen, theme, lane, left, width) {
  pen.strokeStyle = theme.ink;
  pen.lineWidth = OUTLINE.lineWidth;
  pen.strokeRect(left, lane.top + BOX_INSET, width, BOX_HEIGHT);
}

/** @param {Frame} frame */
function drawTitles(frame) {
  const { pen, theme, scene, view } = frame;
  const mostWidth = view.left - LANE_TITLE.left - LANE_TITLE.spaceAfter;
  for (const lane of scene.lanes) {
    if (lane.startsGroup) {
      drawGroupTitle(frame, lane);
    }
    if (lane.showsTitle) {
      pen.font = SMALL_FONT;
      pen.fillStyle = theme.soft;
      pen.fillText(lane.title, LANE_TITLE.left, lane.top + LANE_HEIGHT / 2, mostWidth);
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
