// The panel that says what is selected.

/** @typedef {[label: string, value: Child | Child[], isLong?: boolean]} Fact A long one has a line to itself. */

/** @typedef {(timeline: Timeline, hit: Hit) => Fact[]} FactsOf A fact that is false is left out. */

/** @type {Record<Holds, FactsOf>} */
const FACTS_OF = { ranges: rangeFacts, ops: opFacts, gaps: gapFacts, calls: plainFacts, other: plainFacts };

/** @param {Timeline} timeline */
function detailsView(timeline) {
  const { hit, stretch, range } = timeline.selection;
  if (!hit && !stretch) {
    return [el('p.note', {}, 'Nothing is selected.'), timelineHelp()];
  }
  const title = hit ? titleOf(timeline.scene, hit) : stretch.noun;
  const facts = hit ? FACTS_OF[hit.lane.kind.holds](timeline, hit) : timeFacts('Length', stretch);
  return [
    el('header', {},
      el('b', {}, breakable(title)),
      hit && el('span.note', {}, hit.lane.group),
      el('button', { onclick: () => timeline.frameSelection() }, 'Zoom to it'),
    ),
    el('dl', {}, facts.filter(Boolean).map(factView)),
    range?.caveat && el('p.caveat', {}, range.caveat),
  ];
}

/** @param {Fact} fact */
function factView([label, value, isLong]) {
  return el(isLong ? 'div.long' : 'div', {}, el('dt', {}, label), el('dd', {}, value));
}

/**
 * @param {Scene} scene
 * @param {Hit} hit
 */
function titleOf(scene, { item, lane }) {
  return lane.kind.holds === 'gaps' ? 'Gap: the GPU shows no work' : `${lane.kind.label} ${scene.texts[item.name]}`;
}

/**
 * tooltipOf says what its one time is of.
 * @param {Scene} scene
 * @param {Hit} hit
 */
function tooltipOf(scene, hit) {
  const { item, lane } = hit;
  const length = formatDuration(item.end - item.start);
  const words = { range: `${length} of wall time`, projection: `its GPU work spans ${length}` };
  if (lane.kind.holds === 'gaps') {
    return `Gap of ${length}, mostly because of ${scene.causes[item.id].phrase}`;
  }
  return `${titleOf(scene, hit)}: ${words[lane.class] ?? length}`;
}

/** @returns {Fact[]} */
function timeFacts(label, { start, end }) {
  return [[label, formatDuration(end - start)], ['Start', formatInstant(start)], ['End', formatInstant(end)]];
}

/** @type {FactsOf} */
function plainFacts(_, { item, lane }) {
  if (lane.class === 'mark') {
    return [['At', formatInstant(item.start)]];
  }
  // A row of waits may count only a part of its call.
  return timeFacts(lane.kind.holds === 'calls' ? 'Whole call' : 'Length', item);
}

/**
 * rangeFacts does not claim that a range owns no op where none was recorded.
 * @type {FactsOf}
 */
function rangeFacts({ selection }) {
  const { busy, work, owned, domain } = selection.range;
  const [wall, ...ends] = timeFacts('Wall time', selection.range);
  const ops = owned.reduce((sum, run) => sum + run.to - run.from, 0);
  return [
    wall,
    ['GPU time', busy === null ? el('span.unknown', {}, UNAVAILABLE) : formatDuration(busy)],
    ...ends,
    busy !== null && ['Owns', formatPlural(ops, 'op')],
    work && ['GPU work runs', `${formatInstant(work.start)} to ${formatInstant(work.end)}`],
    domain && ['Domain', domain],
  ];
}

/** @type {FactsOf} */
function opFacts(timeline, { item, lane }) {
  const { fullName, bytes, range, launch } = decodeOp(timeline.scene, item);
  return [
    ...timeFacts('Length', item),
    bytes > 0 && ['Size', formatPlural(bytes, 'byte')],
    ['Range', range ? breakable(range) : '(launched outside the selection)'],
    ['Launch', launch ? launchWords(timeline, launch, item, lane) : 'not recorded', true],
    fullName && ['Full name', el('code', {}, fullName), true],
  ];
}

function launchWords(timeline, launch, op, { pid }) {
  const call = hitOfJump(timeline.scene, { start: launch.start, end: launch.end, pid }, 'calls');
  const isTheLaunch = call?.lane.class === 'cuda' && call.item.start === launch.start;
  const lead = op.start - launch.start;
  const when = lead >= 0 ? `${formatDuration(lead)} before the op` : 'after the op, since the clocks disagree';
  return [
    eventLink(timeline, launch.name, isTheLaunch ? call : null),
    ` took ${formatDuration(launch.end - launch.start)}, and began at ${formatInstant(launch.start)}, ${when}`,
  ];
}

/** @type {FactsOf} */
function gapFacts(timeline, { item, lane }) {
  const { call, range, next, isCut, causes } = decodeGap(timeline.scene, item);
  const nextOp = hitOfJump(timeline.scene, { start: item.end, end: item.end, pid: lane.pid, id: lane.id }, 'ops');
  return [
    ...timeFacts(isCut ? 'Length inside the selection, which cuts it' : 'Length', item),
    call && ['In call', call],
    ['Range', breakable(range)],
    ['Causes', causes.map(({ phrase, time }) => `${formatDuration(time)}: ${phrase}`).join(' · '), true],
    ['Next op', eventLink(timeline, next, nextOp), true],
  ];
}

/** eventLink is only the name if the page does not hold the event. */
function eventLink(timeline, name, hit) {
  return hit ? el('button.event', { onclick: () => timeline.goTo(hit) }, name) : name;
}
