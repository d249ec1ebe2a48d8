// SPDX-License-Identifier: GPL-2.0-or-later
// A task's delays through the whole trace, and the list of windows.
'use strict';

/**
 * The least delay that a bar of the histogram counts.
 * @param {number} bar
 */
function barStart(bar) {
	return 2 ** Math.floor(bar / 4) * (1 + bar % 4 / 4);
}

/**
 * A logarithmic scale over whole powers of ten.
 * @param {number} least
 * @param {number} most
 */
function logScale(least, most) {
	const low = Math.floor(Math.log10(Math.max(1, least)));
	const high = Math.max(low + 1, Math.ceil(Math.log10(Math.max(1, most))));

	return {
		ticks: Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i)),
		/** @param {number} value */
		place: value => Math.max(0, (Math.log10(value) - low) / (high - low)),
	};
}

/**
 * @param {'x' | 'y'} axis
 * @param {number} place
 * @param {string} label
 */
function plotTick(axis, place, label) {
	return element('div', { class: axis, style: `${axis === 'x' ? 'left' : 'bottom'}:${percent(place)}` },
		element('span', {}, label));
}

/**
 * @param {number} left
 * @param {number} right
 * @param {number} height
 * @param {string} title
 */
function plotBar(left, right, height, title) {
	return element('div', {
		class: 'bar', title,
		style: `left:${percent(left)};width:calc(${percent(right - left)} - 1px);height:${percent(height)}`,
	});
}

/**
 * Counts are on a logarithmic scale too, or the one bad delay would not show beside the good.
 * @param {TaskHistory} history
 */
function histogramPlot({ bars }) {
	const x = logScale(barStart(bars[0][0]), barStart(bars[bars.length - 1][0] + 1));
	const most = Math.max(10, ...bars.map(([, count]) => count));
	/** @param {number} count */
	const height = count => Math.log(2 * count) / Math.log(2 * most);

	return element('div', { class: 'plot', id: 'histogram', role: 'img', 'aria-label': 'Histogram of delays' },
		...logScale(1, most).ticks.filter(count => count <= most)
			.map(count => plotTick('y', height(count), count.toLocaleString('en', { notation: 'compact' }))),
		...x.ticks.map(ns => plotTick('x', x.place(ns), showTick(ns))),
		...bars.map(([bar, count]) => plotBar(x.place(barStart(bar)), x.place(barStart(bar + 1)), height(count),
			`${showCount(count, 'wait')} of ${showDuration(barStart(bar))} to ${showDuration(barStart(bar + 1))}`)));
}

/**
 * @param {LateWindow} late
 * @param {LateWindow} current
 * @param {Record<string, string>} attributes
 */
function windowButton(late, current, attributes) {
	const rank = results.windows.indexOf(late) + 1;

	return button({
		...attributes, title: late.headline, 'aria-label': `Open window ${rank}: ${late.headline}`,
		'aria-current': String(late === current),
	}, () => openWindow(late), String(rank));
}

/**
 * A button that would cover another is left to the list below.
 * @param {LateWindow} current
 * @param {(late: LateWindow) => {x: number, y: number}} place
 */
function plotButtons(current, place) {
	const shown = [current];
	/** @type {(a: {x: number, y: number}, b: {x: number, y: number}) => boolean} */
	const touch = (a, b) => Math.abs(a.x - b.x) < 0.05 && Math.abs(a.y - b.y) < 0.15;

	for (const late of results.windows)
		if (late.history === current.history && !shown.some(other => touch(place(late), place(other))))
			shown.push(late);
	return results.windows.filter(late => shown.includes(late)).map(late =>
		windowButton(late, current, { style: `left:${percent(place(late).x)};bottom:${percent(place(late).y)}` }));
}

/**
 * It covers the time from the task's first wait to its last.
 * @param {LateWindow} current
 */
function timePlot(current) {
	const width = results.column_ns;
	const columns = results.histories[current.history].worst_ns.flatMap((ns, i) => ns ? [{ at: i * width, ns }] : []);
	const from = Math.min(current.ended_ns, ...columns.map(({ at }) => at));
	const to = Math.max(current.ended_ns, ...columns.map(({ at }) => at)) + width;
	const delays = [current.duration_ns, ...columns.map(({ ns }) => ns)];
	const y = logScale(Math.min(...delays) * 0.9, Math.max(...delays));
	/** @param {number} ns */
	const x = ns => 0.03 + 0.94 * (ns - from) / (to - from);

	return element('div', { class: 'plot', id: 'over-time', role: 'group', 'aria-label': 'Delays over time' },
		...y.ticks.map(ns => plotTick('y', y.place(ns), showTick(ns))),
		...ticksBetween(from, to, 6).map(ns => plotTick('x', x(ns), showTick(ns))),
		...columns.map(({ at, ns }) => plotBar(x(at), x(at + width), y.place(ns), showDuration(ns))),
		...plotButtons(current, late => ({ x: x(late.ended_ns), y: y.place(late.duration_ns) })));
}

/** @param {LateWindow} current */
function delaySection(current) {
	const history = results.histories[current.history];

	return element('section', { id: 'delays' }, element('h2', {}, `All delays of ${showTask(current.task)}`),
		element('div', { class: 'columns' },
			element('div', {},
				element('p', { class: 'hint' }, `${showCount(history.waits, 'wait')} by length: median ` +
					`${showDuration(history.p50_ns)}, 99th percentile ${showDuration(history.p99_ns)}.`),
				histogramPlot(history)),
			element('div', {},
				element('p', { class: 'hint' }, 'The worst by time into the trace. Click a number to open that window.'),
				timePlot(current))));
}

/** @param {LateWindow} current */
function listSection(current) {
	return element('section', { id: 'list' }, element('h2', {}, 'The worst windows'),
		table(['Open', 'Delay', 'At (s)', 'Task', 'Verdict'], results.windows.map(late => [
			windowButton(late, current, {}), showDuration(late.duration_ns), late.start,
			element('span', { class: 'whole' }, showTask(late.task)), late.verdict,
		]), 3));
}
