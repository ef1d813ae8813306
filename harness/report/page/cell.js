
const shellWord = word => /^[\w+=.,:\/@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
const command = text => text && element('pre', {className: 'command'}, text);

function suiteCommand(cell, ...words) {
  if (!(cell.flags & OF_SUITE))
    return '';
  const cut = cell.stackSize ? ['--stack-size', cell.stackSize] : [];
  return ['stepwind', ...words, '--unwinder', cell.unwinder, ...cut].map(String).map(shellWord).join(' ');
}

const reproducer = cell => cell.reproduce ?? suiteCommand(cell, 'run', '--arch', cell.arch,
  '--case', cell.case, ...cell.flags & REPLAYED ? ['--replay'] : ['--profile', cell.profile]);

// A cell's own arguments carry the flags of its run, which its names lack.
function inspector(cell, mismatch) {
  const choice = mismatch.flaw || cell.flags & THREADED
    ? ['--at', mismatch.name, '--kind', mismatch.kind, '--cause', mismatch.cause] : ['--snapshot', mismatch.first];
  if (cell.explain)
    return `stepwind explain ${choice.map(String).map(shellWord).join(' ')} ${cell.explain}`;
  return suiteCommand(cell, 'explain', [cell.arch, cell.case, cell.profile].join('/'), ...choice);
}

function excerptOf(mismatch) {
  const excerpt = mismatch.excerpt();
  if (!excerpt)
    return quiet('These results have no disassembly for this cause. run --excerpts adds it.');
  return [!excerpt.own && quiet(`Another example of this cause: ${excerpt.name}, in ${excerpt.origin}.`),
          element('pre', {className: 'excerpt', tabIndex: 0}, excerpt.text)];
}

function mismatchDetails(data, cell, mismatch, index) {
  const cause = data.causes.find(one => one.cause === mismatch.cause), body = element('div');
  const draw = () => body.firstChild || body.append(element('div', {},
    cause.explanation && element('p', {}, `${cause.explanation} At fault: ${cause.component}. ${cause.advice}`),
    excerptOf(mismatch), command(inspector(cell, mismatch))));
  if (index === 0)
    draw();
  return element('details', {open: index === 0, ontoggle: draw},
    element('summary', {}, element('strong', {}, mismatch.name), ` (${mismatch.module}): `,
            `${mismatch.kind} in ${counted(mismatch.snapshots, 'snapshot')}`,
            mismatch.instructions ? ` at ${counted(mismatch.instructions, 'instruction')}` : '',
            `; cause: ${mismatch.cause}, blame: ${mismatch.blame}`), body);
}

function caveatsOf(data, cell) {
  const library = data.libraries[cell.unwinder];
  return [
    cell.flags & REPLAYED && 'Replayed from a recording, and not run live.',
    usesPort(data, cell.arch, 'qemu') && `QEMU for ${cell.arch} is stepwind's port.`,
    library && usesPort(data, cell.arch, library) && `${library} for ${cell.arch} is stepwind's port.`,
    cell.flags & SIGNALS && data.signalNote,
    cell.flags & UNPINNED && 'Not pinned: its baseline is older than its case, profile or unwinder.',
    cell.stride > 1 && `One instruction in ${cell.stride} is judged.`,
    cell.stackSize && `The copy of the stack is cut to ${count(cell.stackSize)} bytes.`,
    cell.unjudged && `${counted(cell.unjudged, 'snapshot')} went unjudged.`,
  ].filter(Boolean);
}

function scoresOf(cell) {
  const score = (part, whole, noun) =>
    whole ? ` ${percentage(part, whole)} of ${counted(whole, noun)} exact.` : '';
  return score(cell.exact, cell.snapshots, 'snapshot') +
    score(cell.exactInstructions, cell.instructions, 'distinct instruction');
}

// The cell has its details too.
function showCell(data, cell) {
  const {mismatches, unlisted} = cell, changes = [cell.changes ?? []].flat(), causes = [];
  const drift = [cell.drift ?? []].flat();
  forEachCause(data, cell, ({cause, blame}, walks) => causes.push([cause, blame, count(walks)]));
  const part = (title, content) => content ? [element('h3', {}, title), content].flat() : [];
  const listOf = flaw => {
    const list = mismatches.filter(mismatch => mismatch.flaw === flaw);
    return list.length && list.map(mismatch => mismatchDetails(data, cell, mismatch, mismatches.indexOf(mismatch)));
  };
  fill('cell',
    element('button', {className: 'action', onclick: () => change({cell: ''})}, 'Close (Esc)'),
    element('h2', {id: 'cell-title', tabIndex: -1}, titleOf(cell)),
    cell.flags & OF_SUITE && !(cell.flags & REPLAYED) && quiet(data.purposes.get(cell.case)),
    element('p', {}, statusMark(cell), '.', scoresOf(cell)),
    cell.reason && element('pre', {className: 'command'}, cell.reason),
    element('ul', {className: 'quiet'}, caveatsOf(data, cell).map(text => element('li', {}, text))),
    part('Against the baseline', changes.length && wide(table(['', 'number', 'number'],
      ['Entry', 'Baseline', 'Now'], changes.map(one => [one?.entry, one?.expected, one?.found])))),
    part('Drift', drift.length && wide(table(['', '', 'number', 'number'], ['Entry', 'Tool', 'Baseline', 'Now'],
      drift.map(one => [one?.entry, one?.tool, one?.expected, one?.found])))),
    part('Causes', causes.length && wide(table(['', '', 'number'], ['Cause', 'Blame', 'Wrong walks'], causes))),
    part('Reproduce', command(reproducer(cell))),
    !cell.reproduce && reproducer(cell) && quiet('Add any tools of your own that the run had, such as --libdw.'),
    part(cell.reproducer ? 'Saved reproducer' : 'Inspect', command(cell.inspect ?? cell.reproducer)),
    part('Culprits', listOf(false)),
    unlisted && quiet(`These are the worst of each cause. The JSON has ${count(unlisted)} more.`),
    part('Flaws of exact walks', listOf(true)));
}
