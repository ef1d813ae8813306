'use strict';

// The layout is page_data.c's.
const [REPLAYED, SIGNALS, OF_SUITE] = [1, 2, 4];
const MISMATCH_SIZE = 5;

async function readBlock(id) {
  const block = document.getElementById(id);
  if (block.type === 'application/json')
    return JSON.parse(block.textContent);
  const text = atob(block.textContent), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++)
    bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream('deflate'))).json();
}

async function loadData() {
  const data = await readBlock('data'), strings = data.strings;
  data.sites = data.sites.map(site => {
    const [kind, blame, cause, module, name] = site.map(index => strings[index]);
    return {kind, blame, cause, module, name};
  });
  data.cells = data.cells.map(cell => ({
    arch: strings[cell[0]], profile: strings[cell[1]], case: strings[cell[2]],
    unwinder: strings[cell[3]], status: strings[cell[4]], reason: strings[cell[5]],
    snapshots: cell[6], exact: cell[7], instructions: cell[8], exactInstructions: cell[9],
    unjudged: cell[10], stride: cell[11], stackSize: cell[12], flags: cell[13],
    packed: cell[14], rare: cell[15],
  }));
  data.causes = new Map(Object.entries(data.causes));
  data.purposes = new Map(Object.entries(data.purposes));
  data.arches = distinct(data.cells, 'arch');
  data.unwinders = distinct(data.cells, 'unwinder');
  return data;
}

// They are the bulk of the page, so they wait until one is wanted.
let excerpts;
const loadExcerpts = () => excerpts ??= readBlock('excerpts');

function mismatchesOf(data, cell) {
  const all = [];
  for (let i = 0; i < cell.packed.length; i += MISMATCH_SIZE) {
    const [site, snapshots, instructions, first, excerpt] = cell.packed.slice(i, i + MISMATCH_SIZE);
    all.push({...data.sites[site], snapshots, instructions, first, excerpt});
  }
  return all;
}

function forEachSite(data, cell, visit) {
  for (let i = 0; i < cell.packed.length; i += MISMATCH_SIZE)
    visit(data.sites[cell.packed[i]], cell.packed[i + 1]);
}

const distinct = (items, key) => [...new Set(items.map(item => item[key]))];
const titleOf = cell => [cell.arch, cell.case, cell.profile, cell.unwinder].join('/');
const isUnexpected = cell => cell.status === 'fail' || cell.status === 'xpass' || cell.status === 'error';
const usesPort = (data, arch, tool) => data.ports.some(port => port[0] === arch && (!tool || port[1] === tool));
const markPorts = (data, arch) => usesPort(data, arch) ? `${arch} †` : arch;

function entryOf(map, key, make) {
  if (!map.has(key))
    map.set(key, make());
  return map.get(key);
}
