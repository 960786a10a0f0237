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

/** currentTheme is "light" or "dark". */
function currentTheme() {
  return document.documentElement.dataset.theme;
}
