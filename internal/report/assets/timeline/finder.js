// Finding ranges, ops, calls and marks by name, one after another.

/** @type {Holds[]} */
const FOUND_BY_NAME = ['ranges', 'ops', 'calls'];

class TimelineFinder {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    /** @type {Hit[]} By start. */
    this.matches = [];
    /** The index of the match that is shown, or -1 before the first. */
    this.position = -1;
    this.box = /** @type {HTMLInputElement} */ (el('input', {
      type: 'search',
      placeholder: 'Find by name',
      'aria-label': 'Find by name',
      oninput: () => this.findTyped(),
      onkeydown: event => this.onKeyDown(event),
    }));
    this.count = el('span.note.count', { 'aria-live': 'polite' });
    this.node = el('div.finder', {},
      this.box,
      el('button.previous', { title: 'The match before', onclick: () => this.step(-1) }, 'Previous'),
      el('button.next', { title: 'The next match', onclick: () => this.step(1) }, 'Next'),
      this.count,
    );
  }

  /** findTyped takes any part of a name or full name, in any letter case. */
  findTyped() {
    const { scene } = this.timeline;
    const typed = this.box.value.trim().toLowerCase();
    const fits = scene.texts.map(text => text.toLowerCase().includes(typed));
    const fitsFullName = ({ item, lane }) => lane.kind.holds === 'ops' && fits[fullNameOf(item)];
    const marks = scene.lanes.filter(lane => lane.class === 'mark');
    const lanes = [...FOUND_BY_NAME.flatMap(holds => eventLanes(scene, holds)), ...marks];
    this.collect(typed === '' ? [] : lanes, hit => fits[hit.item.name] || fitsFullName(hit));
  }

  /**
   * findExactly goes to the first event that a table's row stands for: of a row in a tree, the first that lies inside
   * the ranges above it.
   * @param {{name: string, holds: Holds, domain?: string, inside: string[]}} wanted
   */
  findExactly({ name, holds, domain, inside }) {
    const { scene } = this.timeline;
    const isInDomain = hit => holds !== 'ranges' || decodeRange(scene, hit).domain === domain;
    const isCounted = hit => holds !== 'ops' || decodeOp(scene, hit.item).range !== undefined;
    this.box.value = name;
    const matches = hit => scene.texts[hit.item.name] === name && isInDomain(hit) && isCounted(hit);
    this.collect(eventLanes(scene, holds), matches);
    this.timeline.select(null);
    const first = this.matches.findIndex(hit => inside.every(outer => liesInRange(scene, hit, outer)));
    this.show(Math.max(first, 0));
  }

  /**
   * @param {Lane[]} lanes
   * @param {(hit: Hit) => boolean} matches
   */
  collect(lanes, matches) {
    this.matches = lanes.flatMap(lane => hitsIn(this.timeline.scene, lane).filter(matches));
    this.matches.sort((a, b) => a.item.start - b.item.start);
    this.position = -1;
    this.showCount();
  }

  clear() {
    this.box.value = '';
    this.findTyped();
  }

  /** step goes round at either end. */
  step(direction) {
    const { length } = this.matches;
    const from = this.position < 0 && direction < 0 ? 0 : this.position;
    this.show((from + direction + length) % length);
  }

  show(position) {
    if (this.matches.length > 0) {
      this.position = position;
      this.showCount();
      this.timeline.goTo(this.matches[position]);
    }
  }

  /** showCount does not pass off what the timeline holds as all that there is. */
  showCount() {
    const total = formatCount(this.matches.length);
    const count = this.position < 0 ? `${total} found` : `${formatCount(this.position + 1)} of ${total}`;
    const among = this.timeline.scene.reduced ? ' among those drawn singly' : ' in the timeline';
    this.count.textContent = this.box.value.trim() === '' ? '' : count + among;
  }

  /** @param {KeyboardEvent} event */
  onKeyDown(event) {
    if (event.key === 'Enter') {
      this.step(event.shiftKey ? -1 : 1);
    } else if (event.key === 'Escape') {
      event.preventDefault(); // which would clear the box
      this.timeline.focus();
    }
  }
}
