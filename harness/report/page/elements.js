
// Strings become text nodes, so nothing in the results is ever read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(child => child || child === 0));
  return made;
}

const byId = id => document.getElementById(id);
const quiet = text => element('p', {className: 'quiet'}, text);
const wide = table => element('div', {className: 'wide'}, table);
const link = (content, onclick) => element('button', {className: 'link', onclick}, content);
const action = (text, onclick) => element('button', {className: 'action', onclick}, text);
const unbroken = text => element('span', {className: 'name'}, text);
// A cell's title, which a narrow screen breaks only after a slash.
const breakable = title => title.split(/(?<=\/)/).flatMap(part => [unbroken(part), element('wbr')]);
const numberFormat = new Intl.NumberFormat('en');
const count = value => numberFormat.format(value);
const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

// Rounded down, so that only all of them is 100%.
function percentage(part, whole) {
  if (!whole || part === whole)
    return whole ? '100%' : '-';
  return `${(Math.min(Math.floor(part * 10000 / whole), 9999) / 100).toFixed(2)}%`;
}

// A share that rounds to nothing is told from none at all.
const share = (part, whole) => part || !whole ? percentage(part, whole) : '0';

function fill(id, ...children) {
  byId(id).replaceChildren(...children.flat().filter(Boolean));
  byId(id).hidden = false;
}

// `classes` has one class for each column. A narrow screen shows each figure under its `label`.
function table(classes, headings, rows) {
  const line = (tag, items) => element('tr', {}, items.map((item, i) => {
    const made = element(tag, {className: classes[i] ?? ''}, item);
    made.dataset.label = headings[i];
    return made;
  }));
  return element('table', {className: 'plain'}, element('thead', {}, line('th', headings)),
                 element('tbody', {}, rows.map(row => line('td', row))));
}

// Fills the place with a table of the first few items, and a button for five times as many.
function fillWithFirst(id, shown, items, tableOf) {
  const more = () => {
    fillWithFirst(id, shown * 5, items, tableOf);
    byId(id).querySelector('tbody').rows[shown].querySelector('.link').focus();
  };
  fill(id, items.length && tableOf(items.slice(0, shown)),
       shown < items.length && action(`Show more (${count(items.length - shown)} left)`, more));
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
