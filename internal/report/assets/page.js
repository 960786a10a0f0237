// The sidebar, the choice of section and export, the theme and printing. This script comes last, and starts the page.

const TIMELINE_ID = 'timeline';

/** The class of the lane in which a table's rows can be found. Those of other tables are only brought into view. */
const LANE_CLASS_OF_TABLE = { gpu_gaps: 'gap', steps: 'range' };

/** @type {Page} */
const page = JSON.parse(document.getElementById('data').textContent);

/** @type {Capture} The export on show. */
let capture;

/** @type {?Timeline} Its timeline, once that section is built. */
let timeline = null;

/** @type {Map<Section, HTMLElement>} The sections that are built. */
const views = new Map();

function allSections() {
  return [...page.shared, ...capture.sections];
}

function isShared(section) {
  return page.shared.includes(section);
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
  const subject = isShared(section) ? page.title : capture.name;
  const heading = el('h1', {}, section.title, el('small', {}, subject));
  const view = el('section', { 'data-id': section.id, hidden: true }, heading);
  if (section.id === TIMELINE_ID) {
    view.append(buildTimeline());
  } else {
    appendChildren(view, sectionContent(section, (table, row) => rowAction(section, table, row)));
  }
  return view;
}

function buildTimeline() {
  if (!capture.timeline) {
    return el('p.empty', {}, 'Unavailable: there is no range and no GPU work to draw.');
  }
  timeline = new Timeline(capture.timeline);
  return timeline.node;
}

/**
 * rowAction is what a click on a table's row does: open its code, or its stretch of the timeline.
 * @param {Section} section
 * @param {Table} table
 * @param {Row} row
 */
function rowAction(section, table, row) {
  if (table.name === 'lines' && section.files) {
    const file = row.c[columnIndex(table, 'file')];
    if (file && Object.hasOwn(section.files, file)) {
      return () => showSource(section, table, file, row.k[columnIndex(table, 'line')]);
    }
  }
  if (row.j && capture.timeline && !isShared(section)) {
    return () => showInTimeline(table, row);
  }
  return null;
}

function showSource(section, table, file, line) {
  const view = viewOf(section);
  const source = sourceView(table, file, section.files[file], line);
  view.querySelector('.source')?.remove();
  view.append(source);
  const target = source.querySelector('.chosen') ?? source;
  target.scrollIntoView({ block: 'center' });
}

function showInTimeline(table, row) {
  location.hash = TIMELINE_ID;
  route(); // the hashchange event would come too late
  const [start, end] = row.j;
  timeline.jump(start, end, LANE_CLASS_OF_TABLE[table.name]);
}

/** route shows the section that the address names, or else the first. */
function route() {
  const sections = allSections();
  const current = sections.find(section => location.hash === `#${section.id}`) ?? sections[0];
  if (!viewOf(current).hidden) {
    return;
  }
  const built = sections.filter(section => views.has(section));
  document.querySelector('main').replaceChildren(...built.map(viewOf));
  for (const [section, view] of views) {
    view.hidden = section !== current;
  }
  for (const link of document.querySelector('nav').querySelectorAll('a')) {
    link.setAttribute('aria-current', link.hash === `#${current.id}` ? 'page' : 'false');
  }
  scrollTo(0, 0);
  if (current.id === TIMELINE_ID) {
    timeline?.canvas.focus({ preventScroll: true });
  }
}

function showCapture(index) {
  capture = page.captures[index];
  timeline = null;
  views.clear();
  drawSidebar();
  route();
}

function drawSidebar() {
  const link = section => el('a', { href: `#${section.id}` }, section.title);
  document.querySelector('nav').replaceChildren(
    el('div.brand', {}, 'nsysq'),
    ...page.shared.map(link),
    page.captures.length > 1 ? captureChooser() : el('div.file', {}, capture.name),
    ...capture.sections.map(link),
    el('footer', {}, page.version, el('button.theme', { onclick: toggleTheme }, 'Light / dark')),
  );
}

function captureChooser() {
  const options = page.captures.map((other, i) => {
    const side = i === 0 ? 'Base' : 'New';
    return el('option', { selected: other === capture }, `${side}: ${other.name}`);
  });
  return el('select', { 'aria-label': 'Export', onchange: event => showCapture(event.target.selectedIndex) }, options);
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  timeline?.draw();
}

function toggleTheme() {
  setTheme(currentTheme() === 'dark' ? 'light' : 'dark');
}

/** On paper, every section is shown, and in the light theme. */
function listenForPrinting() {
  let themeOnScreen;
  addEventListener('beforeprint', () => {
    document.querySelector('main').replaceChildren(...allSections().map(viewOf));
    themeOnScreen = currentTheme();
    setTheme('light');
  });
  addEventListener('afterprint', () => setTheme(themeOnScreen));
}

addEventListener('hashchange', route);
listenForPrinting();
setTheme(matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
showCapture(page.captures.length - 1);
