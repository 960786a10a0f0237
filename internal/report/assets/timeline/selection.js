// What is selected, and what that lights up.

/** @typedef {{start: number, end: number, noun: string}} Stretch What was measured, or what a row is about. */

/**
 * TimelineSelection is an item, a stretch, or nothing. A range dims all but itself, its GPU span and the ops that it
 * owns. It never changes: selecting makes a new one.
 */
class TimelineSelection {
  /**
   * @param {Scene} scene
   * @param {?Hit} hit
   * @param {?Stretch} stretch
   */
  constructor(scene, hit = null, stretch = null) {
    this.hit = hit;
    this.stretch = stretch;
    this.range = hit?.lane.kind.holds === 'ranges' ? decodeRange(scene, hit) : null;
  }

  /** extent is what to zoom to, or undefined. That of a range reaches to the end of its GPU work. */
  get extent() {
    const { range } = this;
    if (!range) {
      return this.hit?.item ?? this.stretch ?? undefined;
    }
    const work = range.work ?? range;
    return { start: Math.min(range.start, work.start), end: Math.max(range.end, work.end) };
  }

  /**
   * @param {Item} item
   * @param {Lane} lane
   */
  isLit(item, lane) {
    if (!this.range) {
      return true;
    }
    if (lane.kind.holds === 'ops') {
      return this.range.owned.some(run => run.from <= item.id && item.id < run.to);
    }
    return this.isSameRange(item, lane);
  }

  /** isSameRange is also true of the selected range's projections. */
  isSameRange(item, lane) {
    return this.range !== null && lane.kind.holds === 'ranges' && item.id === this.hit.item.id;
  }
}
