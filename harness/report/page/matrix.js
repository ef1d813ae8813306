
// Each shade has the least share that is right, and its name by what is right and by what is wrong.
const SHADES = [[1, 'all exact', 'none'], [0.999, '99.9% or more', 'up to 0.1%'], [0.99, '99%', '1%'],
                [0.9, '90%', '10%'], [0.5, '50%', '50%'], [0, 'less', 'more']];

const partOf = (view, sums) => view.measure ? sums.exactInstructions : sums.exact;
const wholeOf = (view, sums) => view.measure ? sums.instructions : sums.snapshots;

const noSums = () => ({cells: 0, snapshots: 0, exact: 0, instructions: 0, exactInstructions: 0,
                       blamable: 0, faults: 0, unexpected: 0});

// This is standing_of() for the cells that pass the filters. The faults are the picked, or the own.
function sumCells(data, view, cells) {
  const arches = new Map(), picking = pickedFaults(view);
  for (const cell of cells) {
    const arch = entryOf(arches, cell.arch, () => ({live: 0, replayed: 0, sums: new Map()}));
    const sums = entryOf(arch.sums, cell.unwinder, noSums);
    arch[cell.flags & REPLAYED ? 'replayed' : 'live'] += cell.status !== 'skip';
    sums.unexpected += isUnexpected(cell);
    if (!cell.snapshots || cell.flags & LEFT_OUT)
      continue;
    sums.cells++;
    sums.snapshots += cell.snapshots;
    sums.exact += cell.exact;
    sums.instructions += cell.instructions;
    sums.exactInstructions += cell.exactInstructions;
    if (picking || cell.flags & BLAMABLE) {
      sums.blamable += cell.snapshots;
      sums.faults += picking ? pickedWalks(data, view, cell) : cell.own;
    }
  }
  return arches;
}

// Blame is counted in snapshots, so it doesn't stand beside a share of instructions.
const showsFaults = view => !view.measure;
const shadesFaults = view => showsFaults(view) && pickedFaults(view);
const faultsName = view => pickedFaults(view) ? `with ${pickedFaults(view)}` : "by the unwinder's own fault";

function square(view, arch, unwinder, sums = noSums()) {
  const part = partOf(view, sums), whole = wholeOf(view, sums), exact = percentage(part, whole);
  const chosen = view.arch === arch && view.unwinder === unwinder;
  const right = shadesFaults(view) ? whole - sums.faults : part;
  const shade = whole ? SHADES.findIndex(([least]) => right / whole >= least) : 'none';
  const faults = whole && showsFaults(view) ? share(sums.faults, sums.blamable) : '';
  const label = [`${arch}, ${unwinder}: ${whole ? `${exact} exact in ${counted(sums.cells, 'cell')}` : 'no score'}`,
                 faults && sums.blamable && `${faults} wrong ${faultsName(view)}`,
                 sums.unexpected && `${sums.unexpected} unexpected`].filter(Boolean).join(', ');
  return element('td', {}, element('button', {
    className: `shade-${shade}`, title: label, ariaLabel: label, ariaPressed: String(chosen), tabIndex: -1,
    onclick: () => chosen ? change({arch: '', unwinder: '', cell: ''}) : listCells({arch, unwinder}),
  }, sums.unexpected ? '✗ ' : '', exact, faults && [' ', element('small', {}, `(${faults})`)]));
}

// The map is one stop for the Tab key, and the arrows move within it.
function moveInMap(event, squares, width) {
  const at = squares.indexOf(event.target), column = at % width;
  const step = {ArrowLeft: column ? -1 : 0, ArrowRight: column + 1 < width ? 1 : 0, ArrowUp: -width,
                ArrowDown: width, Home: -column, End: width - 1 - column}[event.key];
  if (step === undefined || event.altKey)
    return;
  event.preventDefault();
  if (squares[at + step]) {
    event.target.tabIndex = -1;
    squares[at + step].tabIndex = 0;
    squares[at + step].focus();
  }
}

function archHeading(data, arch, sums) {
  const source = sums?.replayed ? (sums.live ? 'partly replayed' : 'replayed') : '';
  return element('th', {scope: 'col'}, element('span', {}, markPorts(data, arch), element('small', {}, source)));
}

function showLegend(view) {
  fill('caption', 'A square has the share that is exact',
       showsFaults(view) && ` and, in brackets, the share that is wrong ${faultsName(view)}`,
       '. Choose one to list its causes and cells.');
  fill('legend', element('span', {}, shadesFaults(view) ? 'Shaded by the share in brackets:' : 'Shaded by the exact share:'),
       legend('shade', SHADES.map(([, right, wrong]) => shadesFaults(view) ? wrong : right)),
       element('span', {}, '✗ has unexpected cells'), element('span', {}, '- has no score'));
}

function showMatrix(data, view, cells) {
  const arches = sumCells(data, view, cells), purposes = byId('unwinders').querySelectorAll('dd');
  const focused = [...byId('matrix').querySelectorAll('button')].indexOf(document.activeElement);
  const map = element('table', {className: 'heat'},
    element('tr', {}, element('td'), data.arches.map(arch => archHeading(data, arch, arches.get(arch)))),
    data.unwinders.map((name, i) => element('tr', {},
      element('th', {scope: 'row'}, element('span', {}, name), element('small', {}, purposes[i].textContent)),
      data.arches.map(arch => square(view, arch, name, arches.get(arch)?.sums.get(name))))));
  const squares = [...map.querySelectorAll('button')];
  map.onkeydown = event => moveInMap(event, squares, data.arches.length);
  fill('matrix', wide(map));
  (squares[focused] ?? map.querySelector('[aria-pressed=true]') ?? squares[0]).tabIndex = 0;
  squares[focused]?.focus();
  showLegend(view);
}
