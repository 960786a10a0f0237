// The columns and cells of a table.

/** What stands in a cell whose value is unknown. */
const UNAVAILABLE = 'unavailable';

/** However narrow the table, a text gets so many letters a line. A long one gets more, to keep its row low. */
const LEAST_LETTERS = { usual: 20, long: 60, longFrom: 150 };

/**
 * namingColumn is the one that says what a row is about, or -1.
 * @param {Table} table
 */
function namingColumn(table) {
  return table.columns.findIndex(column => column.name === 'name' || column.name === 'location');
}

/**
 * briefColumns drops those that are empty in some rows, and puts the name first, where it can stay in view. Few ranges
 * have a domain, so that stands beside the name.
 * @param {Table} table
 * @param {Row[]} rows
 */
function briefColumns(table, rows) {
  const isBlank = k => rows.length > 0 && rows.every(row => row.c[k]?.trim() === '');
  return nameFirst(table, table.shown.filter(k => !isBlank(k) && table.columns[k].name !== 'domain'));
}

/**
 * @param {Table} table
 * @param {number[]} columns
 */
function nameFirst(table, columns) {
  const name = namingColumn(table);
  const namesRows = table.shown.includes(name);
  return namesRows ? [name, ...columns.filter(k => k !== name)] : columns;
}

/** @param {Column} column */
function cellView(column, text) {
  if (text === null) {
    return el(column.text ? 'td.text.unknown' : 'td.unknown', { title: column.unknown ?? '' }, UNAVAILABLE);
  }
  if (!column.text) {
    return el('td', {}, text);
  }
  const { usual, long, longFrom } = LEAST_LETTERS;
  const letters = text.length >= longFrom ? long : Math.min(text.length, usual);
  return el('td.text', {}, el('span.words', { style: `--letters:${letters}ch` }, breakable(text)));
}

/** @param {Column} column */
function columnDefinition(column) {
  return [el('dt', {}, column.title), el('dd', {}, el('code', {}, column.name), ' ', prose(column.doc))];
}

/** makeLink lets a click or Enter on a row run an action. */
function makeLink(line, action) {
  line.className = 'link';
  line.tabIndex = 0;
  line.onclick = event => {
    const selectsText = !getSelection().isCollapsed && line.contains(getSelection().anchorNode);
    if (!event.target.closest('button') && !selectsText) {
      action();
    }
  };
  line.onkeydown = event => {
    if (event.key === 'Enter' && event.target === line) {
      action();
    }
  };
}
