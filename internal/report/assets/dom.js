// Making elements.

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * el makes an element. Children that are strings become text nodes, so no name is ever parsed as HTML.
 * @param {string} spec A tag and its classes, such as "p.note".
 * @param {object} properties A key with a hyphen, such as "aria-label", is set as an attribute.
 * @param {...(Child | Child[])} children
 */
function el(spec, properties = {}, ...children) {
  const [tag, ...classes] = spec.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes('-')) {
      node.setAttribute(key, value);
    } else {
      node[key] = value;
    }
  }
  appendChildren(node, ...children);
  return node;
}

/**
 * appendChildren skips what is false, null or undefined, so that a child can be written as `condition && child`.
 * @param {HTMLElement} node
 * @param {...(Child | Child[])} children
 */
function appendChildren(node, ...children) {
  const present = children.flat().filter(child => child || child === 0);
  node.append(.../** @type {(Node | string)[]} */ (present));
}

/** prose shows `quoted` commands as code. */
function prose(text) {
  return text.split('`').map((part, i) => (i % 2 === 1 ? el('code', {}, part) : part));
}

/**
 * Where a name may go on in the next line: after its own separators and, in a word too long for any column, before a
 * capital or else anywhere.
 */
const NAME_PIECE = /::|[_<,/(]+|(?=[a-zA-Z\d]{25})[a-zA-Z\d]{8,22}[a-z](?=[A-Z])|[^\s_<,/(:]{24}(?=[^\s_<,/(:]{4})/gu;

/** breakable lets a long name wrap between its parts, so that none of it has to be cut. */
function breakable(text) {
  const children = [];
  let from = 0;
  for (const match of text.matchAll(NAME_PIECE)) {
    const to = match.index + match[0].length;
    children.push(text.slice(from, to), el('wbr'));
    from = to;
  }
  return [...children, text.slice(from)];
}

/** currentTheme is "light" or "dark". */
function currentTheme() {
  return document.documentElement.dataset.theme;
}
