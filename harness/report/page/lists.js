
// Few enough that both lists start in one screen.
const FIRST_CAUSES = 4, FIRST_CELLS = 20;

function showCauses(data, view, cells) {
  const causes = new Map();
  for (const cell of cells) {
    forEachPicked(data, view, cell, (fault, walks) => {
      const sums = entryOf(causes, fault, () => ({...fault, walks: 0, cells: 0, last: null}));
      sums.walks += walks;
      sums.cells += sums.last !== cell;
      sums.last = cell;
    });
  }
  const row = ({cause, blame, walks, cells, explanation}) => [
    link(cause, () => listCells({cause})), link(blame, () => listCells({blame})), count(walks), count(cells), explanation];
  fillWithFirst('causes', FIRST_CAUSES, [...causes.values()].sort((a, b) => b.walks - a.walks), first =>
    table(['name', 'name', 'number', 'number'], ['Cause', 'Blame', 'Wrong walks', 'Cells', 'Meaning'], first.map(row)));
  byId('causes-part').hidden = !causes.size;
}

function cellRow(data, view, cell) {
  const causes = new Set(), walks = pickedWalks(data, view, cell);
  forEachPicked(data, view, cell, fault => causes.add(fault.cause));
  return [
    link(breakable(titleOf(cell)), () => goTo({cell: titleOf(cell)})),
    [statusMark(cell), cell.flags & REPLAYED ? ', replayed' : ''],
    ...pickedFaults(view) ? [count(walks), share(walks, cell.snapshots)]
                          : [percentage(partOf(view, cell), wholeOf(view, cell)), count(wholeOf(view, cell))],
    causes.size ? [...causes].flatMap((cause, i) => [i ? ', ' : '', unbroken(cause)]) : cell.reason.split('\n')[0]];
}

function rankOf(data, view, cell) {
  if (pickedFaults(view))
    return -pickedWalks(data, view, cell);
  return (isUnexpected(cell) ? 0 : 3) + (wholeOf(view, cell) ? partOf(view, cell) / wholeOf(view, cell) : 2);
}

function showCells(data, view, cells) {
  const ranks = Float64Array.from(cells, cell => rankOf(data, view, cell));
  const order = Uint32Array.from(cells.keys()).sort((a, b) => ranks[a] - ranks[b] || a - b);
  const figures = pickedFaults(view) ? ['Such walks', 'Of its snapshots'] : ['Exact', view.measure ? 'Instructions' : 'Snapshots'];
  fillWithFirst('cells', FIRST_CELLS, order, first =>
    table(['', 'name', 'number', 'number'], ['Cell', 'Status', ...figures, 'Causes'],
          [...first].map(index => cellRow(data, view, cells[index]))));
}

function describeList(view, listed, leftOut) {
  const order = pickedFaults(view) ? 'those with the most such wrong walks first'
                                   : 'the unexpected first, and then the least exact';
  return (listed ? `${counted(listed, 'cell')}: ${order}.` : 'No cell matches these filters.') +
    (leftOut ? ` Left out for want of frame pointers: ${count(leftOut)}. Choose a profile to list those.` : '');
}

// The causes and the cells behind a square, or a row, a column or the whole of the map.
function showChosen(data, view, cells) {
  const picking = pickedFaults(view);
  const chosen = cells.filter(cell => (!view.arch || cell.arch === view.arch) &&
    (!view.unwinder || cell.unwinder === view.unwinder) && (!picking || pickedWalks(data, view, cell)));
  const listed = chosen.filter(cell => !(cell.flags & LEFT_OUT) || view.profile || isUnexpected(cell));
  fill('chosen-title', view.status === 'unexpected' ? 'Unexpected cells' : 'Causes and cells',
       view.unwinder && ` of ${view.unwinder}`, view.arch && ` on ${view.arch}`, picking && `, with ${picking}`);
  fill('cells-count', describeList(view, listed.length, chosen.length - listed.length));
  showCauses(data, view, listed);
  showCells(data, view, listed);
  byId('chosen').hidden = false;
}
