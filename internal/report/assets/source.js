// A source file, with what each line costs in the margin.

const MARGIN_COLUMNS = ['kernel_ns', 'memcpy_ns', 'driver_ns'];

/**
 * @param {Table} table The table "lines".
 * @param {string} file
 * @param {string[]} lines The file's text.
 * @param {number} chosen The number of the line to mark.
 */
function sourceView(table, file, lines, chosen) {
  const margin = MARGIN_COLUMNS.map(name => columnIndex(table, name));
  const costs = rowsByLine(table, file);

  function lineView(text, i) {
    const number = i + 1;
    const row = costs.get(number);
    const cells = margin.map(k => el('td', {}, row && (row.c[k] ?? UNAVAILABLE)));
    const line = el('tr', {}, cells, el('td', {}, number), el('td.code', {}, el('code', {}, text)));
    line.classList.toggle('hot', row !== undefined);
    line.classList.toggle('chosen', number === chosen);
    return line;
  }

  const headings = margin.map(k => el('th', { title: table.columns[k].doc }, table.columns[k].title));
  const head = el('thead', {}, el('tr', {}, headings, el('th', {}, 'Line'), el('th')));
  const listing = el('table', {}, head, el('tbody', {}, lines.map(lineView)));
  return el('div.source', {}, el('h2', {}, file), el('div.scroll', {}, listing));
}

/**
 * @param {Table} table
 * @returns {Map<number, Row>}
 */
function rowsByLine(table, file) {
  const fileColumn = columnIndex(table, 'file');
  const lineColumn = columnIndex(table, 'line');
  const rows = table.rows.filter(row => row.c[fileColumn] === file);
  return new Map(rows.map(row => [row.k[lineColumn], row]));
}
