// From the packed numbers that Go writes to items that can be searched by time.

const NUMBERS_PER_SLICE = 4;
const FULL_DENSITY = 9;
const FIRST_CAUSE_LETTER = 'a'.charCodeAt(0);

/**
 * A range, an op or a gap.
 * @typedef {object} Item
 * @property {number} start
 * @property {number} end
 * @property {number} reach The latest end of this item and all before it in its track.
 * @property {number} name An index of Scene.names.
 * @property {number} id A range's key in Layer.owns, an op's place in launch order, or a gap's index of Scene.causes.
 */

/** @typedef {{items: Item[], density?: string, causes?: string}} Track One lane of one layer, sorted by start. */

/** @typedef {Omit<PackedLayer, 'tracks'> & {tracks: Track[]}} Layer */

/**
 * All that there is to draw. It never changes. There is a hue for each name, and the height is the canvas's.
 * @typedef {Omit<Picture, 'lanes' | 'layers'> & {lanes: Lane[], layers: Layer[], hues: number[], height: number}} Scene
 */

/**
 * @param {Picture} picture
 * @returns {Scene}
 */
function decodePicture(picture) {
  const { lanes, height } = layOutLanes(picture.lanes);
  const layers = picture.layers.map(decodeLayer);
  return { ...picture, lanes, height, layers, hues: picture.names.map(hueOf) };
}

/**
 * @param {PackedLayer} layer
 * @returns {Layer}
 */
function decodeLayer(layer) {
  const tracks = layer.tracks.map(({ slices, density, causes }) => {
    return { items: decodeSlices(slices, layer.start), density, causes };
  });
  return { ...layer, tracks };
}

/** @returns {Item[]} */
function decodeSlices(slices, layerStart) {
  const items = [];
  let start = layerStart;
  let reach = -Infinity;
  for (let i = 0; i < slices.length; i += NUMBERS_PER_SLICE) {
    start += slices[i];
    const end = start + slices[i + 1];
    reach = Math.max(reach, end);
    items.push({ start, end, reach, name: slices[i + 2], id: slices[i + 3] });
  }
  return items;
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
