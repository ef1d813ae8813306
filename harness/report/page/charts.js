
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

function showThroughput(data) {
  const results = data.bench?.results ?? [], place = element('div');
  if (!results.length)
    return;
  const select = (name, values, value) => Object.assign(
    element('select', {name, onchange: draw}, values.map(one => new Option(one || 'all', one))), {value});
  const workloads = distinct(results, 'workload').map(name => name ?? '');
  const workload = select('workload', workloads, workloads.includes('real') ? 'real' : workloads[0]);
  const arch = select('timed-arch', ['', ...distinct(results, 'arch')], '');
  const caches = select('caches', ['warm', 'cold'], 'warm');
  function draw() {
    const chosen = results.filter(result =>
      (result.workload ?? '') === workload.value && (!arch.value || result.arch === arch.value));
    place.replaceChildren(throughputChart(data, chosen, caches.value === 'cold'));
  }
  draw();
  fill('throughput', element('h2', {}, 'Throughput'),
    quiet(`Medians of processor time${data.bench.processor ? ` on ${data.bench.processor}` : ''}. ` +
          'Shorter is faster. A cold walk includes making and freeing the unwinder\'s state.'),
    element('div', {className: 'choices'}, element('label', {}, 'Workload', workload),
            element('label', {}, 'Architecture', arch), element('label', {}, 'Caches', caches)), place);
}
