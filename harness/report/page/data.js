'use strict';

// The layout is page_data.c's.
const [REPLAYED, SIGNALS, OF_SUITE, UNPINNED, THREADED, ALLOWED, LEFT_OUT, BLAMABLE] =
  [1, 2, 4, 8, 16, 32, 64, 128];

async function readBlock(id) {
  const block = document.getElementById(id);
  if (block.type === 'application/json')
    return JSON.parse(block.textContent);
  const text = atob(block.textContent), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++)
    bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream('deflate'))).json();
}

function unpackCells(columns, strings) {
  let cause = 0;
  return (columns.arch ?? []).map((arch, i) => ({
    index: i, arch: strings[arch], profile: strings[columns.profile[i]], case: strings[columns.case[i]],
    unwinder: strings[columns.unwinder[i]], status: strings[columns.status[i]],
    reason: strings[columns.reason[i]], snapshots: columns.snapshots[i],
    exact: columns.snapshots[i] - columns.wrong[i], own: columns.own[i], instructions: columns.instructions[i],
    exactInstructions: columns.instructions[i] - columns.wrong_instructions[i],
    unjudged: columns.unjudged[i], stride: columns.stride[i], stackSize: columns.stack_size[i],
    flags: columns.flags[i], causesFrom: cause, causesTo: cause += columns.causes[i],
  }));
}

async function loadData() {
  const data = await readBlock('data');
  data.columns = data.cells;
  data.cells = unpackCells(data.columns, data.strings);
  data.causes = data.causes.map(([cause, blame, component, explanation, advice]) =>
    ({cause, blame, component, explanation, advice}));
  data.purposes = new Map(Object.entries(data.purposes));
  data.arches = distinct(data.cells, 'arch');
  data.cases = distinct(data.cells, 'case');
  return data;
}

function forEachCause(data, cell, visit) {
  for (let i = cell.causesFrom; i < cell.causesTo; i++)
    visit(data.causes[data.columns.cause[i]], data.columns.walks[i]);
}

async function unpackBulk(data) {
  const [culprits, excerpts] = await Promise.all([readBlock('culprits'), readBlock('excerpts')]);
  let listed = 0;
  const starts = (culprits.listed ?? []).map(more => (listed += more) - more);
  const sites = culprits.sites.map(([kind, index, module, name, symbol, flaw]) => {
    const fault = data.causes[index];
    return {kind, fault, cause: fault.cause, blame: fault.blame, module, name, flaw,
            searched: `${name}\n${symbol}`.toLowerCase()};
  });
  Object.assign(data, {culprits, starts, sites, excerpts});
}

// These are the bulk of the page, so they wait until a cell is shown or a function is sought.
const loadBulk = data => data.bulk ??= unpackBulk(data);

// This and the next two need the bulk.
function forEachCulprit(data, cell, visit) {
  const from = data.starts[cell.index], {listed, site, snapshots} = data.culprits;
  for (let i = from; i < from + listed[cell.index]; i++)
    visit(data.sites[site[i]], snapshots[i], i);
}

// The mismatch's own excerpt, or else the most similar one with its cause on its architecture.
function findExcerpt({excerpts, sites}, cell, mismatch) {
  let best = null, most = -1;
  for (const [origin, arch, unwinder, index, text] of excerpts) {
    const site = sites[index];
    if (arch !== cell.arch || site.cause !== mismatch.cause || site.flaw !== mismatch.flaw)
      continue;
    const own = origin === titleOf(cell) && index === mismatch.site;
    const likeness = 8 * own + 4 * (unwinder === cell.unwinder) + 2 * (site.name === mismatch.name) +
      (site.module === mismatch.module);
    if (likeness > most)
      [best, most] = [{own, origin, name: site.name, text}, likeness];
  }
  return best;
}

function detailsOf(data, cell) {
  const {site, instructions, first, rise, rare} = data.culprits, mismatches = [];
  forEachCulprit(data, cell, (where, snapshots, i) => mismatches.push(
    {...where, snapshots, site: site[i], instructions: instructions[i], first: first[i], rise: rise[i]}));
  return {...rare.find(([index]) => index === cell.index)?.[1], mismatches};
}

const distinct = (items, key) => [...new Set(items.map(item => item[key]))];
const titleOf = cell => [cell.arch, cell.case, cell.profile, cell.unwinder].join('/');
const isUnexpected = cell => ['fail', 'xpass', 'error'].includes(cell.status) && !(cell.flags & ALLOWED);
const usesPort = (data, arch, tool) => data.ports.some(port => port[0] === arch && (!tool || port[1] === tool));
const markPorts = (data, arch) => usesPort(data, arch) ? `${arch} †` : arch;

function entryOf(map, key, make) {
  if (!map.has(key))
    map.set(key, make());
  return map.get(key);
}
