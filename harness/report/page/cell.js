
const shellWord = word => /^[\w+=.,:\/@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
const command = text => text && element('pre', {className: 'command'}, text);

function suiteCommand(cell, ...words) {
  if (!(cell.flags & OF_SUITE))
    return '';
  const cut = cell.stackSize ? ['--stack-size', cell.stackSize] : [];
  return ['stepwind', ...words, '--unwinder', cell.unwinder, ...cut].map(String).map(shellWord).join(' ');
}

const reproducer = cell => cell.rare?.reproduce ??
  suiteCommand(cell, 'run', '--arch', cell.arch, '--case', cell.case, '--profile', cell.profile);

// A cell's own command carries the flags of its run, which one made from its names would lack.
function inspector(cell, mismatch) {
  if (cell.rare?.inspect)
    return String(cell.rare.inspect).replace(/ --snapshot \d+/, ` --snapshot ${mismatch.first}`);
  return suiteCommand(cell, 'explain', [cell.arch, cell.case, cell.profile].join('/'),
                      '--snapshot', mismatch.first);
}

async function excerptOf(cell, mismatch) {
  if (mismatch.excerpt < 0)
    return [quiet('These results have no disassembly for it; run --excerpts adds that.')];
  const [origin, text] = (await loadExcerpts())[mismatch.excerpt];
  return [origin !== titleOf(cell) && quiet(`The same function and cause, as seen in ${origin}:`),
          element('pre', {className: 'excerpt', tabIndex: 0}, text)];
}

function mismatchDetails(data, cell, mismatch, index) {
  const cause = data.causes.get(mismatch.cause), body = element('div');
  const details = element('details', {open: index === 0},
    element('summary', {}, element('strong', {}, mismatch.name), ` (${mismatch.module}): `,
            `${mismatch.kind} in ${counted(mismatch.snapshots, 'snapshot')}`,
            mismatch.instructions ? ` at ${counted(mismatch.instructions, 'instruction')}` : '',
            `; cause: ${mismatch.cause}, blame: ${mismatch.blame}`), body);
  details.ontoggle = async () => body.replaceChildren(element('div', {},
    cause.explanation && element('p', {}, `${cause.explanation} At fault: ${cause.component}. ${cause.advice}`),
    await excerptOf(cell, mismatch), command(inspector(cell, mismatch))));
  return details;
}

function caveatsOf(data, cell) {
  return [
    cell.flags & REPLAYED && 'Replayed from a recording, and not run live.',
    usesPort(data, cell.arch, 'qemu') && `QEMU for ${cell.arch} is stepwind's port.`,
    cell.unwinder.startsWith('libunwind') && usesPort(data, cell.arch, 'libunwind') &&
      `libunwind for ${cell.arch} is stepwind's port.`,
    cell.flags & SIGNALS && data.signalNote,
    cell.stride > 1 && `One instruction in ${cell.stride} is judged.`,
    cell.stackSize && `The copy of the stack is cut to ${count(cell.stackSize)} bytes.`,
    cell.unjudged && `${counted(cell.unjudged, 'snapshot')} in switches of context went unjudged.`,
  ].filter(Boolean);
}

function scoresOf(cell) {
  const score = (part, whole, noun) =>
    whole ? ` ${percentage(part, whole)} of ${counted(whole, noun)} exact.` : '';
  return score(cell.exact, cell.snapshots, 'snapshot') +
    score(cell.exactInstructions, cell.instructions, 'distinct instruction');
}

function showCell(data, cell) {
  const mismatches = mismatchesOf(data, cell), changes = [cell.rare?.changes ?? []].flat();
  const part = (title, content) => content ? [element('h3', {}, title), content].flat() : [];
  fill('cell',
    element('button', {className: 'action', onclick: () => change({cell: ''})}, 'Close (Esc)'),
    element('h2', {id: 'cell-title', tabIndex: -1}, titleOf(cell)),
    cell.flags & OF_SUITE && quiet(data.purposes.get(cell.case)),
    element('p', {}, statusMark(cell), '.', scoresOf(cell)),
    cell.reason && element('pre', {className: 'command'}, cell.reason),
    element('ul', {className: 'quiet'}, caveatsOf(data, cell).map(text => element('li', {}, text))),
    part('Against the baseline', changes.length && wide(table(['', 'number', 'number'],
      ['Entry', 'Baseline', 'Now'], changes.map(one => [one?.entry, one?.expected, one?.found])))),
    part('Reproduce', command(reproducer(cell))),
    part('Mismatches', mismatches.length &&
      mismatches.map((mismatch, index) => mismatchDetails(data, cell, mismatch, index))));
}
