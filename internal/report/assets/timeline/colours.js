// The timeline's colours. A canvas cannot use those of the style sheet.

const TIMELINE_THEMES = {
  light: { ink: '#1b2230', soft: '#5b6575', rule: '#e6e9ee', panel: '#fff', nameless: '#9aa8bb', tint: '42% 80%' },
  dark: { ink: '#e4e8ef', soft: '#9aa4b4', rule: '#2e343e', panel: '#1c2027', nameless: '#66748a', tint: '28% 36%' },
};

/** @typedef {typeof TIMELINE_THEMES.light} Theme */

/** A hue means what it does in the figures: see figure/meaning.go. */
const CAUSE_COLOURS = {
  host: '#f0e442',
  mpi: '#e3b5ce',
  wait: '#56b4e9',
  launch: '#ee8434',
  api: '#f3b98c',
  alloc: '#d9a066',
  load: '#fadfc9',
  os: '#35b88f',
  off_cpu: '#a6ddc9',
  queued: '#c9cdd3',
  profiler: '#8d939c',
  unknown: '#aab0b8',
};

const FULL_DETAIL_COLOUR = '#009e73';
const MEASURE_COLOUR = 'rgb(60 140 220 / 0.22)';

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
