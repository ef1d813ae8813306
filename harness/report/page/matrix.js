
const SHADES = [[1, 'all exact'], [0.999, '99.9% or more'], [0.99, '99%'], [0.9, '90%'],
                [0.5, '50%'], [0, 'less']];
const PAGE_SIZE = 20;

const partOf = (view, sums) => view.measure ? sums.exactInstructions : sums.exact;
const wholeOf = (view, sums) => view.measure ? sums.instructions : sums.snapshots;
const causeMatches = (view, entry) =>
  (!view.blame || entry.blame === view.blame) && (!view.cause || entry.cause === view.cause);

function filterCells(data, view) {
  const text = view.case.trim().toLowerCase();
  return data.cells.filter(cell => {
    if ((view.profile && cell.profile !== view.profile) ||
        (text && !cell.case.toLowerCase().includes(text)) ||
        (view.status && (view.status === 'unexpected' ? !isUnexpected(cell) : cell.status !== view.status)))
      return false;
    let found = !view.blame && !view.cause;
    if (!found)
      forEachCause(data, cell, entry => found ||= causeMatches(view, entry));
    return found;
  });
}

const noSums = () =>
  ({cells: 0, snapshots: 0, exact: 0, instructions: 0, exactInstructions: 0, unexpected: 0});

function sumCells(cells) {
  const rows = new Map();
  for (const cell of cells) {
    const row = entryOf(rows, cell.arch, () => ({live: 0, replayed: 0, sums: new Map()}));
    const sums = entryOf(row.sums, cell.unwinder, noSums);
    sums.cells++;
    sums.snapshots += cell.snapshots;
    sums.exact += cell.exact;
    sums.instructions += cell.instructions;
    sums.exactInstructions += cell.exactInstructions;
    sums.unexpected += isUnexpected(cell);
    row[cell.flags & REPLAYED ? 'replayed' : 'live'] += cell.status !== 'skip';
  }
  return rows;
}

function square(view, arch, unwinder, sums = noSums()) {
  const part = partOf(view, sums), whole = wholeOf(view, sums);
  const chosen = view.arch === arch && view.unwinder === unwinder;
  const shade = whole ? SHADES.findIndex(([least]) => part / whole >= least) : 'none';
  const label = `${arch}, ${unwinder}: ${whole ? percentage(part, whole) + ' exact' : 'nothing judged'}` +
    ` in ${counted(sums.cells, 'cell')}${sums.unexpected ? `, ${sums.unexpected} unexpected` : ''}`;
  return element('td', {}, element('button', {
    className: `shade-${shade}`, title: label, ariaLabel: label, ariaPressed: String(chosen),
    tabIndex: -1, onclick: () => change(chosen ? {arch: '', unwinder: ''} : {arch, unwinder}),
  }, sums.unexpected ? '✗ ' : '', percentage(part, whole)));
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

function showMatrix(data, view, cells) {
  const rows = sumCells(cells);
  const focused = [...byId('matrix').querySelectorAll('button')].indexOf(document.activeElement);
  const map = element('table', {className: 'heat'},
    element('tr', {}, element('td'), data.unwinders.map(name => element('th', {scope: 'col'}, name))),
    data.arches.map(arch => {
      const row = rows.get(arch);
      const source = row?.replayed ? (row.live ? ' (partly replayed)' : ' (replayed)') : '';
      return element('tr', {}, element('th', {scope: 'row'}, markPorts(data, arch), source),
                     data.unwinders.map(name => square(view, arch, name, row?.sums.get(name))));
    }));
  const squares = [...map.querySelectorAll('button')];
  map.onkeydown = event => moveInMap(event, squares, data.unwinders.length);
  fill('matrix', wide(map));
  (squares[focused] ?? map.querySelector('[aria-pressed=true]') ?? squares[0]).tabIndex = 0;
  squares[focused]?.focus();
}

function cellRow(data, view, cell) {
  const causes = new Set();
  forEachCause(data, cell, entry => causes.add(entry.cause));
  const open = element('button', {className: 'link', onclick: () => change({cell: titleOf(cell)})},
                       titleOf(cell));
  return [open, [statusMark(cell), cell.flags & REPLAYED ? ', replayed' : ''],
          percentage(partOf(view, cell), wholeOf(view, cell)), count(wholeOf(view, cell)),
          [...causes].join(', ') || cell.reason.split('\n')[0]];
}

function showCells(data, view, cells) {
  const rank = cell => (isUnexpected(cell) ? 0 : 3) +
    (wholeOf(view, cell) ? partOf(view, cell) / wholeOf(view, cell) : 2);
  const ranks = Float64Array.from(cells, rank);
  const order = Uint32Array.from(cells.keys()).sort((a, b) => ranks[a] - ranks[b] || a - b);
  const showFirst = shown => {
    const rows = [...order.subarray(0, shown)].map(index => cellRow(data, view, cells[index]));
    const more = () => {
      showFirst(shown * 5);
      byId('cells').querySelectorAll('.link')[shown].focus();
    };
    fill('cells',
         rows.length && table(['', 'name', 'number', 'number'],
           ['Cell', 'Status', 'Exact', view.measure ? 'Instructions' : 'Snapshots', 'Causes'], rows),
         shown < cells.length && element('button', {className: 'action', onclick: more}, 'Show more'));
  };
  showFirst(PAGE_SIZE);
  byId('cells-title').textContent = view.arch ? `Cells of ${view.unwinder} on ${view.arch}` : 'Cells';
  byId('cells-count').textContent = cells.length
    ? `${counted(cells.length, 'cell')}: the unexpected first, and then the least exact.`
    : 'No cell matches these filters.';
}

function showCauses(data, view, cells) {
  const causes = new Map();
  for (const cell of cells) {
    forEachCause(data, cell, (entry, snapshots) => {
      if (!causeMatches(view, entry))
        return;
      const sums = entryOf(causes, entry, () => ({entry, walks: 0, cells: 0, last: null}));
      sums.walks += snapshots;
      sums.cells += sums.last !== cell;
      sums.last = cell;
    });
  }
  const choose = cause => {
    change({cause});
    byId('cells-title').focus();
  };
  const rows = [...causes.values()].sort((a, b) => b.walks - a.walks).map(({entry, walks, cells}) => [
    element('button', {className: 'link', onclick: () => choose(entry.cause)}, entry.cause),
    entry.blame, count(walks), count(cells), entry.explanation]);
  fill('causes', element('h2', {}, 'Causes in these cells'),
       wide(table(['name', 'name', 'number', 'number'],
                  ['Cause', 'Blame', 'Wrong walks', 'Cells', 'Meaning'], rows)),
       cells.some(cell => cell.flags & SIGNALS) && quiet(data.signalNote));
  byId('causes').hidden = !rows.length;
}
