// The sidebar.

/**
 * @param {Page} page
 * @param {Run} run The one on show.
 * @param {Section} current
 */
function drawSidebar(page, run, current) {
  const nav = document.querySelector('nav');
  const hadFocus = [...nav.children].indexOf(document.activeElement);
  const link = section => {
    const href = hashOf({ section: section.id, isBase: isBaseRun(page, run) });
    return el('a', { href, 'aria-current': section === current ? 'page' : 'false' }, section.title);
  };
  // A job has sections about all its exports, and then those about one.
  const withSubject = (section, i) => {
    const isNew = i > 0 && section.subject !== run.sections[i - 1].subject;
    return [isNew && el('div.file', {}, section.subject), link(section)];
  };
  nav.replaceChildren();
  appendChildren(nav,
    el('div.brand', {}, 'nsysq'),
    page.before.map(link),
    page.runs.length > 1 ? runChooser(page, run, current) : el('div.file', {}, run.name),
    run.sections.flatMap(withSubject),
    el('hr'),
    page.after.map(link),
    el('footer', {}, page.version, el('button.theme', { onclick: toggleTheme }, 'Light / dark')),
  );
  /** @type {HTMLElement} */ (nav.children[hadFocus])?.focus();
}

function isBaseRun(page, run) {
  return run !== page.runs.at(-1);
}

/** runChooser stays in the section, if the other run has it too. */
function runChooser(page, run, current) {
  const options = page.runs.map(other => el('option', { selected: other === run }, other.name));
  const onchange = event => {
    const chosen = page.runs[event.target.selectedIndex];
    const section = chosen.sections.find(({ id }) => id === current.id) ?? chosen.sections[0];
    location.hash = hashOf({ section: section.id, isBase: isBaseRun(page, chosen) });
  };
  return el('select', { 'aria-label': 'Run', onchange }, options);
}
