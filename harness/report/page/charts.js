
// A chart is a table with a bar in each row, so every number in it can be read as text.
function bar(shares) {
  return element('div', {className: 'bar', ariaHidden: 'true'}, shares.map((share, i) =>
    element('span', {className: `part-${i}`, style: `width: ${100 * share}%`})));
}

function chart(classes, headings, rows) {
  const made = table(classes, headings, rows);
  made.classList.add('chart');
  rows.forEach((row, i) => made.tBodies[0].rows[i].classList.toggle('first', row[0] !== rows[i - 1]?.[0]));
  return wide(made);
}

function showFramePointers(data) {
  const {walks, walksTable, costsTable, walksCaption, costsCaption} = data.framePointers;
  if (!walks.length)
    return;
  const numbers = length => Array(length).fill('number');
  fill('frame-pointers', element('h2', {}, 'Frame pointers against DWARF'), quiet(walksCaption),
    element('p', {className: 'legend'}, legend('part', walksTable[0].slice(3))),
    chart(['name', 'name', ...numbers(6), 'picture'], [...walksTable[0], 'Shares'],
      walksTable.slice(1).map((row, i) =>
        [...row, bar(walks[i].counts.map(part => part / walks[i].snapshots))])),
    element('h3', {}, 'What each costs'), quiet(costsCaption),
    wide(table(['name', 'name', ...numbers(8)], costsTable[0], costsTable.slice(1))));
}

const figure = value => !(value > 0) ? '-' : value < 100 ? Number(value).toPrecision(3) : count(Math.round(value));

function throughputChart(data, results, cold) {
  const timesOf = result => (cold ? result.cold : result) ?? {};
  const times = results.map(result => timesOf(result).ns_per_frame).filter(time => time > 0);
  const low = Math.ceil(Math.log10(Math.min(...times))) - 1, high = Math.ceil(Math.log10(Math.max(...times)));
  return chart(['name', 'name', 'number', 'number', 'number', 'number', 'picture'],
    ['Arch', 'Unwinder', 'Exact', 'ns/frame', '× libdw', 'Walks/s',
     times.length ? `Time, from ${count(10 ** low)} to ${count(10 ** high)} ns (logarithmic)` : 'Time'],
    results.map(result => {
      const {ns_per_frame: time, speedup, walks_per_second: rate} = timesOf(result);
      const exact = 'exact' in result ? percentage(result.exact, result.snapshots) : 'no truth';
      return [markPorts(data, result.arch), result.unwinder, result.reason ?? exact, figure(time),
              figure(speedup), figure(rate), time > 0 && bar([(Math.log10(time) - low) / (high - low)])];
    }));
}

function prepareThroughput(data) {
  const results = data.bench?.results ?? [];
  if (!results.length)
    return;
  const choice = (label, name, values, usual = values[0]) => element('label', {}, label, element('select', {
    name, onchange: event => change({[name]: event.target.value, section: 'throughput'}),
  }, values.map(value => new Option(value || 'all', value, value === usual))));
  const workloads = distinct(results, 'workload').map(name => name ?? '');
  fill('throughput', element('h2', {}, 'Throughput'),
    quiet(`Medians of processor time${data.bench.processor ? ` on ${data.bench.processor}` : ''}. ` +
          'Shorter is faster. A cold walk includes making and freeing the unwinder\'s state.'),
    element('form', {id: 'timed'},
            choice('Workload', 'workload', workloads, workloads.find(name => name === 'real')),
            choice('Architecture', 'timed-arch', ['', ...distinct(results, 'arch')]),
            choice('Caches', 'caches', ['warm', 'cold'])),
    element('div', {id: 'timings'}));
}

// A choice that the view lacks, or that these results lack, is the usual one.
function showThroughput(data, view) {
  if (!byId('timed'))
    return;
  const [workload, arch, caches] = THROUGHPUT_CHOICES.map(name => {
    const select = byId('timed').elements[name], options = [...select.options];
    return select.value = (options.find(one => one.value === view[name]) ?? options.find(one => one.defaultSelected)).value;
  });
  const chosen = data.bench.results.filter(result => (result.workload ?? '') === workload && (!arch || result.arch === arch));
  fill('timings', throughputChart(data, chosen, caches === 'cold'));
}
