// Writing the few numbers that arise in the browser. Those of the tables come formatted from Go.

const SECONDS = { name: 's', size: 1e9, digits: 3 };
const MILLISECONDS = { name: 'ms', size: 1e6, digits: 1 };
const MICROSECONDS = { name: 'µs', size: 1e3, digits: 1 };
const NANOSECONDS = { name: 'ns', size: 1, digits: 0 };

/** formatCount groups digits: "18,814". */
function formatCount(n) {
  return n.toLocaleString('en-US');
}

function formatIn(unit, ns, digits) {
  return `${(ns / unit.size).toFixed(digits)} ${unit.name}`;
}

/** formatDuration takes the largest unit that fits: "6.4 ms". */
function formatDuration(ns) {
  const unit = [SECONDS, MILLISECONDS, MICROSECONDS].find(({ size }) => ns >= size) ?? NANOSECONDS;
  return formatIn(unit, ns, unit.digits);
}

/** formatInstant writes a time to the microsecond, as --from takes it. */
function formatInstant(ns) {
  return formatIn(SECONDS, ns, 6);
}
