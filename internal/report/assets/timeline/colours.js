// The timeline's colours. A canvas cannot use those of the style sheet.

const TIMELINE_THEMES = {
  light: { ink: '#1b2230', soft: '#5b6575', rule: '#e6e9ee', panel: '#fff', nameless: '#9aa8bb', tint: '42% 80%' },
  dark: { ink: '#e4e8ef', soft: '#9aa4b4', rule: '#2e343e', panel: '#1c2027', nameless: '#66748a', tint: '28% 36%' },
};

/** @typedef {typeof TIMELINE_THEMES.light} Theme */

const CAUSE_COLOURS = {
  unknown: '#9aa0a8',
  queued: '#b9a3e3',
  profiler: '#6b7280',
  load: '#a0714f',
  wait: '#cc79a7',
  launch: '#e3cf3c',
  alloc: '#8aa63a',
  api: '#4fb8b0',
  os: '#d55e00',
  off_cpu: '#7d3c6b',
  host: '#ef8a86',
  mpi: '#2b3f9e',
};

const FULL_DETAIL_COLOUR = '#009e73';

/** Steps of about the golden angle put the hues of similar names far apart. */
const HUE_STEP = 137;

/** hueOf hashes a name, so that it has the same colour in every report. */
function hueOf(name) {
  let hash = 7;
  for (const character of name) {
    hash = (hash * 31 + character.codePointAt(0)) % 997;
  }
  return (hash * HUE_STEP) % 360;
}
