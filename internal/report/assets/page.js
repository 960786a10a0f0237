// The choice of section and run, the theme and printing. This script comes last, and starts the page.

const TIMELINE_ID = 'timeline';

/** @type {Page} */
const page = JSON.parse(document.getElementById('data').textContent);

/** @type {{run: Run, section: Section}} What is on show. */
let current;

/** @type {Map<Section, HTMLElement>} The sections that are built. */
const views = new Map();

/** @type {Map<Run, Timeline>} */
const timelines = new Map();

/** @type {Map<Section, number>} How far each was scrolled, so that Back returns to the row that was clicked. */
const scrolled = new Map();

/** shownTimeline is undefined in any other section. */
function shownTimeline() {
  return current.section.id === TIMELINE_ID ? timelines.get(current.run) : undefined;
}

/** viewOf builds a section when it is first needed, so that a large page opens at once. */
function viewOf(section) {
  if (!views.has(section)) {
    views.set(section, sectionView(section));
  }
  return views.get(section);
}

/** @param {Section} section */
function sectionView(section) {
  const run = page.runs.find(({ sections }) => sections.includes(section)) ?? null;
  const linkTo = id => {
    const { title } = run.sections.find(other => other.id === id);
    return el('a.more', { href: hashOf({ section: id, isBase: isBaseRun(page, run) }) }, `${title} →`);
  };
  const content = section.id === TIMELINE_ID
    ? timelineContent(section, run)
    : sectionContent(section, table => tableSetting(section, run, table), linkTo);
  return el('section', { 'data-id': section.id, hidden: true },
    el('h1', {}, section.title, ' ', el('small', {}, section.subject)),
    section.selection && el('p.selection', {}, section.selection),
    content,
  );
}

/**
 * @param {Section} section
 * @param {Run} run
 */
function timelineContent(section, run) {
  if (!run.timeline) {
    return [el('p.empty', {}, 'Unavailable: there is no range and no GPU work to draw.')];
  }
  const onMove = ({ from, to }) => {
    if (shownTimeline() === timeline) {
      noteZoomSoon({ from, to });
    }
  };
  const timeline = new Timeline(run.timeline, section.warnings ?? [], onMove);
  timelines.set(run, timeline);
  return [timeline.node];
}

function openTimeline() {
  history.pushState(null, '', hashOf({ section: TIMELINE_ID, isBase: isBaseRun(page, current.run) }));
  route();
  return shownTimeline();
}

/** route shows what the address names, or else the first section. */
function route() {
  const address = readAddress();
  const run = address.isBase ? page.runs[0] : page.runs.at(-1);
  const sections = [...page.before, ...run.sections, ...page.after];
  const section = sections.find(({ id }) => id === address.section) ?? sections[0];
  if (current) {
    scrolled.set(current.section, scrollY);
    viewOf(current.section).hidden = true;
  }
  current = { run, section };
  drawSidebar(page, run, section);
  showCurrent();

  const timeline = shownTimeline();
  if (timeline) {
    const { from, to } = address.zoom ?? timeline.view;
    timeline.view.show(from, to);
    timeline.focus();
  }
}

function showCurrent() {
  const view = viewOf(current.section);
  view.hidden = false;
  document.querySelector('main').replaceChildren(view);
  scrollTo(0, scrolled.get(current.section) ?? 0);
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  for (const timeline of timelines.values()) {
    timeline.draw();
  }
}

function toggleTheme() {
  setTheme(currentTheme() === 'dark' ? 'light' : 'dark');
}

/** On paper, every section of every run is shown, and in the light theme. */
function listenForPrinting() {
  let themeOnScreen;
  addEventListener('beforeprint', () => {
    scrolled.set(current.section, scrollY);
    const all = [...page.before, ...page.runs.flatMap(run => run.sections), ...page.after];
    document.querySelector('main').replaceChildren(...all.map(viewOf));
    printTables(true);
    themeOnScreen = currentTheme();
    setTheme('light');
  });
  addEventListener('afterprint', () => {
    printTables(false);
    showCurrent();
    setTheme(themeOnScreen);
  });
}

history.scrollRestoration = 'manual';
addEventListener('hashchange', route);
addEventListener('keydown', event => shownTimeline() && handleTimelineKey(shownTimeline(), event));
listenForPrinting();
setTheme(matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
route();
