// el makes an element. Children that are strings become text nodes, so no name is ever parsed as HTML.
function el(spec, properties = {}, ...children) {
  const [tag, ...classes] = spec.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.includes('-')) node.setAttribute(key, value);
    else node[key] = value;
  }
  node.append(...children.flat().filter(child => child || child === 0));
  return node;
}

// prose shows `quoted` commands as code.
function prose(text) {
  return text.split('`').map((part, i) => (i % 2 ? el('code', {}, part) : part));
}

function count(n) {
  return n.toLocaleString('en-US');
}

