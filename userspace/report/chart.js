// SPDX-License-Identifier: GPL-2.0-or-later
// Lanes of boxes on one axis that zooms: the timeline and the flame graph are both this.
'use strict';

/**
 * @typedef {object} Box
 * @property {number} from
 * @property {number} to
 * @property {string} label
 * @property {string} look its classes
 * @property {string[]} details the lines below the label in its tooltip
 *
 * @typedef {{title: string, rows: Box[][]}} Lane each row is in order of time
 * @typedef {{at: number, label: string}} Mark
 */

const THINNEST_PX = 2;
const TICK_PX = 110;
const ZOOM_STEP = 1.6;
const CHART_KEYS = 'Click a box to zoom to it, drag to pan, Ctrl+wheel to zoom. ' +
	'Keys: arrows select, Enter zooms to the box, + and − zoom, 0 resets.';

class Chart {
	/**
	 * @param {string} name
	 * @param {Lane[]} lanes
	 * @param {{from: number, to: number}} whole
	 * @param {Mark[]} marks
	 */
	constructor(name, lanes, whole, marks) {
		this.whole = whole;
		this.view = whole;
		this.marks = marks;
		/** @type {{boxes: Box[], node: HTMLElement}[]} */
		this.rows = [];
		/** @type {WeakMap<EventTarget, {row: number, box: Box}>} */
		this.drawn = new WeakMap();
		/** @type {{row: number, box: Box} | null} */
		this.selected = null;
		this.axis = element('div', { class: 'axis' });
		this.overlay = element('div', { class: 'overlay' });
		this.tip = element('div', { class: 'tip', role: 'status' });
		this.body = element('div',
			{ class: 'lanes', tabindex: '0', role: 'application', 'aria-label': `${name}. ${CHART_KEYS}` },
			this.axis, ...lanes.map(lane => this.addLane(lane)), this.overlay, this.tip);
		this.node = element('div', { class: 'chart' }, this.body,
			element('div', { class: 'controls' }, element('span', { class: 'hint' }, CHART_KEYS),
				button({ 'aria-label': 'Zoom in' }, () => this.zoom(1 / ZOOM_STEP), '+'),
				button({ 'aria-label': 'Zoom out' }, () => this.zoom(ZOOM_STEP), '−'),
				button({}, () => this.show(whole), 'Reset')));
		this.listenToPointer();
		this.body.addEventListener('keydown', event => this.onKey(event));
		this.body.addEventListener('blur', () => this.tip.replaceChildren());
		new ResizeObserver(() => this.draw()).observe(this.axis);
	}

	/** @param {Lane} lane */
	addLane(lane) {
		const rows = lane.rows.filter(boxes => boxes.length)
			.map(boxes => ({ boxes, node: element('div', { class: 'row' }) }));

		this.rows.push(...rows);
		return element('div', { class: 'lane' },
			element('div', { class: 'title' }, lane.title),
			element('div', { class: 'rows' }, ...rows.map(row => row.node)));
	}

	/**
	 * Where @time lies across the view, from 0 to 1.
	 * @param {number} time
	 */
	place(time) {
		return (time - this.view.from) / (this.view.to - this.view.from);
	}

	/** @param {{from: number, to: number}} view */
	show({ from, to }) {
		const length = Math.min(Math.max(to - from, 10), this.whole.to - this.whole.from);
		const start = Math.min(Math.max(from, this.whole.from), this.whole.to - length);

		this.view = { from: start, to: start + length };
		this.draw();
	}

	/**
	 * @param {number} factor
	 * @param {number} around the time that stays where it is
	 */
	zoom(factor, around = (this.view.from + this.view.to) / 2) {
		this.show({
			from: around - (around - this.view.from) * factor,
			to: around + (this.view.to - around) * factor,
		});
	}

	/** @param {Box} box */
	zoomTo(box) {
		const margin = (box.to - box.from) / 20;

		this.show({ from: box.from - margin, to: box.to + margin });
	}

	draw() {
		const width = this.axis.clientWidth;

		this.axis.replaceChildren(...ticksBetween(this.view.from, this.view.to, width / TICK_PX).map(
			time => element('span', { style: `left:${percent(this.place(time))}` }, showTick(time))));
		this.overlay.replaceChildren(...this.marks
			.filter(mark => mark.at >= this.view.from && mark.at <= this.view.to)
			.map(mark => this.drawMark(mark, width)));
		this.rows.forEach((_, row) => this.drawRow(row, width));
	}

	/**
	 * A label gives way to that of an earlier mark which it would cover.
	 * @param {Mark} mark
	 * @param {number} width
	 */
	drawMark(mark, width) {
		const left = this.place(mark.at);
		const near = this.marks.filter(other => Math.abs(this.place(other.at) - left) * width < 70);

		return element('div', { class: left > 0.8 ? 'mark end' : 'mark', style: `left:${percent(left)}` },
			near[0] === mark ? element('span', {}, near.map(other => other.label).join(', ')) : null);
	}

	/**
	 * Of the boxes that fall on the same pixels only the first is drawn, so the page stays quick.
	 * @param {number} row
	 * @param {number} width
	 */
	drawRow(row, width) {
		const nodes = document.createDocumentFragment();
		const thinnest = THINNEST_PX / width;
		let covered = 0;

		for (const box of this.rows[row].boxes) {
			const left = Math.max(0, this.place(box.from));
			const right = Math.min(1, this.place(box.to));
			const selected = box === this.selected?.box;

			if (right < left || (right <= covered && !selected))
				continue;
			covered = Math.max(right, left + thinnest);
			const node = element('div', {
				class: `box ${box.look}${selected ? ' selected' : ''}`,
				style: `left:${percent(left)};width:${percent(covered - left)}`,
			}, (right - left) * width > 28 ? box.label : null);

			this.drawn.set(node, { row, box });
			nodes.append(node);
		}
		this.rows[row].node.replaceChildren(nodes);
	}

	/**
	 * @param {{row: number, box: Box}} item
	 * @param {number} x on the screen
	 */
	describe({ row, box }, x) {
		const frame = this.body.getBoundingClientRect();
		const below = this.rows[row].node.getBoundingClientRect().bottom - frame.top + 6;

		this.tip.replaceChildren(element('b', {}, box.label),
			...box.details.map(line => element('div', {}, line)));
		this.tip.style.left = '0';
		this.tip.style.left = `${Math.max(0, Math.min(x - frame.left, frame.width - this.tip.offsetWidth))}px`;
		this.tip.style.top = `${below}px`;
	}

	listenToPointer() {
		/** @type {{x: number, view: {from: number, to: number}, moved: boolean} | null} */
		let drag = null;
		/** @param {Event} event */
		const itemAt = event => event.target && this.drawn.get(event.target);

		this.body.addEventListener('pointerdown', event => {
			drag = event.button ? null : { x: event.clientX, view: this.view, moved: false };
		});
		this.body.addEventListener('pointermove', event => {
			const item = itemAt(event);

			this.tip.replaceChildren();
			if (drag && event.buttons && (drag.moved || Math.abs(event.clientX - drag.x) > 3)) {
				const { from, to } = drag.view;
				const shift = (drag.x - event.clientX) / this.axis.clientWidth * (to - from);

				drag.moved = true;
				this.show({ from: from + shift, to: to + shift });
			} else if (item) {
				this.describe(item, event.clientX);
			}
		});
		this.body.addEventListener('pointerup', event => {
			const item = itemAt(event);

			if (item && drag && !drag.moved) {
				this.selected = item;
				this.zoomTo(item.box);
			}
			drag = null;
		});
		this.body.addEventListener('pointerleave', () => this.tip.replaceChildren());
		this.body.addEventListener('wheel', event => this.onWheel(event), { passive: false });
	}

	/**
	 * A plain wheel is left to scroll the page.
	 * @param {WheelEvent} event
	 */
	onWheel(event) {
		const { left, width } = this.axis.getBoundingClientRect();
		const { from, to } = this.view;

		if (!event.ctrlKey && !event.metaKey)
			return;
		event.preventDefault();
		this.zoom(ZOOM_STEP ** Math.max(-1, Math.min(1, event.deltaY / 50)),
			from + (event.clientX - left) / width * (to - from));
	}

	/**
	 * The box that an arrow key leads to. In another row it is the one most in line.
	 * @param {number} across
	 * @param {number} down
	 */
	neighbour(across, down) {
		const row = this.selected ? this.selected.row + down : 0;
		const boxes = this.rows[row]?.boxes;
		const { from, to } = this.selected?.box ?? this.view;
		/** @param {Box} box */
		const overlap = box => Math.min(box.to, to) - Math.max(box.from, from);

		if (!boxes)
			return this.selected;
		if (this.selected && across)
			return { row, box: boxes[boxes.indexOf(this.selected.box) + across] ?? this.selected.box };
		return { row, box: boxes.reduce((best, box) => overlap(box) > overlap(best) ? box : best) };
	}

	/** @param {KeyboardEvent} event */
	onKey(event) {
		/** @type {(across: number, down: number) => () => void} */
		const move = (across, down) => () => {
			const box = (this.selected = this.neighbour(across, down))?.box;
			const length = this.view.to - this.view.from;
			const inView = !box || (box.to > this.view.from && box.from < this.view.to);

			this.show(inView ? this.view : { from: box.from - length / 2, to: box.from + length / 2 });
		};
		const around = this.selected ? (this.selected.box.from + this.selected.box.to) / 2 : undefined;
		/** @type {Record<string, (() => void) | undefined>} */
		const actions = {
			ArrowLeft: move(-1, 0),
			ArrowRight: move(1, 0),
			ArrowUp: move(0, -1),
			ArrowDown: move(0, 1),
			Enter: () => this.selected && this.zoomTo(this.selected.box),
			'+': () => this.zoom(1 / ZOOM_STEP, around),
			'=': () => this.zoom(1 / ZOOM_STEP, around),
			'-': () => this.zoom(ZOOM_STEP),
			0: () => this.show(this.whole),
			Escape: () => {
				this.selected = null;
				this.show(this.whole);
			},
		};
		const action = actions[event.key];

		if (!action || event.ctrlKey || event.metaKey || event.altKey)
			return;
		event.preventDefault();
		action();
		const node = this.body.querySelector('.selected');

		this.tip.replaceChildren();
		node?.scrollIntoView({ block: 'nearest' });
		if (this.selected && node)
			this.describe(this.selected, node.getBoundingClientRect().left);
	}
}
