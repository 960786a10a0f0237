// Drawing one lane of one layer: a box for each item that is wide enough, and dust for the rest.

const BOX_INSET = 1;
const BOX_HEIGHT = LANE_HEIGHT - 2 * BOX_INSET;
const LEAST_BOX_WIDTH = 1.5;

/** The seam keeps neighbours apart. A narrow box cannot spare one. */
const SEAM = { width: 0.6, boxWiderThan: 4 };

/** Names are cut by a typical letter's width, since measuring each would be slow. The canvas squeezes the rest. */
const ITEM_NAME = { boxWiderThan: 26, padding: 3, letterWidth: 6.4, drop: 0.5 };

/** An item without length still leaves a trace. */
const LEAST_DUST_WIDTH = 1e-6;

/** The opacity of what a selected range does not light up. Boxes that are not ops stay readable. */
const DIM = 0.2;
const HALF_DIM = 0.55;

/**
 * @param {Frame} frame
 * @param {Layer} layer
 * @param {Lane} lane
 */
function drawTrack(frame, layer, lane) {
  const { pen, view, selection } = frame;
  const track = layer.tracks[lane.index];
  const dust = new Dust(view.left, view.right);
  if (track.density) {
    addBins(frame, layer, lane, dust);
  }
  pen.font = SMALL_FONT;
  for (const item of itemsTouching(track, view.from, view.to)) {
    // A cut edge lies just outside the plot, so that its outline does not look like the item's end.
    const left = Math.max(view.xOf(item.start), view.left - 1);
    const right = Math.min(view.xOf(item.end), view.right + 1);
    if (right - left >= LEAST_BOX_WIDTH) {
      drawBox(frame, lane, item, left, right - left);
    } else if (!layer.picked) { // a picked event is in the density already
      const colour = dustColour(frame, lane, item.id);
      dust.add(left, Math.max(right, left + LEAST_DUST_WIDTH), 1, colour, selection.isLit(item, lane));
    }
  }
  dust.draw(pen, lane.top + BOX_INSET);
  pen.globalAlpha = 1;
}

/**
 * addBins adds what Go has already reduced to density. A bin has no ids, so a selected range lights none.
 * @param {Frame} frame
 * @param {Layer} layer
 * @param {Lane} lane
 * @param {Dust} dust
 */
function addBins(frame, layer, lane, dust) {
  const { view, selection } = frame;
  const track = layer.tracks[lane.index];
  const first = Math.max(Math.floor((view.from - layer.start) / layer.bin), 0);
  const end = Math.min((view.to - layer.start) / layer.bin, track.density.length);
  for (let bin = first; bin < end; bin++) {
    const share = binShare(track, bin);
    if (share > 0) {
      const start = layer.start + bin * layer.bin;
      const colour = dustColour(frame, lane, binCause(track, bin));
      dust.add(view.xOf(start), view.xOf(start + layer.bin), share, colour, !selection.range);
    }
  }
}

/**
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {Item} item
 */
function drawBox(frame, lane, item, left, width) {
  const { pen, theme, scene, selection } = frame;
  const top = lane.top + BOX_INSET;
  const isLit = selection.isLit(item, lane);
  const dimmed = lane.kind.holds === 'ops' ? DIM : HALF_DIM;
  const seam = width > SEAM.boxWiderThan ? SEAM.width : 0;
  pen.globalAlpha = 1;
  pen.fillStyle = theme.panel; // a dimmed box would show what another layer drew there
  pen.fillRect(left, top, width, BOX_HEIGHT);
  pen.globalAlpha = isLit ? 1 : dimmed;
  pen.fillStyle = boxColour(frame, lane, item);
  pen.fillRect(left, top, width - seam, BOX_HEIGHT);
  if (width > ITEM_NAME.boxWiderThan) {
    pen.fillStyle = (isLit && lane.kind.ink) || theme.ink;
    drawName(pen, scene.texts[item.name], left, top, width);
  }
  if (selection.isSameRange(item, lane)) {
    outline(pen, theme, lane, left, width);
  }
}

function drawName(pen, name, left, top, boxWidth) {
  const { padding, letterWidth, drop } = ITEM_NAME;
  const letters = Math.floor((boxWidth - 2 * padding) / letterWidth);
  const text = name.length > letters ? `${name.slice(0, letters - 1)}…` : name;
  const mostWidth = boxWidth - (2 * padding - 1);
  pen.fillText(text, left + padding, top + BOX_HEIGHT / 2 + drop, mostWidth);
}

/**
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {Item} item
 */
function boxColour({ scene, theme }, lane, item) {
  if (lane.kind.holds === 'gaps') {
    return CAUSE_COLOURS[scene.causes[item.id].name];
  }
  return lane.kind.colour ?? `hsl(${scene.hues[item.name]} ${theme.tint})`;
}

/**
 * dustColour has one colour for all names, whose hues would be noise at that size.
 * @param {Frame} frame
 * @param {Lane} lane
 * @param {number} [cause] It counts only in a lane of gaps.
 */
function dustColour({ scene, theme }, lane, cause) {
  if (lane.kind.holds === 'gaps') {
    return CAUSE_COLOURS[scene.causes[cause].name];
  }
  return lane.kind.colour ?? theme.nameless;
}

/**
 * Dust sums what is too narrow for a box per pixel, so that many short things do not look like one long one. Each
 * pixel becomes a bar as high as it is full, in the colour of its largest part.
 */
class Dust {
  constructor(plotLeft, plotRight) {
    this.plotLeft = plotLeft;
    this.plotRight = plotRight;
    /** @type {{filled: number, largestPart: number, colour: string, isLit: boolean}[]} By x, with holes. */
    this.pixels = [];
  }

  /** add fills a share, from 0 to 1, of the stretch from left to right. */
  add(left, right, share, colour, isLit) {
    const end = Math.min(right, this.plotRight);
    for (let x = Math.max(Math.floor(left), this.plotLeft); x < end; x++) {
      const part = (Math.min(right, x + 1) - Math.max(left, x)) * share;
      this.pixels[x] ??= { filled: 0, largestPart: part, colour, isLit };
      const pixel = this.pixels[x];
      pixel.filled += part;
      pixel.isLit ||= isLit;
      if (part > pixel.largestPart) {
        pixel.largestPart = part;
        pixel.colour = colour;
      }
    }
  }

  draw(pen, top) {
    this.pixels.forEach((pixel, x) => {
      const height = Math.max(Math.min(pixel.filled, 1) * BOX_HEIGHT, 1);
      pen.fillStyle = pixel.colour;
      pen.globalAlpha = pixel.isLit ? 1 : DIM;
      pen.fillRect(x, top + BOX_HEIGHT - height, 1, height);
    });
  }
}
