// The address says what is on show, so that reloading, Back and a link that is sent all lead there:
//
//   report.html#timeline?run=base&from=1000000&to=2500000

/** Browsers refuse to change the address as often as a wheel turns. */
const ADDRESS_DELAY_MS = 150;

/**
 * @typedef {object} Address
 * @property {string} section An id.
 * @property {boolean} isBase Whether it is about the base of a comparison, and not the new run.
 * @property {?{from: number, to: number}} [zoom]
 */

/** @returns {Address} */
function readAddress() {
  const [section, query = ''] = location.hash.slice(1).split('?');
  const values = new URLSearchParams(query);
  const from = Number.parseFloat(values.get('from'));
  const to = Number.parseFloat(values.get('to'));
  const isZoom = Number.isFinite(to - from) && from < to;
  return { section, isBase: values.get('run') === 'base', zoom: isZoom ? { from, to } : null };
}

/** @param {Address} address */
function hashOf({ section, isBase, zoom }) {
  const values = new URLSearchParams();
  if (isBase) {
    values.set('run', 'base');
  }
  if (zoom) {
    values.set('from', String(Math.round(zoom.from)));
    values.set('to', String(Math.round(zoom.to)));
  }
  return values.size > 0 ? `#${section}?${values}` : `#${section}`;
}

let zoomTimer;

/** noteZoomSoon adds no step to the history. It does nothing if the reader has gone elsewhere by then. */
function noteZoomSoon(zoom) {
  const { hash } = location;
  clearTimeout(zoomTimer);
  zoomTimer = setTimeout(() => {
    if (location.hash === hash) {
      history.replaceState(null, '', hashOf({ ...readAddress(), zoom }));
    }
  }, ADDRESS_DELAY_MS);
}
