// What a click on a table's row does: open its code, or find it in the timeline.

/** Go writes this for the row of what lies in no range. The default domain is the empty string. */
const NO_DOMAIN = ' ';

/**
 * @param {Section} section
 * @param {?Run} run Null for a section about all runs.
 * @param {Table} table
 * @returns {TableSetting}
 */
function tableSetting(section, run, table) {
  const origin = [section.subject, section.id];
  if (table.name === 'lines' && section.files) {
    const invitation = 'Underlined rows lead to their code';
    return { origin, invitation, actionOf: row => sourceAction(section, table, row) };
  }
  const leadsToTimeline = table.link.holds && run?.timeline;
  const names = new Set(leadsToTimeline ? run.timeline.texts : []);
  const actionOf = row => (leadsToTimeline ? timelineAction(table, row, names) : null);
  return { origin, invitation: 'Underlined rows lead to the timeline', actionOf };
}

function sourceAction(section, table, row) {
  const file = row.c[columnIndex(table, 'file')];
  if (!file || !Object.hasOwn(section.files, file)) {
    return null;
  }
  return () => {
    const view = viewOf(section);
    const source = sourceView(table, file, section.files[file], row.k[columnIndex(table, 'line')]);
    view.querySelector('.source')?.remove();
    view.append(source);
    const target = source.querySelector('.chosen') ?? source;
    target.scrollIntoView({ block: 'center' });
  };
}

/**
 * @param {Table} table
 * @param {Row} row
 * @param {Set<string>} names Those that the timeline has.
 */
function timelineAction(table, row, names) {
  const { holds, byName, noun } = table.link;
  if (!byName) {
    return () => openTimeline().jump(row.j, holds, noun);
  }
  const nameOf = ({ c }) => c[columnIndex(table, 'name')];
  const name = nameOf(row);
  const domain = row.c[columnIndex(table, 'domain')];
  const isInNoRange = domain === NO_DOMAIN;
  if (!names.has(name) || isInNoRange) {
    return null;
  }
  return () => openTimeline().finder.findExactly({ name, holds, domain, inside: rowsAbove(table, row).map(nameOf) });
}
