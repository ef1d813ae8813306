
// As fnmatch() has it.
function globMatches(glob, name) {
  const pattern = glob.replace(/\[([!^]?)([^\]]+)\]|\W/g, (sign, negated, members) =>
    members ? `[${negated && '^'}${members}]` : {'*': '.*', '?': '.'}[sign] ?? `\\${sign}`);
  try {
    return new RegExp(`^${pattern}$`, 's').test(name);
  } catch {
    return false; // a range that runs backwards
  }
}

// What --case would choose. A word that chooses nothing so is taken for a part of a name.
function chosenCases(names, text) {
  return new Set(text.split(',').map(word => word.trim()).filter(Boolean).flatMap(word => {
    const matching = names.filter(name => name === word || globMatches(word, name));
    return matching.length ? matching : names.filter(name => name.toLowerCase().includes(word.toLowerCase()));
  }));
}

// The cells that the map sums. The filters of faults pick among their wrong walks, and drop no cell.
function filterCells(data, view) {
  const cases = view.case.trim() && chosenCases(data.cases, view.case);
  return data.cells.filter(cell =>
    (!view.profile || cell.profile === view.profile) && (!cases || cases.has(cell.case)) &&
    (!view.status || (view.status === 'unexpected' ? isUnexpected(cell) : cell.status === view.status)));
}

// "blame unwinder", or nothing if the view picks no faults.
const pickedFaults = view => FAULT_FILTERS.filter(key => view[key]).map(key => `${key} ${view[key]}`).join(', ');
const isPicked = (view, fault) =>
  (!view.blame || fault.blame === view.blame) && (!view.cause || fault.cause === view.cause) &&
  (!view.function || fault.searched.includes(view.function.trim().toLowerCase()));

// Visits the cell's picked wrong walks, with their entry in data.causes. Only culprits have names.
function forEachPicked(data, view, cell, visit) {
  if (view.function)
    forEachCulprit(data, cell, (site, walks) => !site.flaw && isPicked(view, site) && visit(site.fault, walks));
  else
    forEachCause(data, cell, (fault, walks) => isPicked(view, fault) && visit(fault, walks));
}

function pickedWalks(data, view, cell) {
  let sum = 0;
  forEachPicked(data, view, cell, (fault, walks) => sum += walks);
  return sum;
}

function prepareFilters(data) {
  const form = byId('filters'), faults = [...new Set(data.columns.cause)].map(index => data.causes[index]);
  const offer = (name, values) =>
    form.elements[name].append(new Option('any', ''), ...values.map(value => new Option(value, value)));
  offer('arch', data.arches);
  offer('unwinder', data.unwinders);
  offer('profile', distinct(data.cells, 'profile'));
  offer('status', ['unexpected', ...distinct(data.cells, 'status').sort()]);
  offer('blame', distinct(faults, 'blame').sort());
  offer('cause', distinct(faults, 'cause').sort());
  form.oninput = event => change({[event.target.name]: event.target.value, cell: ''});
  form.onsubmit = event => event.preventDefault();
  form.onreset = event => {
    event.preventDefault();
    change({...NO_FILTERS, cell: ''});
  };
  form.hidden = false;
}

// Setting a text field to what it holds would move its caret.
function showFilters(view) {
  for (const name of FILTERS)
    if (byId('filters').elements[name].value !== view[name])
      byId('filters').elements[name].value = view[name];
}
