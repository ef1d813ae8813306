
const shellWord = word => /^[\w+=.,:\/@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
const MAX_OPEN_RISES = 5;

const changedEntry = change => change.name ? `${change.entry}, in ${change.name}` : change.entry;

// navigator.clipboard is missing where a CI server gives the page over plain HTTP.
function command(text) {
  if (!text)
    return '';
  // A line breaks between words, and not at an option's hyphens.
  const words = element('pre', {}, text.split(/(\s+)/).map((word, i) => i % 2 ? word : element('span', {}, word)));
  const copy = event => {
    getSelection().selectAllChildren(words);
    event.target.textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
  };
  return element('div', {className: 'command'}, words,
                 element('button', {className: 'action', ariaLive: 'polite', onclick: copy}, 'Copy'));
}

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

function excerptOf(data, cell, mismatch) {
  const excerpt = findExcerpt(data, cell, mismatch);
  // Another cell's example would be taken for the new fault.
  if (mismatch.rise && !excerpt?.own)
    return quiet('These results have no disassembly of this fault. The command shows it.');
  if (!excerpt)
    return quiet('These results have no disassembly for this cause. run --excerpts adds it.');
  return [!excerpt.own && quiet(`Another example of this cause: ${excerpt.name}, in ${excerpt.origin}.`),
          element('pre', {className: 'excerpt', tabIndex: 0}, excerpt.text)];
}

function riseMark({expected, found}) {
  return element('span', {className: 'bad'}, expected ? `✗ Up from ${count(expected)} to ${count(found)}: ` : '✗ New: ');
}

function mismatchDetails(data, cell, mismatch, open) {
  const cause = mismatch.fault, body = element('div');
  const draw = () => body.firstChild || body.append(element('div', {},
    cause.explanation && element('p', {}, `${cause.explanation} At fault: ${cause.component}. ${cause.advice}`),
    excerptOf(data, cell, mismatch), command(inspector(cell, mismatch))));
  if (open)
    draw();
  return element('details', {open, ontoggle: draw},
    element('summary', {}, mismatch.rise ? riseMark(cell.changes[mismatch.rise - 1]) : '',
            element('strong', {}, mismatch.name), ` (${mismatch.module}): `,
            `${mismatch.kind} in ${counted(mismatch.snapshots, 'snapshot')}`,
            mismatch.instructions ? ` at ${counted(mismatch.instructions, 'instruction')}` : '',
            '; cause: ', unbroken(mismatch.cause), ', blame: ', unbroken(mismatch.blame)), body);
}

function caveatsOf(data, cell) {
  const library = data.libraries[cell.unwinder];
  return [
    cell.flags & REPLAYED && 'Replayed from a recording, and not run live.',
    usesPort(data, cell.arch, 'qemu') && `QEMU for ${cell.arch} is stepwind's port.`,
    library && usesPort(data, cell.arch, library) && `${library} for ${cell.arch} is stepwind's port.`,
    cell.flags & SIGNALS && data.signalNote,
    cell.flags & LEFT_OUT && 'This build has no frame pointers, so the cell counts in no share of the map.',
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

// What the baseline lacks comes first, and is open. Of the rest, what the view picks leads.
function faultLists(data, view, cell) {
  const rises = cell.mismatches.filter(one => one.rise).sort((a, b) => a.rise - b.rise);
  const known = cell.mismatches.filter(one => !one.rise).sort((a, b) => isPicked(view, b) - isPicked(view, a));
  const open = rises.length ? rises.slice(0, MAX_OPEN_RISES) : known.slice(0, 1);
  return [rises, known.filter(one => !one.flaw), known.filter(one => one.flaw)].map(list =>
    list.length && list.map(one => mismatchDetails(data, cell, one, open.includes(one))));
}

const closeButton = () => action('Close (Esc)', () => change({cell: ''}));

// The cell has its details too.
function showCell(data, view, cell) {
  const {changes = [], drift = []} = cell, causes = [];
  const [rises, mismatches, flaws] = faultLists(data, view, cell);
  forEachCause(data, cell, ({cause, blame}, walks) => causes.push([cause, blame, count(walks)]));
  const part = (title, content) => content ? [element('h3', {}, title), content].flat() : [];
  fill('cell', closeButton(), element('h2', {}, breakable(titleOf(cell))),
    cell.flags & OF_SUITE && !(cell.flags & REPLAYED) && quiet(data.purposes.get(cell.case)),
    element('p', {}, statusMark(cell), '.', scoresOf(cell)),
    cell.reason && element('pre', {className: 'reason'}, cell.reason),
    element('ul', {className: 'quiet'}, caveatsOf(data, cell).map(text => element('li', {}, text))),
    part('Not in the baseline', rises),
    part('Wrong instructions, against the baseline', changes.length && wide(table(['', 'number', 'number'],
      ['Entry', 'Baseline', 'Now'], changes.map(one => [changedEntry(one), one.expected, one.found])))),
    part('Drift', drift.length && wide(table(['', '', 'number', 'number'], ['Entry', 'Tool', 'Baseline', 'Now'],
      drift.map(one => [changedEntry(one), one.tool, one.expected, one.found])))),
    part('Causes', causes.length && wide(table(['name', 'name', 'number'], ['Cause', 'Blame', 'Wrong walks'], causes))),
    part('Reproduce', command(reproducer(cell))),
    !cell.reproduce && reproducer(cell) && quiet('Add any tools of your own that the run had, such as --libdw.'),
    part(cell.reproducer ? 'Saved reproducer' : 'Inspect', command(cell.inspect ?? cell.reproducer)),
    part(rises ? 'Known culprits' : 'Culprits', mismatches),
    part('Flaws of exact walks', flaws));
}

function showAbsentCell(title) {
  fill('cell', closeButton(), element('h2', {}, 'No such cell'),
       element('p', {}, 'These results have no cell named ', element('strong', {}, title),
               '. A name is ARCH/CASE/PROFILE/UNWINDER.'));
}
