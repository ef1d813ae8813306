
// What is shown is kept in the address, so that a link leads to it and Back undoes a step.
const FILTERS = ['measure', 'profile', 'case', 'status', 'blame', 'cause'];
const LIST_KEYS = [...FILTERS, 'arch', 'unwinder'];
let loaded, shown = {};

function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries([...LIST_KEYS, 'cell'].map(key => [key, given.get(key) ?? '']));
}

function change(changes) {
  const view = {cell: '', ...Object.fromEntries(LIST_KEYS.map(key => [key, shown[key]])), ...changes};
  const address = `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
  try {
    history[view.case === shown.case ? 'pushState' : 'replaceState'](null, '', address);
  } catch {
    // A viewer of CI artifacts may forbid this, and the page works without.
  }
  show(loaded, view);
}

async function show(data, view) {
  const before = shown;
  shown = view;
  if (LIST_KEYS.some(key => view[key] !== before[key])) {
    const cells = filterCells(data, view);
    const chosen = cells.filter(cell => !view.arch || (cell.arch === view.arch && cell.unwinder === view.unwinder));
    for (const name of FILTERS)
      if (byId('filters').elements[name].value !== view[name])
        byId('filters').elements[name].value = view[name];
    showMatrix(data, view, cells);
    showCells(data, view, chosen);
    showCauses(data, view, chosen);
  }
  const cell = view.cell && data.cells.find(one => titleOf(one) === view.cell);
  const details = cell && await loadDetails(cell);
  if (shown !== view)
    return;
  const closing = !cell && byId('cell').contains(document.activeElement);
  byId('cell').hidden = !cell;
  if (cell) {
    showCell(data, {...cell, ...details});
    byId('cell-title').focus({preventScroll: true});
    byId('cell').scrollIntoView();
  } else if (closing) {
    const links = [...byId('cells').querySelectorAll('.link')];
    (links.find(link => link.textContent === before.cell) ?? byId('cells-title')).focus();
  }
}

function prepareFilters(data) {
  const form = byId('filters');
  const offer = (name, values) =>
    form.elements[name].append(new Option('any', ''), ...values.map(value => new Option(value, value)));
  offer('profile', distinct(data.cells, 'profile'));
  offer('status', ['unexpected', ...distinct(data.cells, 'status').sort()]);
  offer('blame', distinct(data.causes, 'blame').sort());
  offer('cause', distinct(data.causes, 'cause').sort());
  form.oninput = event => change({[event.target.name]: event.target.value});
  form.onsubmit = event => event.preventDefault();
  form.onreset = event => {
    event.preventDefault();
    change(Object.fromEntries(LIST_KEYS.map(key => [key, ''])));
  };
  form.hidden = byId('cells-section').hidden = false;
  fill('legend', legend('shade', SHADES.map(([, name]) => name)),
       element('span', {}, '✗ has unexpected cells'),
       element('span', {}, 'Choose a square, by mouse or by arrows and Enter, to list its cells.'));
}

// The address holds the view, so these are buttons and not links.
function showContents() {
  const headings = [...document.querySelectorAll('#causes ~ section h2')];
  const goTo = heading => {
    Object.assign(heading, {tabIndex: -1}).focus();
    heading.scrollIntoView();
  };
  if (headings.length > 1)
    fill('contents', headings.map(heading =>
      element('button', {className: 'link', onclick: () => goTo(heading)}, heading.textContent)));
}

loadData().then(async data => {
  loaded = data;
  showFramePointers(data);
  showThroughput(data);
  showContents();
  byId('matrix-section').hidden = !data.cells.length;
  if (data.cells.length) {
    prepareFilters(data);
    await show(data, viewInAddress());
    addEventListener('popstate', () => show(data, viewInAddress()));
    addEventListener('keydown', event => event.key === 'Escape' && shown.cell && change({cell: ''}));
  }
  document.body.dataset.ready = Math.round(performance.now());
}).catch(error => {
  byId('verdict').after(element('p', {className: 'bad'}, `This browser can't show the cells: ${error}`));
  throw error;
});
