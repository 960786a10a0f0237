// Which rows of a table are listed, and in what order. Nothing here touches the document.

/**
 * What the reader has asked of a table.
 * @typedef {object} Arrangement
 * @property {?number} sortColumn Null for the order in which the rows came.
 * @property {boolean} descending
 * @property {string} search As searchable gives it.
 * @property {Set<Row>} closed The rows of a tree whose children are hidden.
 */

/** @typedef {{row: Row, children: RowNode[]}} RowNode */

/**
 * columnIndex is -1 if the table has no such column.
 * @param {Table} table
 */
function columnIndex(table, name) {
  return table.columns.findIndex(column => column.name === name);
}

/**
 * arrangeRows filters and sorts the rows. A tree keeps the rows above a match, and sorts among siblings.
 * @param {Table} table
 * @param {Arrangement} arrangement
 * @param {number[]} columns Those on show.
 * @returns {RowNode[]}
 */
function arrangeRows(table, { sortColumn, descending, search, closed }, columns) {
  const searched = searchedColumns(table, columns);
  const matches = row => searched.some(k => searchable(row.c[k] ?? '').includes(search));

  function list(siblings) {
    if (sortColumn !== null) {
      siblings.sort(rowOrder(table, sortColumn, descending));
    }
    return siblings.flatMap(listWithChildren);
  }

  function listWithChildren(node) {
    const isOpen = search !== '' || !closed.has(node.row); // a search looks inside closed rows too
    const below = isOpen ? list(node.children) : [];
    const isListed = search === '' || below.length > 0 || matches(node.row);
    return isListed ? [node, ...below] : [];
  }

  return list(nestRows(table.rows));
}

/**
 * nestRows puts each row under the last one that is less deep. A flat table is a tree of roots.
 * @param {Row[]} rows
 * @returns {RowNode[]}
 */
function nestRows(rows) {
  const roots = [];
  const siblingsAtDepth = [roots];
  for (const row of rows) {
    const depth = row.d ?? 0;
    const node = { row, children: [] };
    siblingsAtDepth.length = depth + 1;
    siblingsAtDepth[depth].push(node);
    siblingsAtDepth.push(node.children);
  }
  return roots;
}

/**
 * rowOrder compares by column k. Unknown values come last in both directions.
 * @param {Table} table
 * @returns {(a: RowNode, b: RowNode) => number}
 */
function rowOrder(table, k, descending) {
  const isText = table.columns[k].text;
  return ({ row: a }, { row: b }) => {
    if (a.c[k] === null || b.c[k] === null) {
      return Number(a.c[k] === null) - Number(b.c[k] === null);
    }
    const rising = isText ? a.c[k].localeCompare(b.c[k], 'en', { numeric: true }) : a.k[k] - b.k[k];
    return descending ? -rising : rising;
  };
}

/** searchable lets "18814" find "18,814", and "us" find "µs". */
function searchable(text) {
  return text.trim().toLowerCase().replace(/(?<=\d),(?=\d)/g, '').replace(/[µμ]/g, 'u');
}

/**
 * searchedColumns are those on show, and all that hold words, such as a kernel's full name. They leave out a range's
 * path, by which every row below a match would match too.
 * @param {Table} table
 * @param {number[]} shown
 */
function searchedColumns(table, shown) {
  const isSearched = k => (table.columns[k].text || shown.includes(k)) && table.columns[k].name !== 'path';
  return [...table.columns.keys()].filter(isSearched);
}

/**
 * rowsAbove lists the rows of a tree that a row lies under.
 * @param {Table} table
 * @param {Row} row
 */
function rowsAbove(table, row) {
  const before = table.rows.slice(0, table.rows.indexOf(row));
  return Array.from({ length: row.d ?? 0 }, (_, depth) => before.findLast(other => (other.d ?? 0) === depth));
}
