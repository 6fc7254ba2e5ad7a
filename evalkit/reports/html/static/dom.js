// The only place that makes elements. Strings become text nodes, never markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Replaces an element's children. Lists are flattened; null, false and "" are dropped. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false && child !== "") element.append(child);
  }
  return element;
}

/** `h("td.number", {title: "…"}, children…)`. The attributes are optional. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : null;
  return build(element, attributes, rest);
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A link to an address that a run supplied, which may be anything. */
export function outsideLink(url, text) {
  return /^https?:\/\//i.test(url ?? "") ? h("a", { href: url, rel: "noreferrer" }, text) : null;
}

/** `options` are [value, label] pairs. */
export function dropdown(label, options, value, onchange) {
  const select = h(
    "select",
    { "aria-label": label, onchange: () => onchange(select.value) },
    options.map(([key, text]) => h("option", { value: key, selected: key === value }, text)),
  );
  return select;
}

/** `columns` are headings, or whole `th` elements. */
export function table(label, columns, rows) {
  const headings = columns.map((column) => (column instanceof Node ? column : h("th", column)));
  return h(
    "div.scroll",
    h("table", { "aria-label": label }, h("thead", h("tr", headings)), h("tbody", rows)),
  );
}

/** A `details` element whose content is made when it is first opened. */
export function folded(title, render, open = false) {
  const details = h("details.fold", { open }, h("summary", title));
  const expand = () => details.append(h("div.fold-body", render()));
  if (open) expand();
  else details.addEventListener("toggle", expand, { once: true });
  return details;
}

export function notice(tone, ...content) {
  return h(`p.notice.${tone}`, content);
}

/** Redraws part of the page and keeps the keyboard on the control with the same `data-key`. */
export function redraw(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, children);
  if (key) [...element.querySelectorAll("[data-key]")].find((node) => node.dataset.key === key)?.focus();
}
