// A table that can be searched, sorted, folded and saved.

const FIRST_ROWS = 15;
const FIRST_TREE_ROWS = 30;
const PRINTED_ROWS = 40;
const MOST_ROWS_WITHOUT_SEARCH = 5;
const DEEPEST_INDENT = 14;

/** With more columns than this, a table is printed smaller. */
const MOST_COLUMNS_IN_PRINT = 8;

/**
 * What a table needs to know of the page around it.
 * @typedef {object} TableSetting
 * @property {string[]} origin The start of its CSV file's name.
 * @property {(row: Row) => ?(() => void)} actionOf What a click on a row does, if anything.
 * @property {string} invitation The words for that.
 */

/** @type {Grid[]} All that are built. */
const grids = [];

/** printTables lays the tables out for paper, or for the screen again. */
function printTables(isPrinted) {
  for (const grid of grids) {
    grid.isPrinted = isPrinted;
    grid.draw();
  }
}

/**
 * @param {Table} table
 * @param {TableSetting} setting
 */
function tableView(table, setting) {
  const header = el('header', {}, el('h2', {}, table.title));
  const box = el('div.table', { 'data-table': table.name }, header);
  if (table.rows.length === 0) {
    box.append(el('p.empty', {}, prose(table.empty)));
    return box;
  }
  const grid = new Grid(table, setting);
  grids.push(grid);
  const hasLinks = table.rows.some(setting.actionOf);
  appendChildren(header, hasLinks && el('span.note.invitation', {}, setting.invitation), grid.controls());
  const definitions = el('details', {}, el('summary', {}, 'What the columns mean'), grid.definitions);
  box.append(grid.body, grid.footer, definitions);
  return box;
}

/** Grid is the part of a table's view that changes. Every change draws it anew. Columns go by their index, k. */
class Grid {
  /**
   * @param {Table} table
   * @param {TableSetting} setting
   */
  constructor(table, setting) {
    this.table = table;
    this.setting = setting;
    /** @type {Arrangement} */
    this.arrangement = { sortColumn: null, descending: true, search: '', closed: new Set() };
    this.showsAllColumns = false;
    this.isPrinted = false;
    this.rowLimit = table.tree ? FIRST_TREE_ROWS : FIRST_ROWS;
    this.body = el('div.scroll');
    this.footer = el('footer');
    this.definitions = el('dl');
    this.csvButton = el('button.csv');
    this.draw();
  }

  controls() {
    const { table } = this;
    return [
      table.rows.length > MOST_ROWS_WITHOUT_SEARCH && this.searchBox(),
      table.shown.length < table.columns.length && this.columnsButton(),
      this.csvButton,
    ];
  }

  searchBox() {
    const oninput = event => {
      this.arrangement.search = searchable(event.target.value);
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
    return el('button.columns', { onclick }, label());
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
    redrawnButton.focus({ preventScroll: true });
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
    const { table, isPrinted } = this;
    const everyColumn = this.showsAllColumns && !isPrinted ? nameFirst(table, [...table.columns.keys()]) : null;
    const listed = arrangeRows(table, this.arrangement, everyColumn ?? table.shown);
    const shown = listed.slice(0, isPrinted ? Math.max(this.rowLimit, PRINTED_ROWS) : this.rowLimit);
    const columns = everyColumn ?? briefColumns(table, shown.map(node => node.row));

    const head = el('thead', {}, el('tr', {}, columns.map(k => this.heading(k))));
    const rows = el('tbody', {}, shown.map(node => this.line(node, columns)));
    this.body.replaceChildren(el(columns.length > MOST_COLUMNS_IN_PRINT ? 'table.wide' : 'table', {}, head, rows));
    this.definitions.replaceChildren(...columns.flatMap(k => columnDefinition(table.columns[k])));
    this.drawFooter(columns, shown, listed.length);
    this.offerCSV(listed);
  }

  /** @param {RowNode[]} shown */
  drawFooter(columns, shown, listed) {
    const notes = tableNotes(this.table, columns, shown.map(node => node.row));
    if (this.isPrinted) {
      notes.unshift(...this.printNotes(shown.length, listed));
    }
    this.footer.replaceChildren(...notes.map(note => el('p.note', {}, note)));
    if (listed > shown.length) {
      this.footer.prepend(el('button', { onclick: () => this.showAllRows() }, `Show all ${formatCount(listed)} rows`));
    }
  }

  /** printNotes say what the controls would, which paper lacks. */
  printNotes(shown, listed) {
    const { search } = this.arrangement;
    return [
      search !== '' && `Only the rows that match “${search}”.`,
      listed > shown && `The first ${formatCount(shown)} of ${formatCount(listed)} rows; “Show all” prints them all.`,
      this.showsAllColumns && 'Only the main columns fit on paper.',
    ].filter(Boolean);
  }

  /** @param {RowNode[]} listed */
  offerCSV(listed) {
    const matching = this.arrangement.search === '' ? null : listed.map(node => node.row);
    const offer = csvOffer(this.table, this.setting.origin, matching);
    this.csvButton.textContent = offer.label;
    this.csvButton.onclick = () => downloadCSV(offer.fileName, offer.text());
  }

  heading(k) {
    const column = this.table.columns[k];
    const properties = { title: column.doc, 'data-column': column.name, onclick: () => this.sortBy(k) };
    // A header with buttons in it is not repeated on the next page.
    const label = el(this.isPrinted ? 'span' : 'button', {}, column.title);
    const cell = el(column.text ? 'th.text' : 'th', properties, label);
    if (this.arrangement.sortColumn === k) {
      cell.setAttribute('aria-sort', this.arrangement.descending ? 'descending' : 'ascending');
    }
    return cell;
  }

  /** @param {RowNode} node */
  line(node, columns) {
    const { row } = node;
    const line = el('tr', {}, columns.map(k => cellView(this.table.columns[k], row.c[k])));
    this.decorateName(line.firstElementChild, node, columns);
    const action = this.setting.actionOf(row);
    if (action) {
      makeLink(line, action);
    }
    return line;
  }

  /**
   * decorateName adds to a row's first cell its full name or domain, its footnote marks, and its place in the tree.
   * @param {RowNode} node
   */
  decorateName(cell, node, columns) {
    const { row } = node;
    const fullName = row.c[columnIndex(this.table, 'full_name')];
    if (fullName) {
      cell.title = fullName;
    }
    const name = cell.querySelector('.words') ?? cell;
    const domain = columnIndex(this.table, 'domain');
    if (this.table.shown.includes(domain) && !columns.includes(domain) && row.c[domain]?.trim()) {
      name.append(' ', el('span.domain', { title: 'NVTX domain' }, row.c[domain]));
    }
    if (row.m) {
      const title = row.m.map(mark => this.table.footnotes[mark - 1]).join(' ');
      name.append(el('sup', { title }, row.m.join(',')));
    }
    if (this.table.tree) {
      const depth = Math.min(row.d ?? 0, DEEPEST_INDENT);
      cell.prepend(this.twist(node));
      cell.classList.add('branch');
      cell.style.setProperty('--depth', String(depth));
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
      notes.push([el('sup', {}, mark), ' ', ...prose(text)]);
    }
  }
  const withUnknowns = columns.filter(k => rows.some(row => row.c[k] === null));
  const reasons = withUnknowns.map(k => table.columns[k].unknown).filter(Boolean);
  for (const reason of new Set(reasons)) {
    notes.push(`Unavailable: ${reason}.`);
  }
  return notes;
}
