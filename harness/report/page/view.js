
// The view is all that the reader has chosen. It is kept in the address, so that a link or a reload
// leads to it, and Back undoes a step.
const FAULT_FILTERS = ['blame', 'cause', 'function'];
const FILTERS = ['arch', 'unwinder', 'profile', 'case', 'status', ...FAULT_FILTERS, 'measure'];
const THROUGHPUT_CHOICES = ['workload', 'timed-arch', 'caches'];
const VIEW_KEYS = [...FILTERS, ...THROUGHPUT_CHOICES, 'cell', 'section'];
const NO_FILTERS = Object.fromEntries(FILTERS.map(key => [key, '']));
let shown = {};

// A plus is a plus, as in libdw+, and not a form's space.
function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B'));
  return Object.fromEntries(VIEW_KEYS.map(key => [key, given.get(key) ?? '']));
}

function addressOf(view) {
  const readable = value => encodeURIComponent(value).replace(/%2[BCF]/g, decodeURIComponent);
  return `#${VIEW_KEYS.filter(key => view[key]).map(key => `${key}=${readable(view[key])}`).join('&')}`;
}

// Shows the view with these changes. Typing a name makes one step, and not one for each key.
function change(changes) {
  const view = {...shown, section: '', ...changes};
  const typing = ['case', 'function'].some(key => shown[key] && view[key] && view[key] !== shown[key]);
  try {
    if (addressOf(view) !== addressOf(shown))
      history[typing ? 'replaceState' : 'pushState'](null, '', addressOf(view));
  } catch {
    // A viewer of CI artifacts may forbid this, and the page works without.
  }
  return show(view);
}

// Scrolls to the view's section, or else to its cell, and moves the focus there.
function reveal() {
  const section = byId(shown.section || (shown.cell && 'cell')), heading = section?.querySelector('h2');
  if (heading) {
    Object.assign(heading, {tabIndex: -1}).focus({preventScroll: true});
    section.scrollIntoView();
  }
}

const goTo = changes => change(changes).then(reveal);
const listCells = filters => goTo({...filters, cell: '', section: 'chosen'});
