// The words, cards, figures and tables of a section.

/**
 * sectionContent lists all that comes under a section's heading.
 * @param {Section} section
 * @param {(table: Table) => TableSetting} settingOf
 * @param {(id: string) => HTMLElement} linkTo It makes a link to another section.
 */
function sectionContent(section, settingOf, linkTo) {
  const { verdict, replies, lead = [], text, warnings = [], cards, cardNote, findings } = section;
  const { figures = [], tables = [], notes = [] } = section;
  return [
    verdict && el('p.verdict', {}, verdict),
    replies && el('dl.replies', {}, replies.flatMap(reply => replyView(reply, linkTo))),
    ...lead.map(words => el('p', {}, prose(words))),
    text && textToCopy(text),
    ...warnings.map(warningView),
    cards && el('div.cards', {}, cards.map(cardView)),
    cardNote && el('p.note.card-note', {}, cardNote),
    findings && el('h2', {}, 'Findings'),
    ...(findings ?? []).map(findingView),
    ...figures.map(figureView),
    ...tables.map(table => tableView(table, settingOf(table))),
    ...notes.map(words => el('p.note', {}, prose(words))),
  ];
}

/** @param {Reply} reply */
function replyView({ question, texts, more }, linkTo) {
  const paragraphs = texts.map(words => el('p', {}, prose(words)));
  if (more) {
    paragraphs.at(-1).append(' ', linkTo(more));
  }
  return [el('dt', {}, question), el('dd', {}, paragraphs)];
}

/** @param {string[]} paragraphs */
function textToCopy(paragraphs) {
  const button = el('button.copy', {}, 'Copy');
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(paragraphs.join('\n\n'));
      button.textContent = 'Copied';
    } catch {
      button.textContent = 'The browser refused; select the text to copy it';
    }
  };
  return el('div.prose', {}, paragraphs.map(words => el('p', {}, words)), button);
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
