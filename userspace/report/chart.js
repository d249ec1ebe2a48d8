// SPDX-License-Identifier: GPL-2.0-or-later
// Lanes of boxes on one axis that zooms: the timeline and the flame graph are both this.
'use strict';

/**
 * @typedef {object} Box
 * @property {number} from
 * @property {number} to
 * @property {string} label
 * @property {string} look its classes
 * @property {() => string[]} details the lines below its label; the first is its length
 * @property {string} [name] the function or task that a search finds it by, if not its label
 *
 * @typedef {object} Lane
 * @property {string} title
 * @property {Box[][]} rows each is in order of time
 * @property {number} [least] a row shows only while its boxes that touch are together so many pixels wide
 *
 * @typedef {{at: number, label: string}} Mark
 * @typedef {{at: number, from: Box[], to: Box[]}} Arrow between two rows
 * @typedef {{row: number, box: Box}} Item
 *
 * @typedef {object} Drawing
 * @property {Lane[]} lanes
 * @property {Stretch} whole
 * @property {Stretch} [home] what is shown at first
 * @property {Stretch} [focus] what is outside it is shaded
 * @property {Mark[]} [marks]
 * @property {Arrow[]} [arrows]
 */

const THINNEST_PX = 2;
const LABEL_PX = 28;
const TICK_PX = 80;
const ZOOM_STEP = 1.6;
const REACH_PX = { mouse: 3, finger: 14 };
const CHART_KEYS = 'Keys: arrows select, Enter zooms to the box, + and − zoom, 0 resets.';

class Chart {
	/**
	 * @param {string} name
	 * @param {Drawing} drawing
	 */
	constructor(name, { lanes, whole, home = whole, focus = whole, marks = [], arrows = [] }) {
		this.whole = whole;
		this.home = home;
		this.view = home;
		this.focus = focus;
		this.marks = marks;
		this.arrows = arrows;
		this.wanted = '';
		/** Called when the reader has moved the view. */
		this.onView = () => {};
		/** @type {{boxes: Box[], node: HTMLElement, lane: Lane}[]} */
		this.rows = [];
		/** @type {Item | null} */
		this.selected = null;
		/** @type {Stretch} what the up and down keys keep in line with */
		this.anchor = focus;
		this.axis = element('div', { class: 'axis' });
		this.overlay = element('div', { class: 'overlay' });
		this.tip = element('div', { class: 'tip' });
		this.panel = element('div', { class: 'panel', role: 'status' });
		this.body = element('div', {
			class: marks.length ? 'lanes marked' : 'lanes', tabindex: '0', role: 'application',
			'aria-label': `${name}. ${CHART_KEYS}`,
		}, this.axis, ...lanes.map(lane => this.addLane(lane)), this.overlay);
		this.node = element('div', { class: 'chart' }, this.controls(), this.body, this.panel, this.tip);
		this.listen();
		new ResizeObserver(() => this.draw()).observe(this.axis);
	}

	controls() {
		return element('div', { class: 'controls' },
			element('span', { class: 'hint for-mouse' }, 'Click a box for details, double-click to zoom to it. ',
				'Drag to pan, Ctrl+wheel to zoom.'),
			element('span', { class: 'hint for-touch' }, 'Tap, drag or pinch.'),
			button({ 'aria-label': 'Zoom in' }, () => this.go(this.zoomed(1 / ZOOM_STEP)), '+'),
			button({ 'aria-label': 'Zoom out' }, () => this.go(this.zoomed(ZOOM_STEP)), '−'),
			button({}, () => this.go(this.home), 'Reset'));
	}

	/** @param {Lane} lane */
	addLane(lane) {
		const rows = lane.rows.filter(boxes => boxes.length)
			.map(boxes => ({ boxes, lane, node: element('div', { class: 'row' }) }));

		this.rows.push(...rows);
		return rows.length ? element('div', { class: 'lane' },
			element('div', { class: 'title' }, lane.title),
			element('div', { class: 'rows' }, ...rows.map(row => row.node))) : null;
	}

	listen() {
		listenToGestures(this.body, {
			hover: event => this.showTip(event),
			tap: event => this.select(this.itemAt(event, event.pointerType === 'mouse' ? REACH_PX.mouse : REACH_PX.finger)),
			stretch: (fromX, toX, factor) => {
				const { left, width } = this.axis.getBoundingClientRect();
				const length = (this.view.to - this.view.from) * factor;
				const from = this.timeAt(fromX) - (toX - left) / width * length;

				this.show({ from, to: from + length });
			},
			settle: () => this.onView(),
		});
		// No dblclick follows clicks on a box that has been drawn anew meanwhile.
		this.body.addEventListener('mouseup', event => event.detail === 2 && this.zoomToSelected());
		this.body.addEventListener('keydown', event => this.onKey(event));
	}

	/**
	 * Where @time lies across the view, from 0 to 1.
	 * @param {number} time
	 */
	place(time) {
		return (time - this.view.from) / (this.view.to - this.view.from);
	}

	/** @param {number} x on the screen */
	timeAt(x) {
		const { left, width } = this.axis.getBoundingClientRect();

		return this.view.from + (x - left) / width * (this.view.to - this.view.from);
	}

	/** @param {Stretch} view */
	show({ from, to }) {
		const length = Math.min(Math.max(to - from, 10), this.whole.to - this.whole.from);
		const start = Math.min(Math.max(from, this.whole.from), this.whole.to - length);

		this.view = { from: start, to: start + length };
		this.draw();
	}

	/** @param {Stretch} view */
	go(view) {
		this.show(view);
		this.onView();
	}

	get isAtHome() {
		return Math.abs(this.view.from - this.home.from) + Math.abs(this.view.to - this.home.to) < 1;
	}

	/**
	 * The view around the selected box, if that is in it, or else around its middle.
	 * @param {number} factor
	 */
	zoomed(factor) {
		const { from, to } = this.view;
		const box = this.selected?.box ?? this.view;
		const around = (Math.max(from, Math.min(to, box.from)) + Math.max(from, Math.min(to, box.to))) / 2;

		return { from: around - (around - from) * factor, to: around + (to - around) * factor };
	}

	zoomToSelected() {
		const box = this.selected?.box;

		if (box)
			this.go({ from: box.from - (box.to - box.from) / 20, to: box.to + (box.to - box.from) / 20 });
	}

	/** @param {string} wanted the boxes that match it stand out */
	highlight(wanted) {
		this.wanted = wanted;
		this.draw();
	}

	draw() {
		const width = this.axis.clientWidth;

		if (!width)
			return;
		this.axis.replaceChildren(...ticksBetween(this.view.from, this.view.to, width / TICK_PX)
			.filter(time => !time || (1 - this.place(time)) * width > 7 * showTick(time).length)
			.map(time => element('span', { style: `left:${percent(this.place(time))}` }, showTick(time))));
		this.rows.forEach((_, row) => this.drawRow(row, width));
		for (const lane of this.body.querySelectorAll('.lane'))
			lane.toggleAttribute('hidden', !lane.querySelector('.row:not([hidden])'));
		/** @param {{at: number}} thing */
		const inView = ({ at }) => at >= this.view.from && at <= this.view.to;

		this.overlay.replaceChildren(this.drawShade(this.whole.from, this.focus.from),
			this.drawShade(this.focus.to, this.whole.to),
			...this.marks.filter(inView).map(mark => this.drawMark(mark, width)),
			...this.arrows.filter(inView).map(arrow => this.drawArrow(arrow)));
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 */
	drawShade(from, to) {
		const [left, right] = [from, to].map(time => Math.max(0, Math.min(1, this.place(time))));

		return element('div', { class: 'shade', style: `left:${percent(left)};width:${percent(right - left)}` });
	}

	/**
	 * A label gives way to that of an earlier mark which it would cover.
	 * @param {Mark} mark
	 * @param {number} width
	 */
	drawMark(mark, width) {
		const left = this.place(mark.at);
		const near = this.marks.filter(other => Math.abs(this.place(other.at) - left) * width < 70 &&
			other.at >= this.view.from);

		return element('div', {
			class: (1 - left) * width < 70 * near.length ? 'mark end' : 'mark', style: `left:${percent(left)}`,
		}, near[0] === mark ? element('span', {}, near.map(other => other.label).join(', ')) : null);
	}

	/** @param {Arrow} arrow */
	drawArrow({ at, from, to }) {
		const origin = this.overlay.getBoundingClientRect().top;
		const [tail, head] = [from, to].map(boxes => {
			const { top = 0, height = 0 } = this.rows.find(row => row.boxes === boxes)?.node.getBoundingClientRect() ?? {};

			return top + height / 2 - origin;
		});

		return element('div', {
			class: head < tail ? 'arrow up' : 'arrow down',
			style: `left:${percent(this.place(at))};top:${Math.min(head, tail)}px;height:${Math.abs(head - tail)}px`,
		});
	}

	/**
	 * Of the boxes that fall on the same pixels only the first is drawn, so the page stays quick.
	 * @param {number} row
	 * @param {number} width
	 */
	drawRow(row, width) {
		const { boxes, node, lane } = this.rows[row];
		const nodes = document.createDocumentFragment();
		let covered = 0;
		let worthIt = !lane.least;
		let touching = 0;
		let lastTo = NaN;

		for (const box of boxes) {
			const left = Math.max(0, this.place(box.from));
			const right = Math.min(1, this.place(box.to));
			const selected = box === this.selected?.box;
			const found = matches(box.name ?? box.label, this.wanted);

			touching = Math.max(0, right - left) * width + (box.from === lastTo ? touching : 0);
			lastTo = box.to;
			worthIt ||= touching >= (lane.least ?? 0) || (right >= left && (selected || found));
			if (right < left || (right <= covered && !selected && !found))
				continue;
			covered = Math.max(right, left + THINNEST_PX / width);
			nodes.append(element('div', {
				class: `box ${box.look}${selected ? ' selected' : ''}${found ? ' found' : this.wanted && ' faded'}`,
				style: `left:${percent(left)};width:${percent(covered - left)}`,
			}, (right - left) * width > LABEL_PX ? box.label : null));
		}
		node.replaceChildren(nodes);
		node.hidden = !worthIt;
	}

	/**
	 * The box under the pointer, or else the nearest in that row.
	 * @param {PointerEvent} event
	 * @param {number} reach in pixels
	 * @returns {Item | null}
	 */
	itemAt({ clientX, clientY }, reach) {
		const row = this.rows.findIndex(({ node }) => {
			const { top, bottom, left } = node.getBoundingClientRect();

			return clientY >= top && clientY < bottom && clientX >= left;
		});
		const time = this.timeAt(clientX);
		/** @param {Box} box */
		const distance = box => Math.max(box.from - time, time - box.to);
		const box = this.rows[row]?.boxes.reduce((best, each) => distance(each) < distance(best) ? each : best);

		return box && distance(box) <= this.timeAt(clientX + reach) - time ? { row, box } : null;
	}

	/** @param {PointerEvent | null} event */
	showTip(event) {
		const box = event && this.itemAt(event, REACH_PX.mouse)?.box;

		this.tip.replaceChildren(...box ? [element('b', {}, box.label), element('div', {}, box.details()[0])] : []);
		if (!event || !box)
			return;
		this.tip.style.left = '0';
		const { offsetWidth: width, offsetHeight: height } = this.tip;
		const below = event.clientY + 18;

		this.tip.style.left = `${Math.max(0, Math.min(event.clientX, document.documentElement.clientWidth - width))}px`;
		this.tip.style.top = `${below + height > innerHeight ? event.clientY - 10 - height : below}px`;
	}

	/**
	 * @param {Item | null} item
	 * @param {Stretch} anchor
	 */
	select(item, anchor = item?.box ?? this.focus) {
		this.selected = item;
		this.anchor = anchor;
		this.draw();
		this.panel.replaceChildren();
		if (!item)
			return;
		const text = element('div', { class: 'details' }, element('b', {}, item.box.label),
			...item.box.details().filter(line => line).map(line => element('div', {}, line)));

		this.panel.append(text, element('div', { class: 'actions' }, button({}, () => this.zoomToSelected(), 'Zoom to it'),
			copyButton('Copy', text), button({}, () => this.select(null), 'Close')));
	}

	/**
	 * In the next row that shows, the box most in line with the anchor.
	 * @param {number} down 1 or -1
	 */
	moveDown(down) {
		const { from, to } = this.anchor;
		/** @param {Box} box */
		const overlap = box => Math.min(box.to, to, this.view.to) - Math.max(box.from, from, this.view.from);
		let row = this.selected ? this.selected.row + down : 0;

		while (this.rows[row]?.node.hidden)
			row += down;
		const box = this.rows[row]?.boxes.reduce((best, each) => overlap(each) > overlap(best) ? each : best);

		if (box)
			this.select({ row, box }, this.anchor);
	}

	/** @param {number} across 1 or -1 */
	moveAcross(across) {
		if (!this.selected)
			return this.moveDown(1);
		const { row, box: last } = this.selected;
		const box = this.rows[row].boxes[this.rows[row].boxes.indexOf(last) + across] ?? last;
		const length = this.view.to - this.view.from;

		this.select({ row, box });
		if (box.to <= this.view.from || box.from >= this.view.to)
			this.go({ from: box.from - length / 2, to: box.from + length / 2 });
	}

	/** @param {KeyboardEvent} event */
	onKey(event) {
		/** @type {Record<string, (() => void) | undefined>} */
		const actions = {
			ArrowLeft: () => this.moveAcross(-1),
			ArrowRight: () => this.moveAcross(1),
			ArrowUp: () => this.moveDown(-1),
			ArrowDown: () => this.moveDown(1),
			Enter: () => this.zoomToSelected(),
			'+': () => this.go(this.zoomed(1 / ZOOM_STEP)),
			'=': () => this.go(this.zoomed(1 / ZOOM_STEP)),
			'-': () => this.go(this.zoomed(ZOOM_STEP)),
			0: () => this.go(this.home),
			Escape: () => this.select(null),
		};
		const action = actions[event.key];

		if (!action || event.ctrlKey || event.metaKey || event.altKey)
			return;
		event.preventDefault();
		action();
		if (this.selected)
			this.rows[this.selected.row].node.scrollIntoView({ block: 'nearest' });
	}
}
