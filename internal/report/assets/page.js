const page = JSON.parse(document.getElementById('data').textContent);
const root = document.documentElement;
let capture = page.captures.at(-1);
let timeline = null;
let views = new Map();

const sections = () => [...page.shared, ...capture.sections];

function warningView(text) {
  const colon = text.indexOf(': ');
  return el('p.warning', {}, el('b', {}, text.slice(0, colon)), prose(text.slice(colon + 2)));
}

function findingView(finding) {
  if (!finding.title) return el('p.empty', {}, finding.detail);
  return el('div.finding', {}, el('b', {}, finding.title), el('p', {}, finding.detail), el('span.note', {}, finding.value), el('p.note', {}, prose(finding.advice)));
}

// rowAction is what a click on a table's row does: open its code, or its stretch of the timeline.
function rowAction(section, node, row, table) {
  const cell = name => table.columns.findIndex(column => column.name === name);
  const file = table.name === 'lines' && row.c[cell('file')];
  if (file && section.files && Object.hasOwn(section.files, file)) {
    return () => {
      node.querySelector('.source')?.remove();
      const view = node.appendChild(sourceView(table, file, section.files[file], row.k[cell('line')]));
      (view.querySelector('.chosen') || view).scrollIntoView({ block: 'center' });
    };
  }
  if (row.j && capture.timeline && !page.shared.includes(section)) {
    return () => {
      location.hash = 'timeline';
      route();
      timeline.jump(...row.j, { gpu_gaps: 'gap', steps: 'range' }[table.name]);
    };
  }
  return null;
}

function sectionView(section) {
  const node = el('section', { 'data-id': section.id, hidden: true }, el('h1', {}, section.title, el('small', {}, page.shared.includes(section) ? page.title : capture.name)));
  if (section.id === 'timeline') {
    timeline = capture.timeline && new Timeline(capture.timeline);
    node.append(timeline ? timeline.node : el('p.empty', {}, 'Unavailable: there is no range and no GPU work to draw.'));
    return node;
  }
  const each = (list, view) => (list || []).map(view);
  const cards = each(section.cards, card => el('div.card', {}, el('span', {}, card.title), el(card.value === 'unavailable' ? 'b.unknown' : 'b', {}, card.value), el('span', {}, card.detail)));
  node.append(...[
    cards.length > 0 && el('div.cards', {}, cards),
    each(section.lead, text => el(cards.length ? 'p.note' : 'p', {}, prose(text))),
    section.findings && [el('h2', {}, 'Findings'), ...section.findings.map(findingView)],
    section.findings && section.warnings && el('h2', {}, 'Warnings'),
    each(section.warnings, warningView),
    each(section.figures, figure => el('figure', {}, el('figcaption', {}, figure.alt), el('img', { src: figure.source, alt: figure.alt }))),
    each(section.tables, table => tableView(table, row => rowAction(section, node, row, table))),
    each(section.notes, text => el('p.note', {}, prose(text))),
  ].flat().filter(Boolean));
  return node;
}

// viewOf builds a section when it is first needed, so that a large page opens at once.
function viewOf(section) {
  if (!views.has(section)) views.set(section, sectionView(section));
  return views.get(section);
}

function route() {
  const current = sections().find(section => '#' + section.id === location.hash) || sections()[0];
  if (!viewOf(current).hidden) return;
  document.querySelector('main').replaceChildren(...sections().filter(section => views.has(section)).map(viewOf));
  views.forEach((view, section) => { view.hidden = section !== current; });
  document.querySelectorAll('nav a').forEach(link => link.setAttribute('aria-current', link.hash === '#' + current.id ? 'page' : 'false'));
  scrollTo(0, 0);
  if (current.id === 'timeline') timeline?.canvas.focus({ preventScroll: true });
}

function setTheme(theme) {
  root.dataset.theme = theme;
  timeline?.draw();
}

function showCapture(index) {
  [capture, views, timeline] = [page.captures[index], new Map(), null];
  const link = section => el('a', { href: '#' + section.id }, section.title);
  document.querySelector('nav').replaceChildren(el('div.brand', {}, 'nsysq'), ...page.shared.map(link),
    page.captures.length > 1
      ? el('select', { 'aria-label': 'Export', onchange: event => showCapture(event.target.selectedIndex) },
        page.captures.map((other, i) => el('option', { selected: other === capture }, (i ? 'New: ' : 'Base: ') + other.name)))
      : el('div.file', {}, capture.name),
    ...capture.sections.map(link),
    el('footer', {}, page.version, el('button.theme', { onclick: () => setTheme(root.dataset.theme === 'dark' ? 'light' : 'dark') }, 'Light / dark')));
  route();
}

let themeOnScreen;
addEventListener('hashchange', route);
addEventListener('beforeprint', () => {
  document.querySelector('main').replaceChildren(...sections().map(viewOf));
  themeOnScreen = root.dataset.theme;
  setTheme('light');
});
addEventListener('afterprint', () => setTheme(themeOnScreen));
setTheme(matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
showCapture(page.captures.length - 1);
