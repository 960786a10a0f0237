// The toolbar above the timeline's canvas, and the legend below it.

const BUTTON_ZOOM = 2;

/**
 * @param {Scene} scene
 * @param {TimelineView} view
 * @param {HTMLElement} scaleNote
 */
function timelineToolbar(scene, view, scaleNote) {
  return el('div.toolbar', {},
    el('button', { title: 'Zoom in', onclick: () => view.zoom(1 / BUTTON_ZOOM) }, '+'),
    el('button', { title: 'Zoom out', onclick: () => view.zoom(BUTTON_ZOOM) }, '−'),
    el('button', { title: 'Show all', onclick: () => view.fit() }, 'Fit'),
    scene.places.length > 0 && placeChooser(scene.places, view),
    scaleNote,
  );
}

/**
 * @param {Place[]} places
 * @param {TimelineView} view
 */
function placeChooser(places, view) {
  const prompt = el('option', {}, 'Go to full detail…');
  const options = places.map(place => el('option', {}, place.title));
  const onchange = event => {
    const place = places[event.target.selectedIndex - 1]; // the prompt comes first
    if (place) {
      view.show(place.start, place.end);
    }
  };
  return el('select', { 'aria-label': 'Go to full detail', onchange }, prompt, options);
}

/** @param {TimelineView} view */
function describeScale(view) {
  const { bin } = view.layers()[0];
  const detail = bin === 0 ? 'every event' : `reduced detail, in bins of ${formatDuration(bin)}`;
  return `${formatDuration(view.length)} in view · ${detail}`;
}

/**
 * timelineLegend lists only the colours that occur.
 * @param {Scene} scene
 */
function timelineLegend(scene) {
  const occurs = kind => scene.lanes.some(lane => lane.kind === kind);
  const kinds = Object.values(LANE_KINDS).filter(kind => kind.colour && occurs(kind));
  const causes = causesOfGaps(scene);
  return el('div.legend', {},
    kinds.map(kind => swatch(kind.colour, kind.label)),
    causes.length > 0 && el('span.note', {}, 'Idle because of:'),
    causes.map(cause => swatch(CAUSE_COLOURS[cause], cause)),
  );
}

/** @param {Scene} scene */
function causesOfGaps(scene) {
  const lanes = scene.lanes.filter(lane => lane.kind.holds === 'gaps');
  const tracks = scene.layers.flatMap(layer => lanes.map(lane => layer.tracks[lane.index]));
  const occurs = id => tracks.some(track => track.items.some(gap => gap.id === id));
  return scene.causes.filter((_, id) => occurs(id));
}

function swatch(colour, text) {
  return el('span', {}, el('i', { style: `background:${colour}` }), text);
}
