// The page is complete without this script, which adds a read-out for the chart and turns the maps into tabs.
'use strict';

function size(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];
  let unit = 0;
  for (; bytes >= 1024 && unit < units.length - 1; unit++) bytes /= 1024;
  return bytes.toFixed(unit ? 2 : 0) + ' ' + units[unit];
}

for (const chart of document.querySelectorAll('.timeline')) {
  const [left, right, events, stride] = ['left', 'right', 'events', 'stride'].map(key => Number(chart.dataset[key]));
  const [reserved, requested] = ['reserved', 'requested'].map(key => chart.dataset[key].split(',').map(Number));
  const cursor = chart.querySelector('.cursor');
  const readout = document.querySelector('output');
  chart.addEventListener('pointermove', pointer => {
    const box = chart.getBoundingClientRect();
    const x = Math.max(left, Math.min(right, (pointer.clientX - box.left) / box.width * chart.viewBox.baseVal.width));
    const sample = Math.min(reserved.length - 1, Math.floor((x - left) / (right - left) * events / stride));
    for (const end of ['x1', 'x2']) cursor.setAttribute(end, x);
    cursor.setAttribute('visibility', 'visible');
    readout.textContent = `Event ${(sample * stride).toLocaleString('en')}: ` +
        `${size(reserved[sample])} reserved, ${size(requested[sample])} requested`;
  });
  chart.addEventListener('pointerleave', () => {
    cursor.setAttribute('visibility', 'hidden');
    readout.textContent = '';
  });
}

const moments = [...document.querySelectorAll('.moment')];
if (moments.length > 1) {
  const tabs = document.createElement('nav');
  const show = chosen => moments.forEach((moment, i) => {
    moment.hidden = moment !== chosen;
    tabs.children[i].setAttribute('aria-pressed', moment === chosen);
  });
  for (const moment of moments) {
    const tab = tabs.appendChild(document.createElement('button'));
    tab.textContent = moment.firstElementChild.textContent;
    tab.addEventListener('click', () => show(moment));
  }
  moments[0].before(tabs);
  document.body.classList.add('tabbed');
  show(moments.find(moment => 'first' in moment.dataset) ?? moments[0]);
}
