// What the keys do while the timeline is on show, wherever the focus is.

const KEY_ZOOM = 0.6;
const KEY_PAN = 0.2;

/** @type {{keys: string[], run: (timeline: Timeline) => void}[]} */
const KEY_BINDINGS = [
  { keys: ['ArrowUp', 'w', '+', '='], run: timeline => timeline.view.zoom(KEY_ZOOM) },
  { keys: ['ArrowDown', 's', '-'], run: timeline => timeline.view.zoom(1 / KEY_ZOOM) },
  { keys: ['ArrowLeft', 'a'], run: timeline => timeline.view.pan(-KEY_PAN) },
  { keys: ['ArrowRight', 'd'], run: timeline => timeline.view.pan(KEY_PAN) },
  { keys: ['0'], run: timeline => timeline.view.fit() },
  { keys: ['Shift+ArrowLeft'], run: timeline => selectAlong(timeline, -1) },
  { keys: ['Shift+ArrowRight'], run: timeline => selectAlong(timeline, 1) },
  { keys: ['Shift+ArrowUp'], run: timeline => selectAcross(timeline, -1) },
  { keys: ['Shift+ArrowDown'], run: timeline => selectAcross(timeline, 1) },
  { keys: ['f'], run: timeline => timeline.frameSelection() },
  { keys: ['Escape'], run: timeline => timeline.select(null) },
  { keys: ['/'], run: timeline => timeline.finder.box.focus() },
  { keys: ['n'], run: timeline => timeline.finder.step(1) },
  { keys: ['N'], run: timeline => timeline.finder.step(-1) },
];

function timelineHelp() {
  /** @type {Fact[]} */
  const hints = [
    ['Zoom', 'Ctrl + wheel, pinch, or ↑ ↓; 0 shows all'],
    ['Pan', 'drag, or ← →'],
    ['Select', 'click, or Shift + arrows; a range lights up its ops'],
    ['Zoom to it', 'double-click, or f'],
    ['Measure', 'drag on the ruler, or Shift + drag'],
    ['Find', '/, then n and N'],
  ];
  return el('dl.help', {}, hints.map(factView));
}

/**
 * @param {Timeline} timeline
 * @param {KeyboardEvent} event
 */
function handleTimelineKey(timeline, event) {
  const isTyping = /** @type {HTMLElement} */ (event.target).matches('input, select');
  const isTheBrowsers = event.ctrlKey || event.metaKey || event.altKey;
  const key = event.shiftKey && event.key.startsWith('Arrow') ? `Shift+${event.key}` : event.key;
  const binding = KEY_BINDINGS.find(({ keys }) => keys.includes(key));
  if (binding && !isTyping && !isTheBrowsers) {
    event.preventDefault();
    binding.run(timeline);
  }
}

/** selectAlong moves in a lane. With nothing selected, it and selectAcross take the first item in view. */
function selectAlong(timeline, direction) {
  const { scene, view, selection } = timeline;
  timeline.follow(selection.hit ? hitAlong(scene, selection.hit, direction) : firstInView(scene, view));
}

function selectAcross(timeline, direction) {
  const { scene, view, selection: { hit } } = timeline;
  if (!hit) {
    timeline.follow(firstInView(scene, view));
    return;
  }
  const { index } = hit.lane;
  const lanes = direction > 0 ? scene.lanes.slice(index + 1) : scene.lanes.slice(0, index).reverse();
  timeline.follow(hitAcross(scene, view, lanes, Math.max(hit.item.start, view.from)) ?? hit);
}

function firstInView(scene, view) {
  return hitAcross(scene, view, scene.lanes, view.from);
}
