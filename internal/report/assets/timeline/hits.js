// Finding items: under a point, at a time, and beside another.

/** How many pixels a click may miss an item by. */
const HIT_SLACK = 2;

/** @typedef {{item: Item, lane: Lane, layer: Layer}} Hit An item, and where it was found. */

/**
 * hitAtPoint finds the item under a point of the canvas; of several, the one drawn last.
 * @param {Scene} scene
 * @param {TimelineView} view
 * @returns {?Hit}
 */
function hitAtPoint(scene, view, x, y) {
  const lane = laneAt(scene.lanes, y);
  if (!lane || x < view.left) {
    return null;
  }
  const lastWithin = slack => view.layers().flatMap(layer => {
    const items = itemsTouching(layer.tracks[lane.index], view.timeAt(x - slack), view.timeAt(x + slack));
    return [...items].map(item => ({ item, lane, layer }));
  }).at(-1);
  return lastWithin(0) ?? lastWithin(HIT_SLACK) ?? null;
}

/** @type {WeakMap<Lane, Hit[]>} */
const hitsOfLanes = new WeakMap();

/**
 * hitsIn lists all that the page holds of a lane, by start. An event that several layers have is there once.
 * @param {Scene} scene
 * @param {Lane} lane
 * @returns {Hit[]}
 */
function hitsIn(scene, lane) {
  if (!hitsOfLanes.has(lane)) {
    const all = scene.layers.flatMap(layer => layer.tracks[lane.index].items.map(item => ({ item, lane, layer })));
    all.sort((a, b) => a.item.start - b.item.start || a.item.end - b.item.end || a.item.name - b.item.name);
    hitsOfLanes.set(lane, all.filter((hit, i) => i === 0 || !isSameEvent(hit.item, all[i - 1].item)));
  }
  return hitsOfLanes.get(lane);
}

/** isSameEvent does not go by identity, since each layer has an item of its own for the same event. */
function isSameEvent(a, b) {
  return a.start === b.start && a.end === b.end && a.name === b.name;
}

/**
 * eventLanes are those in which each event stands once: all but the projections.
 * @param {Scene} scene
 * @param {Holds} holds
 */
function eventLanes(scene, holds) {
  return scene.lanes.filter(lane => lane.kind.holds === holds && lane.class !== 'projection');
}

/**
 * hitOfJump finds the event that starts at a time. A step's row goes on past its range, and a wait's may end before
 * its call, so the end only decides among several. A call that the selection cuts began earlier.
 * @param {Scene} scene
 * @param {Jump} jump
 * @param {Holds} holds
 * @returns {?Hit}
 */
function hitOfJump(scene, { start, end, pid, id }, holds) {
  const lanes = eventLanes(scene, holds).filter(lane => (pid ?? lane.pid) === lane.pid && (id ?? lane.id) === lane.id);
  const touching = hitsAt(scene, lanes, start);
  const starting = touching.filter(({ item }) => item.start === start);
  const around = holds === 'calls' ? touching.find(({ item }) => item.end >= end) : undefined;
  return starting.find(({ item }) => item.end === end) ?? starting[0] ?? around ?? null;
}

/**
 * liesInRange tells whether a range of its process with that name is open as an item starts.
 * @param {Scene} scene
 * @param {Hit} hit
 */
function liesInRange(scene, { item, lane: { pid } }, name) {
  const lanes = eventLanes(scene, 'ranges').filter(lane => lane.pid === pid);
  return hitsAt(scene, lanes, item.start).some(hit => scene.texts[hit.item.name] === name && hit.item.end > item.start);
}

/**
 * hitsAt lists what touches a time in some lanes, in any layer.
 * @param {Scene} scene
 * @param {Lane[]} lanes
 * @returns {Hit[]}
 */
function hitsAt(scene, lanes, time) {
  return lanes.flatMap(lane => scene.layers.flatMap(layer => {
    return [...itemsTouching(layer.tracks[lane.index], time, time)].map(item => ({ item, lane, layer }));
  }));
}

/**
 * hitAlong is the next item in a lane or, with a direction of -1, the one before.
 * @param {Scene} scene
 * @param {Hit} hit
 */
function hitAlong(scene, hit, direction) {
  const hits = hitsIn(scene, hit.lane);
  return hits[hits.findIndex(({ item }) => isSameEvent(item, hit.item)) + direction] ?? hit;
}

/**
 * hitAcross is the item nearest to a time, in the first of some lanes that has any in view.
 * @param {Scene} scene
 * @param {TimelineView} view
 * @param {Lane[]} lanes
 * @returns {?Hit}
 */
function hitAcross(scene, view, lanes, time) {
  const distance = ({ item }) => Math.max(item.start - time, time - item.end + 1, 0);
  for (const lane of lanes) {
    const inView = hitsIn(scene, lane).filter(({ item }) => view.overlaps(item));
    if (inView.length > 0) {
      return inView.reduce((nearest, hit) => (distance(hit) < distance(nearest) ? hit : nearest));
    }
  }
  return null;
}
