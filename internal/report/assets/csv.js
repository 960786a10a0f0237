// Saving a table. Go has written its CSV, with exact numbers; a search only chooses among the records.

const DOWNLOAD_LIFETIME_MS = 10_000;
const LONGEST_NAME_PART = 60;

/** A record ends at a line break outside quotes. */
const CSV_RECORD = /(?:"[^"]*"|[^"\n])*\n/g;

/**
 * csvOffer is what the CSV button gives. Its label and its file's name say so if that is not the whole table.
 * @param {Table} table
 * @param {string[]} origin What tells the table from those of other sections and exports.
 * @param {?Row[]} matching The rows that a search lists, or null without one.
 * @returns {{label: string, fileName: string, text: () => string}}
 */
function csvOffer(table, origin, matching) {
  const fileName = (...more) => `${[...origin, table.name, ...more].map(fileNamePart).join('-')}.csv`;
  if (matching) {
    const label = `CSV (${formatPlural(matching.length, 'matching row')})`;
    return { label, fileName: fileName('matching'), text: () => recordsOf(table, matching) };
  }
  if (table.csvRows < table.total) {
    const label = `CSV (first ${formatCount(table.csvRows)})`;
    return { label, fileName: fileName('first', String(table.csvRows)), text: () => table.csv };
  }
  return { label: 'CSV', fileName: fileName(), text: () => table.csv };
}

function fileNamePart(text) {
  const words = text.replace(/\.sqlite\b/, '').match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.join('_').slice(0, LONGEST_NAME_PART);
}

/**
 * @param {Table} table
 * @param {Row[]} rows
 */
function recordsOf(table, rows) {
  const [header, ...records] = table.csv.match(CSV_RECORD);
  return header + rows.map(row => records[table.rows.indexOf(row)]).join('');
}

function downloadCSV(fileName, text) {
  const href = URL.createObjectURL(new Blob([text], { type: 'text/csv' }));
  el('a', { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_LIFETIME_MS);
}
