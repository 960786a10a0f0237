// From the packed numbers that Go writes to items that can be searched by time.

const NUMBERS_PER_SLICE = 4;
const FULL_DENSITY = 9;
const FIRST_CAUSE_LETTER = 'a'.charCodeAt(0);

/**
 * A range, an op, a call, a mark or a gap.
 * @typedef {object} Item
 * @property {number} start
 * @property {number} end
 * @property {number} reach The latest end of this item and all before it in its track.
 * @property {number} name An index of Scene.texts.
 * @property {number} id A range's key in Layer.ranges, an op's place in launch order, or a gap's index of Scene.causes.
 * @property {number[]} [details] Those of an op or a gap, still packed.
 */

/** @typedef {{items: Item[], density?: string, causes?: string}} Track One lane of one layer, sorted by start. */

/** @typedef {Omit<PackedLayer, 'tracks'> & {tracks: Track[]}} Layer */

/**
 * All that there is to draw. It never changes. There is a hue for each text, and the height is the canvas's.
 * @typedef {Omit<Picture, 'lanes' | 'layers'> & {lanes: Lane[], layers: Layer[], hues: number[], height: number}} Scene
 */

/**
 * @param {Picture} picture
 * @returns {Scene}
 */
function decodePicture(picture) {
  const { lanes, height } = layOutLanes(picture.lanes);
  const layers = picture.layers.map(decodeLayer);
  return { ...picture, lanes, height, layers, hues: picture.texts.map(hueOf) };
}

/**
 * @param {PackedLayer} layer
 * @returns {Layer}
 */
function decodeLayer(layer) {
  const tracks = layer.tracks.map(({ slices, details, density, causes }) => {
    return { items: decodeSlices(slices, details, layer.start), density, causes };
  });
  return { ...layer, tracks };
}

/** @returns {Item[]} */
function decodeSlices(slices, details, layerStart) {
  const items = [];
  let start = layerStart;
  let reach = -Infinity;
  for (let i = 0; i < slices.length; i += NUMBERS_PER_SLICE) {
    start += slices[i];
    const end = start + slices[i + 1];
    reach = Math.max(reach, end);
    items.push({ start, end, reach, name: slices[i + 2], id: slices[i + 3], details: details?.[items.length] });
  }
  return items;
}

// The next three undo what details.go packs. A text that is absent has the index -1, and so is undefined.

/**
 * decodeRange serves a projection too. The GPU time is null if it is unknown, and the work null if there is none.
 * @param {Scene} scene
 * @param {Hit} hit
 */
function decodeRange({ texts }, { item, layer }) {
  const [start, wall, domain, caveat, busy, workOffset, workLength, ...bounds] = layer.ranges[item.id];
  const workStart = start + workOffset;
  // The bounds [3, 5, 9, 10] stand for ops 3, 4 and 9.
  const owned = [];
  for (let i = 0; i < bounds.length; i += 2) {
    owned.push({ from: bounds[i], to: bounds[i + 1] });
  }
  return {
    start,
    end: start + wall,
    domain: texts[domain] ?? '',
    caveat: texts[caveat],
    busy: busy < 0 ? null : busy,
    work: workLength > 0 ? { start: workStart, end: workStart + workLength } : null,
    owned,
  };
}

/**
 * decodeOp has no range for one that was launched outside the selection.
 * @param {Scene} scene
 * @param {Item} item
 */
function decodeOp({ texts }, item) {
  const [fullName, bytes, range, call, lead, callLength] = item.details;
  const start = item.start - lead;
  const launch = call === undefined ? null : { name: texts[call], start, end: start + callLength };
  return { fullName: texts[fullName], bytes, range: texts[range], launch };
}

/**
 * fullNameOf is an index of Scene.texts.
 * @param {Item} op
 */
function fullNameOf(op) {
  return op.details[0];
}

/**
 * decodeGap has the largest cause first.
 * @param {Scene} scene
 * @param {Item} item
 */
function decodeGap({ texts, causes }, item) {
  const [call, range, next, isCut, ...pairs] = item.details;
  const parts = [];
  for (let i = 0; i < pairs.length; i += 2) {
    parts.push({ ...causes[pairs[i]], time: pairs[i + 1] });
  }
  parts.sort((a, b) => b.time - a.time);
  return { call: texts[call], range: texts[range], next: texts[next], isCut: isCut === 1, causes: parts };
}

/**
 * binShare is how full a bin is, from 0 to 1.
 * @param {Track} track
 */
function binShare(track, bin) {
  return Number(track.density[bin]) / FULL_DENSITY;
}

/**
 * binCause is an index of Scene.causes, or undefined in a track that has no gaps.
 * @param {Track} track
 */
function binCause(track, bin) {
  return track.causes ? track.causes.charCodeAt(bin) - FIRST_CAUSE_LETTER : undefined;
}

/**
 * itemsTouching yields the items that touch [from, to]. Ends are not sorted, but reaches are:
 *
 *   items   0–9  2–3  4–5  12–14
 *   reach    9    9    9    14      From 10, the search skips three items; from 7, none, since the first is still open.
 *
 * @param {Track} track
 */
function* itemsTouching({ items }, from, to) {
  for (let i = firstReaching(items, from); i < items.length && items[i].start <= to; i++) {
    if (items[i].end >= from) {
      yield items[i];
    }
  }
}

/** @param {Item[]} items */
function firstReaching(items, time) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].reach < time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}
