// Finding items, and what selecting one lights up.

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
  if (!lane || x < GUTTER) {
    return null;
  }
  const layer = view.layerAt(view.timeAt(x));
  const track = layer.tracks[lane.index];
  const lastWithin = slack => [...itemsTouching(track, view.timeAt(x - slack), view.timeAt(x + slack))].at(-1);
  const item = lastWithin(0) ?? lastWithin(HIT_SLACK);
  return item ? { item, lane, layer } : null;
}

/**
 * hitOfRow finds the item that a table's row stands for. A step's row goes on to the end of its GPU work, past that
 * of its range, so only a gap's end must match.
 * @param {Lane[]} lanes Those to look in.
 * @param {Layer} layer
 * @returns {?Hit}
 */
function hitOfRow(lanes, layer, start, end) {
  for (const lane of lanes) {
    for (const item of itemsTouching(layer.tracks[lane.index], start, start)) {
      if (item.start === start && (lane.kind.holds !== 'gaps' || item.end === end)) {
        return { item, lane, layer };
      }
    }
  }
  return null;
}

/**
 * @param {Scene} scene
 * @param {Hit} hit
 */
function describeHit(scene, { item, lane }) {
  const length = formatDuration(item.end - item.start);
  return `${lane.kind.label} ${scene.names[item.name]}: ${length}, from ${formatInstant(item.start)}`;
}

/**
 * ownedRuns pairs up the bounds of a range's op ids: [3, 5, 9, 10] stands for ops 3, 4 and 9.
 * @param {Hit} hit
 */
function ownedRuns({ item, layer }) {
  const bounds = layer.owns[item.id] ?? [];
  const runs = [];
  for (let i = 0; i < bounds.length; i += 2) {
    runs.push({ from: bounds[i], to: bounds[i + 1] });
  }
  return runs;
}

/** TimelineSelection is one item or none. A range dims all but itself, its GPU span and the ops that it owns. */
class TimelineSelection {
  /** @param {?Hit} hit */
  constructor(hit) {
    this.hit = hit;
    this.isRange = hit?.lane.kind.holds === 'ranges';
    this.owned = this.isRange ? ownedRuns(hit) : [];
  }

  /**
   * @param {Item} item
   * @param {Lane} lane
   */
  isLit(item, lane) {
    if (!this.isRange) {
      return true;
    }
    if (lane.kind.holds === 'ops') {
      return this.owned.some(run => run.from <= item.id && item.id < run.to);
    }
    return this.isSameRange(item, lane);
  }

  /**
   * isOutlined does not go by identity, since each layer has an item of its own for the same event.
   * @param {Item} item
   * @param {Lane} lane
   */
  isOutlined(item, lane) {
    if (this.isRange) {
      return this.isSameRange(item, lane);
    }
    return this.hit !== null && lane === this.hit.lane && item.start === this.hit.item.start;
  }

  isSameRange(item, lane) {
    return lane.kind.holds === 'ranges' && item.id === this.hit.item.id;
  }

  /**
   * describe needs a selected item. Where no op was recorded, it does not claim that a range owns none.
   * @param {Scene} scene
   */
  describe(scene) {
    const description = describeHit(scene, this.hit);
    if (!this.isRange || !scene.lanes.some(lane => lane.kind.holds === 'ops')) {
      return description;
    }
    const ops = this.owned.reduce((sum, run) => sum + run.to - run.from, 0);
    return `${description}; owns ${formatCount(ops)} ${ops === 1 ? 'op' : 'ops'}`;
  }
}
