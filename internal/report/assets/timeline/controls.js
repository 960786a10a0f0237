// The toolbar and the notes above the timeline's lanes, and the legend below them.

const BUTTON_ZOOM = 2;

/** @param {Timeline} timeline */
function timelineToolbar(timeline) {
  const { scene, view, finder, scaleNote } = timeline;
  return el('div.toolbar', {},
    el('button', { title: 'Zoom in', onclick: () => view.zoom(1 / BUTTON_ZOOM) }, '+'),
    el('button', { title: 'Zoom out', onclick: () => view.zoom(BUTTON_ZOOM) }, '−'),
    el('button', { title: 'Show all', onclick: () => view.fit() }, 'Fit'),
    finder.node,
    scene.places.length > 0 && placeChooser(timeline),
    scaleNote,
  );
}

/** @param {Timeline} timeline */
function placeChooser(timeline) {
  const { places } = timeline.scene;
  const prompt = el('option', {}, 'Go to full detail…');
  const options = places.map(place => el('option', {}, place.title));
  const onchange = event => {
    const place = places[event.target.selectedIndex - 1]; // the prompt comes first
    if (place) {
      timeline.view.show(place.start, place.end);
      event.target.selectedIndex = 0; // so that the same place can be chosen again
      timeline.focus();
    }
  };
  return el('select', { 'aria-label': 'Go to full detail', onchange }, prompt, options);
}

/**
 * timelineNotes folds the warnings, which every other section shows in full, to leave the room to the lanes.
 * @param {Scene} scene
 * @param {string[]} warnings
 */
function timelineNotes(scene, warnings) {
  const codes = warnings.map(warning => warning.split(':')[0]);
  const summary = el('summary', {}, `${formatPlural(warnings.length, 'warning')}: ${codes.join(', ')}`);
  return el('div.notes', {},
    scene.notes.length > 0 && el('p.note', {}, scene.notes.join(' ')),
    warnings.length > 0 && el('details', {}, summary, warnings.map(warningView)),
  );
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
    causes.map(cause => swatch(CAUSE_COLOURS[cause.name], cause.name, cause.phrase)),
  );
}

/** @param {Scene} scene */
function causesOfGaps(scene) {
  const lanes = scene.lanes.filter(lane => lane.kind.holds === 'gaps');
  const tracks = scene.layers.flatMap(layer => lanes.map(lane => layer.tracks[lane.index]));
  const occurs = id => tracks.some(track => track.items.some(gap => gap.id === id));
  return scene.causes.filter((_, id) => occurs(id));
}

function swatch(colour, text, title = '') {
  return el('span', { title }, el('i', { style: `background:${colour}` }), text);
}
