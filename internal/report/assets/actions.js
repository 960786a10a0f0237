// What a click on a table's row does: open its code, or find it in the timeline.

/**
 * @param {Section} section
 * @param {?Run} run Null for a section about all runs.
 * @param {Table} table
 * @returns {TableSetting}
 */
function tableSetting(section, run, table) {
  const origin = [section.subject, section.id];
  if (table.name === 'lines' && section.files) {
    return { origin, invitation: 'Click a row to see its code', actionOf: row => sourceAction(section, table, row) };
  }
  const leadsToTimeline = table.link.holds && run?.timeline;
  const names = new Set(leadsToTimeline ? run.timeline.texts : []);
  const actionOf = row => (leadsToTimeline ? timelineAction(table, row, names) : null);
  return { origin, invitation: 'Click a row to see it in the timeline', actionOf };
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
  const isInNoRange = domain === ' '; // the default domain is empty, and only that row has none at all
  if (!names.has(name) || isInNoRange) {
    return null;
  }
  return () => openTimeline().finder.findExactly({ name, holds, domain, inside: rowsAbove(table, row).map(nameOf) });
}
