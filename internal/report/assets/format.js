// Writing the few numbers that arise in the browser. Those of the tables come formatted from Go.

const SECONDS = { name: 's', size: 1e9, digits: 3 };
const MILLISECONDS = { name: 'ms', size: 1e6, digits: 1 };
const MICROSECONDS = { name: 'µs', size: 1e3, digits: 1 };
const NANOSECONDS = { name: 'ns', size: 1, digits: 0 };

/** formatCount groups digits: "18,814". */
function formatCount(n) {
  return n.toLocaleString('en-US');
}

/** formatPlural is for a noun that takes an s: "1 op", "2 ops". */
function formatPlural(n, noun) {
  return `${formatCount(n)} ${noun}${n === 1 ? '' : 's'}`;
}

function formatIn(unit, ns, digits) {
  return `${(ns / unit.size).toFixed(digits)} ${unit.name}`;
}

/** formatDuration takes the largest unit that fits: "6.4 ms". */
function formatDuration(ns) {
  if (ns === 0) {
    return '0';
  }
  const roundsToOne = 0.99995;
  const fits = ({ size }) => Math.abs(ns) >= roundsToOne * size;
  const unit = [SECONDS, MILLISECONDS, MICROSECONDS].find(fits) ?? NANOSECONDS;
  return formatIn(unit, ns, unit.digits);
}

/** formatInstant writes a time to the microsecond, as --from takes it. */
function formatInstant(ns) {
  return formatIn(SECONDS, ns, 6);
}
