const OP_COLOURS = { kernel: '#1874bd', memcpy: '#e69f00', memset: '#009e73', graph: '#9467bd' };
const CAUSE_COLOURS = { unknown: '#9aa0a8', queued: '#b9a3e3', profiler: '#6b7280', load: '#a0714f', wait: '#cc79a7', launch: '#e3cf3c',
  alloc: '#8aa63a', api: '#4fb8b0', os: '#d55e00', off_cpu: '#7d3c6b', host: '#ef8a86', mpi: '#2b3f9e' };
const LANE = 20, GROUP = 24, RULER = 30, GUTTER = 150;

function duration(ns) {
  const [size, unit, digits] = ns >= 1e9 ? [1e9, 's', 3] : ns >= 1e6 ? [1e6, 'ms', 1] : ns >= 1e3 ? [1e3, 'µs', 1] : [1, 'ns', 0];
  return (ns / size).toFixed(digits) + ' ' + unit;
}

// unpack turns a layer's numbers into slices. reach lets a search find the first slice that is still open.
function unpack(layer) {
  for (const track of layer.tracks) {
    let start = layer.start, reach = -Infinity;
    track.items = [];
    for (let i = 0; i < track.slices.length; i += 4) {
      start += track.slices[i];
      const end = start + track.slices[i + 1];
      reach = Math.max(reach, end);
      track.items.push({ start, end, reach, name: track.slices[i + 2], id: track.slices[i + 3] });
    }
  }
}

function* visible(track, from, to) {
  let low = 0, high = track.items.length;
  while (low < high) {
    const mid = (low + high) >> 1;
    if (track.items[mid].reach < from) low = mid + 1;
    else high = mid;
  }
  for (; low < track.items.length && track.items[low].start <= to; low++) {
    if (track.items[low].end >= from) yield track.items[low];
  }
}

class Timeline {
  constructor(data) {
    this.data = data;
    data.layers.forEach(unpack);
    this.hues = data.names.map(name => [...name].reduce((hash, c) => (hash * 31 + c.codePointAt(0)) % 997, 7) * 137 % 360);
    this.height = RULER;
    data.lanes.forEach((lane, i) => {
      lane.first = data.lanes[i - 1]?.group !== lane.group;
      lane.top = this.height += lane.first ? GROUP : 0;
      this.height += LANE;
    });
    this.height += 8;
    this.canvas = el('canvas', { tabIndex: 0, role: 'img', 'aria-label': 'Timeline. Arrow keys pan and zoom.' });
    this.status = el('p.status', { 'aria-live': 'polite' });
    this.detail = el('span.note');
    const button = (text, title, onclick) => el('button', { title, onclick }, text);
    const swatch = (colour, text) => el('span', {}, el('i', { style: 'background:' + colour }), text);
    const kinds = Object.keys(OP_COLOURS).filter(kind => data.lanes.some(lane => lane.class === kind));
    const gapTracks = data.layers.flatMap(layer => layer.tracks.filter((_, i) => data.lanes[i].class === 'gap'));
    const occurs = (_, cause) => gapTracks.some(track => track.items.some(item => item.id === cause));
    this.node = el('div.timeline', {},
      el('div.toolbar', {}, button('+', 'Zoom in', () => this.zoom(0.5)), button('−', 'Zoom out', () => this.zoom(2)), button('Fit', 'Show all', () => this.fit()),
        data.places.length > 0 && el('select', { 'aria-label': 'Go to full detail', onchange: event => {
          const place = data.places[event.target.selectedIndex - 1];
          if (place) this.show(place.start, place.end);
        } }, el('option', {}, 'Go to full detail…'), data.places.map(place => el('option', {}, place.title))), this.detail),
      this.status, el('div.canvas', {}, this.canvas),
      el('div.legend', {}, kinds.map(kind => swatch(OP_COLOURS[kind], kind)), data.causes.some(occurs) && el('span.note', {}, 'Idle because of:'),
        data.causes.filter(occurs).map(cause => swatch(CAUSE_COLOURS[cause], cause))),
      el('p.note', {}, 'Scroll or ↑ ↓ to zoom, drag or ← → to pan, 0 to fit, Esc to deselect. Click a range to light up the ops that it owns; double-click to zoom to it.'),
      data.note && el('p.note', {}, data.note));
    this.listen();
    this.fit();
    this.select(null);
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  listen() {
    const { canvas } = this;
    let drag = null;
    canvas.addEventListener('wheel', event => {
      if (event.offsetX < GUTTER) return; // the page still scrolls over the labels
      event.preventDefault();
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / this.width);
      else this.zoom(Math.exp(event.deltaY / 400), this.timeAt(event.offsetX));
    }, { passive: false });
    canvas.onpointerdown = event => {
      drag = { x: event.clientX, moved: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = event => {
      if (drag && (drag.moved ||= Math.abs(event.clientX - drag.x) > 3)) {
        this.pan((drag.x - event.clientX) / this.width);
        drag.x = event.clientX;
      } else {
        const hit = this.hit(event);
        canvas.title = hit ? this.describe(hit) : '';
      }
    };
    canvas.onpointerup = event => {
      if (drag && !drag.moved) this.select(this.hit(event));
      drag = null;
    };
    canvas.ondblclick = () => this.selected && this.frame(this.selected.item.start, this.selected.item.end);
    canvas.onkeydown = event => {
      const zoomIn = () => this.zoom(0.6), zoomOut = () => this.zoom(1 / 0.6), left = () => this.pan(-0.2), right = () => this.pan(0.2);
      const action = { ArrowUp: zoomIn, w: zoomIn, '+': zoomIn, '=': zoomIn, ArrowDown: zoomOut, s: zoomOut, '-': zoomOut,
        ArrowLeft: left, a: left, ArrowRight: right, d: right, 0: () => this.fit(), Escape: () => this.select(null) }[event.key];
      if (action && !event.ctrlKey && !event.metaKey) {
        event.preventDefault();
        action();
      }
    };
  }

  get width() { return Math.max((this.canvas.clientWidth || 1000) - GUTTER - 8, 50); }
  timeAt(x) { return this.from + (x - GUTTER) / this.width * (this.to - this.from); }
  xOf(time) { return GUTTER + (time - this.from) / (this.to - this.from) * this.width; }
  fit() { this.show(this.data.start, this.data.end); }
  frame(start, end) { this.show(start - (end - start) / 2, end + (end - start) / 2); }
  pan(share) { this.show(this.from + share * (this.to - this.from), this.to + share * (this.to - this.from)); }
  zoom(factor, around = (this.from + this.to) / 2) {
    if (factor > 1 || this.to - this.from > 100) this.show(around - (around - this.from) * factor, around + (this.to - around) * factor);
  }

  show(from, to) {
    const { start, end } = this.data;
    const length = Math.min(Math.max(to - from, 50), end - start);
    this.from = Math.min(Math.max(from, start), end - length);
    this.to = this.from + length;
    Object.assign(this.canvas.dataset, { from: Math.round(this.from), to: Math.round(this.to) });
    this.draw();
  }

  // jump frames a row of a table, and selects what it stands for.
  jump(start, end, kind) {
    this.frame(start, end);
    const layer = this.layerAt((start + end) / 2);
    const hits = this.data.lanes.flatMap((lane, i) => (lane.class !== kind ? [] :
      [...visible(layer.tracks[i], start, start)].filter(item => item.start === start && (kind !== 'gap' || item.end === end)).map(item => ({ item, lane, layer }))));
    this.select(hits[0]);
  }

  // layers are those to draw, each over the one before: the coarsest that is fine enough, then any with full detail.
  layers() {
    const perPixel = (this.to - this.from) / this.width;
    const binned = this.data.layers.filter(layer => layer.bin);
    const full = this.data.layers.filter(layer => !layer.bin && layer.end > this.from && layer.start < this.to && layer.end - layer.start > 40 * perPixel);
    const whole = full.find(layer => layer.start <= this.from && layer.end >= this.to);
    return whole ? [whole] : [binned.find(layer => layer.bin * 6 <= perPixel) || binned.at(-1), ...full];
  }

  layerAt(time) { return this.layers().findLast((layer, i) => i === 0 || (layer.start <= time && time < layer.end)); }

  hit(event) {
    const i = this.data.lanes.findIndex(lane => event.offsetY >= lane.top && event.offsetY < lane.top + LANE);
    if (i < 0 || event.offsetX < GUTTER) return null;
    const time = this.timeAt(event.offsetX), layer = this.layerAt(time);
    const near = slack => [...visible(layer.tracks[i], this.timeAt(event.offsetX - slack), this.timeAt(event.offsetX + slack))].at(-1);
    const item = near(0) || near(2);
    return item && { item, lane: this.data.lanes[i], layer };
  }

  describe({ item, lane }) {
    const what = { range: 'Range', projection: 'GPU span of', gap: 'Idle, mostly because of' }[lane.class] || lane.class;
    return `${what} ${this.data.names[item.name]}: ${duration(item.end - item.start)}, from ${(item.start / 1e9).toFixed(6)} s`;
  }

  select(hit) {
    this.selected = hit || null;
    const isRange = hit && (hit.lane.class === 'range' || hit.lane.class === 'projection');
    this.owned = isRange ? hit.layer.owns[hit.item.id] || [] : null;
    const ops = isRange && this.owned.reduce((sum, bound, i) => sum + (i % 2 ? bound : -bound), 0);
    const owns = isRange && this.data.lanes.some(lane => lane.class in OP_COLOURS) ? `; owns ${count(ops)} ${ops === 1 ? 'op' : 'ops'}` : '';
    this.status.replaceChildren(hit ? this.describe(hit) + owns : el('span.note', {}, 'Nothing is selected.'));
    this.draw();
  }

  isLit(item, lane) {
    if (!this.owned) return true;
    if (!(lane.class in OP_COLOURS)) return lane.class !== 'gap' && item.id === this.selected.item.id;
    return this.owned.some((bound, i) => i % 2 === 0 && bound <= item.id && item.id < this.owned[i + 1]);
  }

  colour(lane, item, dark) {
    if (lane.class === 'gap') return CAUSE_COLOURS[this.data.causes[item.id]];
    if (lane.class in OP_COLOURS) return OP_COLOURS[lane.class];
    return item.name === undefined ? (dark ? '#66748a' : '#9aa8bb') : `hsl(${this.hues[item.name]} ${dark ? '28% 36%' : '42% 80%'})`;
  }

  draw() {
    const { canvas } = this;
    const scale = devicePixelRatio, total = this.width + GUTTER + 8;
    Object.assign(canvas, { width: total * scale, height: this.height * scale });
    canvas.style.height = this.height + 'px';
    const pen = canvas.getContext('2d');
    const dark = document.documentElement.dataset.theme === 'dark';
    const theme = { dark, ink: dark ? '#e4e8ef' : '#1b2230', soft: dark ? '#9aa4b4' : '#5b6575', rule: dark ? '#2e343e' : '#e6e9ee', panel: dark ? '#1c2027' : '#fff' };
    pen.scale(scale, scale);
    pen.textBaseline = 'middle';
    const layers = this.layers();
    for (const layer of layers) {
      const left = Math.max(this.xOf(layer.start), GUTTER), right = Math.min(this.xOf(layer.end), GUTTER + this.width);
      pen.save();
      pen.beginPath();
      pen.rect(left, RULER, right - left, this.height);
      pen.clip();
      pen.fillStyle = theme.panel;
      pen.fillRect(left, RULER, right - left, this.height);
      this.data.lanes.forEach((lane, i) => this.drawLane(pen, theme, layer, lane, layer.tracks[i]));
      pen.restore();
    }
    this.drawFrame(pen, theme, total);
    this.detail.textContent = `${duration(this.to - this.from)} in view · ` + (layers[0].bin ? `reduced detail, in bins of ${duration(layers[0].bin)}` : 'every event');
  }

  drawLane(pen, theme, layer, lane, track) {
    const top = lane.top + 1, height = LANE - 2, dim = 0.2;
    // What is narrower than a pixel is summed per pixel, so that many short things do not look like one long one.
    const pixels = [];
    const dust = (left, right, share, colour, lit) => {
      for (let x = Math.max(Math.floor(left), GUTTER); x < Math.min(right, GUTTER + this.width); x++) {
        const part = (Math.min(right, x + 1) - Math.max(left, x)) * share;
        const pixel = pixels[x] ||= { filled: 0, most: -1 };
        pixel.filled += part;
        pixel.lit ||= lit;
        if (part > pixel.most) Object.assign(pixel, { most: part, colour });
      }
    };
    if (track.density) {
      const last = Math.min((this.to - layer.start) / layer.bin, track.density.length);
      for (let bin = Math.max(Math.floor((this.from - layer.start) / layer.bin), 0); bin < last; bin++) {
        const share = Number(track.density[bin]) / 9, start = layer.start + bin * layer.bin;
        if (share) dust(this.xOf(start), this.xOf(start + layer.bin), share, this.colour(lane, { id: track.causes?.charCodeAt(bin) - 97 }, theme.dark), !this.owned);
      }
    }
    pen.font = '11px system-ui, sans-serif';
    for (const item of visible(track, this.from, this.to)) {
      const left = Math.max(this.xOf(item.start), GUTTER - 1), right = Math.min(this.xOf(item.end), GUTTER + this.width + 1), lit = this.isLit(item, lane);
      if (right - left < 1.5) {
        dust(left, Math.max(right, left + 1e-6), 1, this.colour(lane, { id: item.id }, theme.dark), lit);
        continue;
      }
      pen.globalAlpha = lit ? 1 : lane.class in OP_COLOURS ? dim : 0.55;
      pen.fillStyle = this.colour(lane, item, theme.dark);
      pen.fillRect(left, top, right - left - (right - left > 4 ? 0.6 : 0), height);
      if (right - left > 26) {
        const name = this.data.names[item.name], room = Math.floor((right - left - 6) / 6.4);
        pen.fillStyle = lane.class === 'gap' || lane.class === 'memcpy' ? '#111' : lane.class in OP_COLOURS ? '#fff' : theme.ink;
        pen.fillText(name.length > room ? name.slice(0, room - 1) + '…' : name, left + 3, top + height / 2 + 0.5, right - left - 5);
      }
      if (this.selected && (this.owned ? lit && !(lane.class in OP_COLOURS) : lane === this.selected.lane && item.start === this.selected.item.start)) {
        Object.assign(pen, { strokeStyle: theme.ink, lineWidth: 1.5 });
        pen.strokeRect(left, top, right - left, height);
      }
    }
    pixels.forEach((pixel, x) => {
      const filled = Math.max(Math.min(pixel.filled, 1) * height, 1);
      Object.assign(pen, { fillStyle: pixel.colour, globalAlpha: pixel.lit ? 1 : dim });
      pen.fillRect(x, top + height - filled, 1, filled);
    });
    pen.globalAlpha = 1;
  }

  drawFrame(pen, theme, total) {
    const rough = (this.to - this.from) / this.width * 120, power = 10 ** Math.floor(Math.log10(rough));
    const step = Math.max([1, 2, 5, 10].find(k => k * power >= rough) * power, 1);
    const [size, unit] = this.to >= 1e9 ? [1e9, 's'] : [1e6, 'ms'];
    const digits = Math.max(Math.ceil(Math.log10(size / step) - 1e-9), 0);
    Object.assign(pen, { font: '11px system-ui, sans-serif', fillStyle: theme.soft });
    for (let k = Math.ceil(this.from / step); k * step < this.to; k++) {
      const x = Math.round(this.xOf(k * step)), label = (k * step / size).toFixed(digits) + ' ' + unit;
      pen.fillRect(x, 8, 1, RULER - 14);
      if (x + 4 + pen.measureText(label).width < total) pen.fillText(label, x + 4, 14);
    }
    pen.fillStyle = OP_COLOURS.memset;
    for (const place of this.data.places.filter(place => place.end > this.from && place.start < this.to)) {
      const left = Math.max(this.xOf(place.start), GUTTER);
      pen.fillRect(left, RULER - 5, Math.max(Math.min(this.xOf(place.end), total) - left, 3), 4);
    }
    this.data.lanes.forEach((lane, i) => {
      if (lane.first) {
        pen.fillStyle = theme.rule;
        pen.fillRect(0, lane.top - GROUP + 3, total, 1);
        Object.assign(pen, { font: '600 12px system-ui, sans-serif', fillStyle: theme.ink });
        pen.fillText(lane.group, 10, lane.top - GROUP / 2 + 3);
      }
      Object.assign(pen, { font: '11px system-ui, sans-serif', fillStyle: theme.soft });
      if (lane.first || this.data.lanes[i - 1].title !== lane.title) pen.fillText(lane.title, 18, lane.top + LANE / 2, GUTTER - 24);
    });
  }
}

