// A table that can be searched, sorted, folded and saved.

const FIRST_ROWS = 15;
const FIRST_TREE_ROWS = 30;
const MOST_ROWS_WITHOUT_SEARCH = 5;
const INDENT_PIXELS = 16;
const DEEPEST_INDENT = 14;
const DOWNLOAD_LIFETIME_MS = 10_000;

/** What stands in a cell whose value is unknown. */
const UNAVAILABLE = 'unavailable';

/** @typedef {(row: Row) => ?(() => void)} RowActions What a click on a row does, if anything. */

/**
 * @param {Table} table
 * @param {RowActions} actionOf
 */
function tableView(table, actionOf) {
  const header = el('header', {}, el('h2', {}, table.title));
  const box = el('div.table', { 'data-table': table.name }, header);
  if (table.rows.length === 0) {
    box.append(el('p.empty', {}, prose(table.empty)));
    return box;
  }
  const grid = new Grid(table, actionOf);
  appendChildren(header, grid.controls());
  const definitions = el('details', {}, el('summary', {}, 'What the columns mean'), grid.definitions);
  box.append(grid.body, grid.footer, definitions);
  return box;
}

/** Grid is the part of a table's view that changes. Every change draws it anew. Columns go by their index, k. */
class Grid {
  /**
   * @param {Table} table
   * @param {RowActions} actionOf
   */
  constructor(table, actionOf) {
    this.table = table;
    this.actionOf = actionOf;
    /** @type {Arrangement} */
    this.arrangement = { sortColumn: null, descending: true, search: '', closed: new Set() };
    this.showsAllColumns = false;
    this.rowLimit = table.tree ? FIRST_TREE_ROWS : FIRST_ROWS;
    this.body = el('div.scroll');
    this.footer = el('footer');
    this.definitions = el('dl');
    this.draw();
  }

  get columns() {
    return this.showsAllColumns ? [...this.table.columns.keys()] : this.table.shown;
  }

  controls() {
    const { table } = this;
    return [
      table.rows.length > MOST_ROWS_WITHOUT_SEARCH && this.searchBox(),
      table.shown.length < table.columns.length && this.columnsButton(),
      csvButton(table),
    ];
  }

  searchBox() {
    const oninput = event => {
      this.arrangement.search = event.target.value.toLowerCase();
      this.draw();
    };
    return el('input', { type: 'search', placeholder: 'Search', 'aria-label': `Search ${this.table.title}`, oninput });
  }

  columnsButton() {
    const label = () => (this.showsAllColumns ? 'Fewer columns' : 'All columns');
    const onclick = event => {
      this.showsAllColumns = !this.showsAllColumns;
      event.target.textContent = label();
      this.draw();
    };
    return el('button', { onclick }, label());
  }

  /** sortBy starts numbers from the largest and words from A, and turns the order round the next time. */
  sortBy(k) {
    const { arrangement } = this;
    if (arrangement.sortColumn === k) {
      arrangement.descending = !arrangement.descending;
    } else {
      arrangement.sortColumn = k;
      arrangement.descending = !this.table.columns[k].text;
    }
    this.draw();
    /** @type {HTMLElement} */
    const redrawnButton = this.body.querySelector('th[aria-sort] button');
    redrawnButton.focus();
  }

  toggle(row) {
    const { closed } = this.arrangement;
    if (closed.has(row)) {
      closed.delete(row);
    } else {
      closed.add(row);
    }
    this.draw();
  }

  showAllRows() {
    this.rowLimit = Infinity;
    this.draw();
  }

  draw() {
    const { table, columns } = this;
    const listed = arrangeRows(table, this.arrangement);
    const shown = listed.slice(0, this.rowLimit);
    const head = el('thead', {}, el('tr', {}, columns.map(k => this.heading(k))));
    const rows = el('tbody', {}, shown.map(node => this.line(node, columns)));
    this.body.replaceChildren(el('table', {}, head, rows));

    const notes = tableNotes(table, columns, shown.map(node => node.row));
    this.footer.replaceChildren(...notes.map(note => el('p.note', {}, note)));
    if (listed.length > shown.length) {
      const label = `Show all ${formatCount(listed.length)} rows`;
      this.footer.prepend(el('button', { onclick: () => this.showAllRows() }, label));
    }
    this.definitions.replaceChildren(...columns.flatMap(k => columnDefinition(table.columns[k])));
  }

  heading(k) {
    const column = this.table.columns[k];
    const properties = { title: column.doc, 'data-column': column.name, onclick: () => this.sortBy(k) };
    const cell = el(column.text ? 'th.text' : 'th', properties, el('button', {}, column.title));
    if (this.arrangement.sortColumn === k) {
      cell.setAttribute('aria-sort', this.arrangement.descending ? 'descending' : 'ascending');
    }
    return cell;
  }

  /** @param {RowNode} node */
  line(node, columns) {
    const { row } = node;
    const nameColumn = namingColumn(this.table, columns);
    const line = el('tr');
    for (const k of columns) {
      const cell = cellView(this.table.columns[k], row.c[k]);
      if (k === nameColumn && row.c[k] !== null) {
        this.decorateName(cell, node);
      }
      line.append(cell);
    }
    const action = this.actionOf(row);
    if (action) {
      makeLink(line, action);
    }
    return line;
  }

  /**
   * decorateName adds a row's footnote marks, and its place in the tree.
   * @param {RowNode} node
   */
  decorateName(cell, node) {
    const { row } = node;
    if (row.m) {
      const title = row.m.map(mark => this.table.footnotes[mark - 1]).join(' ');
      cell.append(el('sup', { title }, row.m.join(',')));
    }
    if (this.table.tree) {
      const depth = Math.min(row.d ?? 0, DEEPEST_INDENT);
      cell.prepend(this.twist(node));
      cell.style.paddingLeft = `${INDENT_PIXELS * (depth + 1)}px`;
    }
  }

  /**
   * twist is the triangle that opens and closes a row, or a blank of its width.
   * @param {RowNode} node
   */
  twist({ row, children }) {
    if (children.length === 0) {
      return el('span.twist');
    }
    const isOpen = !this.arrangement.closed.has(row);
    return el('button.twist', { 'aria-expanded': String(isOpen), onclick: () => this.toggle(row) }, isOpen ? '▾' : '▸');
  }
}

/**
 * namingColumn picks, of the columns shown, the one that says what a row is about.
 * @param {Table} table
 */
function namingColumn(table, columns) {
  return columns.find(k => table.columns[k].name === 'name') ?? columns.find(k => table.columns[k].text) ?? columns[0];
}

/** @param {Column} column */
function cellView(column, text) {
  if (text === null) {
    return el(column.text ? 'td.text.unknown' : 'td.unknown', { title: column.unknown ?? '' }, UNAVAILABLE);
  }
  if (column.text) {
    return el('td.text', {}, el('span.clip', { title: text }, text));
  }
  return el('td', {}, text);
}

/** makeLink lets a click or Enter on a row run an action. Every other key is cancelled there. */
function makeLink(line, action) {
  line.className = 'link';
  line.tabIndex = 0;
  line.onclick = action;
  line.onkeydown = event => {
    if (event.key === 'Enter') {
      action();
    } else {
      event.preventDefault();
    }
  };
}

/** @param {Column} column */
function columnDefinition(column) {
  return [el('dt', {}, column.title), el('dd', {}, el('code', {}, column.name), ' ', prose(column.doc))];
}

/**
 * tableNotes explains the rows that are missing, and the marks and unknown cells of those on show.
 * @param {Table} table
 * @param {number[]} columns
 * @param {Row[]} rows
 */
function tableNotes(table, columns, rows) {
  const notes = [];
  if (rows.length === 0) {
    notes.push('No row matches.');
  }
  if (table.total > table.rows.length) {
    const held = `${formatCount(table.rows.length)} of ${formatCount(table.total)}`;
    notes.push(`The page holds the first ${held} rows; the command line gives all.`);
  }
  for (const [i, text] of (table.footnotes ?? []).entries()) {
    const mark = i + 1;
    if (rows.some(row => row.m?.includes(mark))) {
      notes.push([el('sup', {}, mark), ` ${text}`]);
    }
  }
  const withUnknowns = columns.filter(k => rows.some(row => row.c[k] === null));
  const reasons = withUnknowns.map(k => table.columns[k].unknown).filter(Boolean);
  for (const reason of new Set(reasons)) {
    notes.push(`Unavailable: ${reason}.`);
  }
  return notes;
}

/**
 * csvButton says so, in its label and in the file's name, if the CSV lacks rows.
 * @param {Table} table
 */
function csvButton(table) {
  const isCut = table.csvRows < table.total;
  const label = isCut ? `CSV (first ${formatCount(table.csvRows)})` : 'CSV';
  const fileName = isCut ? `${table.name}-first-${table.csvRows}.csv` : `${table.name}.csv`;
  return el('button.csv', { onclick: () => downloadCSV(fileName, table.csv) }, label);
}

function downloadCSV(fileName, text) {
  const href = URL.createObjectURL(new Blob([text], { type: 'text/csv' }));
  el('a', { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_LIFETIME_MS);
}
