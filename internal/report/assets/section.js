// The words, cards, figures and tables of a section.

/**
 * sectionContent lists all that comes under a section's heading.
 * @param {Section} section
 * @param {(table: Table, row: Row) => ?(() => void)} actionOf What a click on a row does, if anything.
 */
function sectionContent(section, actionOf) {
  const { cards = [], lead = [], findings = [], warnings = [], figures = [], tables = [], notes = [] } = section;
  const hasCards = cards.length > 0;
  const hasFindings = findings.length > 0;
  return [
    hasCards && el('div.cards', {}, cards.map(cardView)),
    ...lead.map(text => el(hasCards ? 'p.note' : 'p', {}, prose(text))),
    hasFindings && el('h2', {}, 'Findings'),
    ...findings.map(findingView),
    hasFindings && warnings.length > 0 && el('h2', {}, 'Warnings'),
    ...warnings.map(warningView),
    ...figures.map(figureView),
    ...tables.map(table => tableView(table, row => actionOf(table, row))),
    ...notes.map(text => el('p.note', {}, prose(text))),
  ];
}

/** @param {Card} card */
function cardView(card) {
  const value = el(card.value === UNAVAILABLE ? 'b.unknown' : 'b', {}, card.value);
  return el('div.card', {}, el('span', {}, card.title), value, el('span', {}, card.detail));
}

/** @param {Card} finding One without a title only says that nothing was found. */
function findingView(finding) {
  if (!finding.title) {
    return el('p.empty', {}, finding.detail);
  }
  return el('div.finding', {},
    el('b', {}, finding.title),
    el('p', {}, finding.detail),
    el('span.note', {}, finding.value),
    el('p.note', {}, prose(finding.advice)),
  );
}

function warningView(warning) {
  const separator = ': ';
  const at = warning.indexOf(separator);
  const code = warning.slice(0, at);
  const text = warning.slice(at + separator.length);
  return el('p.warning', {}, el('b', {}, code), prose(text));
}

/** @param {Figure} figure */
function figureView({ source, alt }) {
  return el('figure', {}, el('figcaption', {}, alt), el('img', { src: source, alt }));
}
