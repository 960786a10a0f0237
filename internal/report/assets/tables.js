const FIRST_ROWS = 15;

// tableView shows a table. activate(row) gives what a click on that row does, if anything.
function tableView(table, activate) {
  const box = el('div.table', { 'data-table': table.name });
  const header = el('header', {}, el('h2', {}, table.title));
  box.append(header);
  if (!table.rows.length) {
    box.append(el('p.empty', {}, prose(table.empty)));
    return box;
  }
  const state = { sort: -1, descending: true, search: '', wide: false, limit: table.tree ? 2 * FIRST_ROWS : FIRST_ROWS, closed: new Set() };
  const body = el('div.scroll');
  const footer = el('footer');
  const definitions = el('dl');
  const change = update => event => { update(event); draw(); };
  if (table.rows.length > 5) {
    header.append(el('input', { type: 'search', placeholder: 'Search', 'aria-label': 'Search ' + table.title,
      oninput: change(event => { state.search = event.target.value.toLowerCase(); }) }));
  }
  if (table.shown.length < table.columns.length) {
    header.append(el('button', { onclick: change(event => {
      state.wide = !state.wide;
      event.target.textContent = state.wide ? 'Fewer columns' : 'All columns';
    }) }, 'All columns'));
  }
  header.append(el('button.csv', { onclick: () => download(table) }, table.csvRows < table.total ? `CSV (first ${count(table.csvRows)})` : 'CSV'));
  box.append(body, footer, el('details', {}, el('summary', {}, 'What the columns mean'), definitions));

  function heading(k) {
    const column = table.columns[k];
    const cell = el(column.text ? 'th.text' : 'th', { title: column.doc, 'data-column': column.name }, el('button', {}, column.title));
    cell.onclick = () => {
      state.descending = state.sort === k ? !state.descending : !column.text;
      state.sort = k;
      draw();
      body.querySelector('th[aria-sort] button').focus();
    };
    if (state.sort === k) cell.setAttribute('aria-sort', state.descending ? 'descending' : 'ascending');
    return cell;
  }

  function line(node, columns) {
    const { row } = node;
    const named = columns.find(k => table.columns[k].name === 'name') ?? columns.find(k => table.columns[k].text) ?? columns[0];
    const tr = el('tr', {}, columns.map(k => {
      const column = table.columns[k];
      if (row.c[k] === null) return el(column.text ? 'td.text.unknown' : 'td.unknown', { title: column.unknown || '' }, 'unavailable');
      const cell = el(column.text ? 'td.text' : 'td', {}, column.text ? el('span.clip', { title: row.c[k] }, row.c[k]) : row.c[k]);
      if (k === named && row.m) cell.append(el('sup', { title: row.m.map(n => table.footnotes[n - 1]).join(' ') }, row.m.join(',')));
      if (k === named && table.tree) {
        const closed = state.closed.has(row);
        cell.prepend(node.children.length
          ? el('button.twist', { 'aria-expanded': String(!closed), onclick: change(() => state.closed.delete(row) || state.closed.add(row)) }, closed ? '▸' : '▾')
          : el('span.twist'));
        cell.style.paddingLeft = 16 + 16 * Math.min(row.d || 0, 14) + 'px';
      }
      return cell;
    }));
    const action = activate(row, table);
    if (action) {
      Object.assign(tr, { className: 'link', tabIndex: 0, onclick: action, onkeydown: event => event.key === 'Enter' && action() });
    }
    return tr;
  }

  function draw() {
    const columns = state.wide ? table.columns.map((_, k) => k) : table.shown;
    const nodes = arrange(table, state);
    const shown = nodes.slice(0, state.limit);
    body.replaceChildren(el('table', {}, el('thead', {}, el('tr', {}, columns.map(heading))), el('tbody', {}, shown.map(node => line(node, columns)))));
    const notes = [];
    if (!nodes.length) notes.push('No row matches.');
    if (table.total > table.rows.length) notes.push(`The page holds the first ${count(table.rows.length)} of ${count(table.total)} rows; the command line gives all.`);
    (table.footnotes || []).forEach((text, i) => shown.some(({ row }) => row.m?.includes(i + 1)) && notes.push([el('sup', {}, i + 1), ' ' + text]));
    const reasons = new Set(columns.filter(k => shown.some(({ row }) => row.c[k] === null)).map(k => table.columns[k].unknown).filter(Boolean));
    reasons.forEach(reason => notes.push(`Unavailable: ${reason}.`));
    footer.replaceChildren(...notes.map(note => el('p.note', {}, note)));
    if (nodes.length > shown.length) {
      footer.prepend(el('button', { onclick: change(() => { state.limit = Infinity; }) }, `Show all ${count(nodes.length)} rows`));
    }
    definitions.replaceChildren(...columns.flatMap(k => [el('dt', {}, table.columns[k].title), el('dd', {}, el('code', {}, table.columns[k].name), ' ', prose(table.columns[k].doc))]));
  }
  draw();
  return box;
}

// arrange filters and sorts the rows. A tree keeps the rows above a match, and sorts among siblings.
function arrange(table, state) {
  const root = { children: [] };
  const above = [root];
  for (const row of table.rows) {
    const node = { row, children: [] };
    above.length = (row.d || 0) + 1;
    above.at(-1).children.push(node);
    above.push(node);
  }
  const k = state.sort;
  const order = ({ row: a }, { row: b }) => {
    if (a.c[k] === null || b.c[k] === null) return (a.c[k] === null) - (b.c[k] === null);
    const rising = table.columns[k].text ? a.c[k].localeCompare(b.c[k], 'en', { numeric: true }) : a.k[k] - b.k[k];
    return state.descending ? -rising : rising;
  };
  const matches = row => table.columns.some((column, i) => column.text && column.name !== 'path' && row.c[i]?.toLowerCase().includes(state.search));
  const flatten = parent => (k < 0 ? parent.children : parent.children.sort(order)).flatMap(node => {
    const below = state.closed.has(node.row) && !state.search ? [] : flatten(node);
    return !state.search || below.length || matches(node.row) ? [node, ...below] : [];
  });
  return flatten(root);
}

function download(table) {
  const href = URL.createObjectURL(new Blob([table.csv], { type: 'text/csv' }));
  el('a', { href, download: table.name + (table.csvRows < table.total ? `-first-${table.csvRows}` : '') + '.csv' }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10000);
}

// sourceView shows a file with each line's cells from table lines in the margin.
function sourceView(table, file, lines, chosen) {
  const index = name => table.columns.findIndex(column => column.name === name);
  const margin = ['kernel_ns', 'memcpy_ns', 'driver_ns'].map(index);
  const costs = new Map(table.rows.filter(row => row.c[index('file')] === file).map(row => [row.k[index('line')], row]));
  return el('div.source', {}, el('h2', {}, file), el('div.scroll', {}, el('table', {},
    el('thead', {}, el('tr', {}, margin.map(k => el('th', { title: table.columns[k].doc }, table.columns[k].title)), el('th', {}, 'Line'), el('th'))),
    el('tbody', {}, lines.map((text, i) => {
      const row = costs.get(i + 1);
      return el('tr' + (row ? '.hot' : '') + (i + 1 === chosen ? '.chosen' : ''), {},
        margin.map(k => el('td', {}, row && (row.c[k] ?? 'unavailable'))), el('td', {}, i + 1), el('td.code', {}, el('code', {}, text)));
    })))));
}

