
// Strings become text nodes, so nothing in the results is ever read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(child => child || child === 0));
  return made;
}

const byId = id => document.getElementById(id);
const quiet = text => element('p', {className: 'quiet'}, text);
const wide = table => element('div', {className: 'wide'}, table);
const numberFormat = new Intl.NumberFormat('en');
const count = value => numberFormat.format(value);
const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

// Rounded down, so that only all of them is 100%.
function percentage(part, whole) {
  if (!whole || part === whole)
    return whole ? '100%' : '-';
  return `${(Math.min(Math.floor(part * 10000 / whole), 9999) / 100).toFixed(2)}%`;
}

function fill(id, ...children) {
  byId(id).replaceChildren(...children.flat().filter(Boolean));
  byId(id).hidden = false;
}

// `classes` has one class for each column.
function table(classes, headings, rows) {
  const line = (tag, items) =>
    element('tr', {}, items.map((item, i) => element(tag, {className: classes[i] ?? ''}, item)));
  return element('table', {className: 'plain'}, element('thead', {}, line('th', headings)),
                 element('tbody', {}, rows.map(row => line('td', row))));
}

function legend(prefix, names) {
  return names.map((name, i) =>
    element('span', {}, element('span', {className: `swatch ${prefix}-${i}`}), name));
}

function statusMark(cell) {
  const symbol = {pass: '✓', xfail: '~', drift: '≈', skip: '–'}[cell.status] ?? '✗';
  const className = isUnexpected(cell) ? 'bad' : cell.status === 'pass' ? 'good' : '';
  return element('span', {className}, `${symbol} ${cell.status}`);
}
