
let loaded, drawn = {};

function showOpenCell(data, view, before) {
  const cell = view.cell && data.cells.find(one => titleOf(one) === view.cell);
  const closing = !view.cell && byId('cell').contains(document.activeElement);
  if (cell)
    showCell(data, view, {...cell, ...detailsOf(data, cell)});
  else if (view.cell)
    showAbsentCell(view.cell);
  else
    byId('cell').hidden = true;
  if (closing) {
    const links = [...byId('cells').querySelectorAll('.link')];
    (links.find(one => one.textContent === before.cell) ?? byId('chosen-title')).focus();
  }
}

// Draws only what the view has changed.
async function show(view) {
  shown = view;
  if (view.cell || view.function)
    await loadBulk(loaded);
  if (shown !== view)
    return;
  const before = drawn, differs = keys => keys.some(key => view[key] !== before[key]);
  drawn = view;
  if (differs(THROUGHPUT_CHOICES))
    showThroughput(loaded, view);
  if (differs(FILTERS) && loaded.cells.length) {
    const cells = filterCells(loaded, view);
    showFilters(view);
    showMatrix(loaded, view, cells);
    showChosen(loaded, view, cells);
  }
  if (differs(['cell', ...FAULT_FILTERS]))
    showOpenCell(loaded, view, before);
}

// With no script these links jump by themselves. With it they keep the rest of the view.
function prepareLinks() {
  fill('contents', [...document.querySelectorAll('section:not([hidden], #cell)')].map(section =>
    element('a', {href: `#${section.id}`}, section.dataset.name ?? section.querySelector('h2').textContent)));
  for (const anchor of document.querySelectorAll('a[href^="#"]')) {
    anchor.onclick = event => {
      event.preventDefault();
      if (anchor.id === 'unexpected')
        listCells({...NO_FILTERS, status: 'unexpected'});
      else
        goTo({section: anchor.hash.slice(1)});
    };
  }
}

loadData().then(async data => {
  loaded = data;
  byId('map').hidden = !data.cells.length;
  showFramePointers(data);
  prepareThroughput(data);
  prepareFilters(data);
  await show(viewInAddress());
  prepareLinks();
  reveal();
  addEventListener('popstate', () => show(viewInAddress()).then(reveal));
  addEventListener('keydown', event => event.key === 'Escape' && shown.cell && change({cell: ''}));
  document.body.dataset.ready = Math.round(performance.now());
}).catch(error => {
  byId('verdict').after(element('p', {className: 'bad'}, `This browser can't show the cells: ${error}`));
  throw error;
});
