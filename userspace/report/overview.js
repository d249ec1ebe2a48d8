// SPDX-License-Identifier: GPL-2.0-or-later
// The whole trace: its findings, every task's delays over time, lost events, and the list of windows.
'use strict';

/** Beside those of the windows, so many tasks are shown until the reader asks for all. */
const FIRST_TASKS = 5;
/** The room that the number of a window needs. */
const PIN_PX = 24;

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
 * @param {string} kind
 */
function histogramPlot({ bars }, kind) {
	const x = logScale(barStart(bars[0][0]), barStart(bars[bars.length - 1][0] + 1));
	const most = Math.max(10, ...bars.map(([, count]) => count));
	/** @param {number} count */
	const height = count => Math.log(2 * count) / Math.log(2 * most);

	return element('div', { class: 'plot', id: 'histogram', role: 'img', 'aria-label': `Histogram of ${kind}s` },
		...logScale(1, most).ticks.filter(count => count <= most)
			.map(count => plotTick('y', height(count), count.toLocaleString('en', { notation: 'compact' }))),
		...x.ticks.filter((_, i) => x.ticks.length < 7 || i % 2 === 0).map(ns => plotTick('x', x.place(ns), showTick(ns))),
		...bars.map(([bar, count]) => plotBar(x.place(barStart(bar)), x.place(barStart(bar + 1)), height(count),
			`${showCount(count, kind)} of ${showDuration(barStart(bar))} to ${showDuration(barStart(bar + 1))}`)));
}

/** @param {LateWindow} late */
function histogramPart({ recording: { histories, kind }, history: index }) {
	const history = index === null ? null : histories[index];

	return history && element('div', {}, element('h2', {}, `All ${kind}s of ${showTask(history.task)}`),
		element('p', { class: 'hint' }, `${showCount(history.waits, kind)} by length: median ` +
			`${showDuration(history.p50_ns)}, 99th percentile ${showDuration(history.p99_ns)}.`),
		histogramPlot(history, kind));
}

/** Those of all recordings, worst first. */
function allFindings() {
	/** @type {Map<string, Finding>} */
	const byText = new Map();

	for (const recording of recordings)
		for (const finding of recording.findings) {
			const { count = 0, max_ns: most = 0 } = byText.get(finding.text) ?? {};

			// Each recording of a folder was saved for its own finding; the rest of it is chance.
			if (recordings.length === 1 || recording.windows.some(late => late.finding === finding.text))
				byText.set(finding.text, { ...finding, count: count + finding.count, max_ns: Math.max(most, finding.max_ns) });
		}
	return [...byText.values()].sort((a, b) => b.max_ns - a.max_ns);
}

/** @param {LateWindow | undefined} current */
function findingTable(current) {
	const findings = allFindings();
	/** @param {Finding} finding */
	const windowsOf = finding => allWindows.filter(late => late.finding === finding.text);
	const shown = findings.filter((finding, i) => i < 3 || windowsOf(finding).length);
	const total = findings.reduce((sum, finding) => sum + finding.count, 0);

	return shown.length ? element('div', { id: 'findings' }, element('h2', {}, 'Findings'),
		element('p', { class: 'hint' }, recordings.length > 1 ? `Of ${showCount(recordings.length, 'recording')}. ` +
			'A count is of the windows in them, not of all that were caught.' :
			`The ${total === 1 ? 'window' : `${total} worst windows`}, by what would fix them.`),
		table(['Worst', 'Count', 'Finding'], shown.map(finding => [
			showDuration(finding.max_ns), String(finding.count),
			element('div', {}, element('span', { class: `key long ${finding.cause}` }, finding.text), ' ',
				...windowsOf(finding).map(late => windowLink(late, current, { class: 'pin' }, String(rankOf(late))))),
		]), 2),
		findings.length > shown.length ? element('p', { class: 'hint' },
			`Not shown: ${showCount(findings.length - shown.length, 'finding')} of shorter windows.`) : null) : null;
}

/**
 * A number that would cover another is left to the list.
 * @param {LateWindow[]} windows
 * @param {LateWindow | undefined} current
 * @param {(late: LateWindow) => number} place
 */
function windowPins(windows, current, place) {
	const apart = PIN_PX / Math.max(200, Math.min(innerWidth, 1400) - 260);
	const shown = windows.filter(late => late === current);

	for (const late of windows)
		if (shown.every(other => Math.abs(place(late) - place(other)) >= apart))
			shown.push(late);
	return shown.map(late => windowLink(late, current, { class: 'pin', style: `left:${percent(place(late))}` },
		String(rankOf(late))));
}

/**
 * A row for each task, on one logarithmic scale.
 * @param {Recording} recording
 * @param {LateWindow | undefined} current
 */
function taskRows(recording, current) {
	const { histories, others, windows, losses, column_ns: step, kind } = recording;
	const all = [...histories, ...others ? [others] : []].flatMap(row => row.worst_ns.filter(ns => ns));
	const most = all.reduce((a, b) => Math.max(a, b), 1);
	const least = Math.max(most / 1e4, all.reduce((a, b) => Math.min(a, b), most) / 2);
	const length = step * (histories[0]?.worst_ns.length ?? 200);
	/** @param {number} ns */
	const x = ns => Math.max(0, Math.min(1, ns / length));
	/** @type {(name: string, figures: string, worst: number[], own: LateWindow[]) => HTMLElement} */
	const row = (name, figures, worst, own) => element('div', { class: own.length ? 'strip pinned' : 'strip' },
		element('div', { class: 'name' }, element('b', {}, name), element('small', {}, figures)),
		element('div', { class: 'plot' },
			...losses.map(loss => element('div', {
				class: 'lost', title: showLoss(loss), style: `left:${percent(x(loss.at_ns))};width:${percent(x(loss.ns))}`,
			})),
			...worst.map((ns, i) => ns ? plotBar(x(i * step), x((i + 1) * step),
				Math.max(0, Math.log(ns / least) / Math.log(most / least)), `${showDuration(ns)} at ${showOffset(i * step)}`) : null),
			...windowPins(own, current, late => x(late.at_ns + late.duration_ns))));
	const ofWindows = new Set(windows.map(late => late.history));
	const rows = [
		...windows.filter(late => late.history === null)
			.map(late => row(showTask(late.task), showDuration(late.duration_ns), [], [late])),
		...histories.map(({ task, waits, worst_ns: worst }, i) => row(showTask(task),
			`${showCount(waits, kind)}, up to ${showDuration(Math.max(...worst))}`, worst,
			windows.filter(late => late.history === i))),
	];
	const first = rows.length - histories.length + ofWindows.size - Number(ofWindows.has(null)) + FIRST_TASKS;
	const rest = [...rows.slice(first), ...others ? [row(showCount(others.count, 'other task'),
		`up to ${showDuration(Math.max(...others.worst_ns))}`, others.worst_ns, [])] : []];

	return element('div', { id: 'tasks' },
		element('div', { class: 'strip scale' }, element('div', { class: 'name' }), element('div', { class: 'plot' },
			...ticksBetween(0, length * 0.95, innerWidth / 130).map(ns => plotTick('x', x(ns), showTick(ns))))),
		...rows.slice(0, first),
		rest.length ? element('details', {},
			element('summary', {}, showCount(rows.slice(first).length + (others?.count ?? 0), 'more task')), ...rest) : null);
}

/** @param {Recording} recording */
function lossList({ losses }) {
	const shown = [...losses].sort((a, b) => b.ns - a.ns).slice(0, 5).sort((a, b) => a.at_ns - b.at_ns);
	const rest = losses.filter(loss => !shown.includes(loss));

	return losses.length ? element('ul', { id: 'losses' },
		...shown.map(loss => element('li', {}, element('span', { class: 'key long lost' },
			`${showLoss(loss)}, from ${showOffset(loss.at_ns)} for ${showDuration(loss.ns)}`))),
		rest.length ? element('li', {}, `${showLoss({
			...rest[0], cpu: rest.every(loss => loss.cpu === rest[0].cpu) ? rest[0].cpu : -1,
			count: rest.reduce((sum, loss) => sum + loss.count, 0), uncounted: rest.some(loss => loss.uncounted),
		})}, in ${showCount(rest.length, 'shorter gap')}`) : null) : null;
}

/** @param {LateWindow | undefined} current */
function windowList(current) {
	return allWindows.length ? element('div', { id: 'list' }, element('h2', {}, 'The worst windows'),
		...allWindows.map(late => windowLink(late, current, { class: 'entry' },
			element('span', { class: 'pin' }, String(rankOf(late))),
			element('b', {}, `${late.open ? '≥ ' : ''}${showDuration(late.duration_ns)}`),
			element('span', {}, `${showTask(late.task)} at ${late.start} s`),
			element('span', { class: 'why' }, late.verdict)))) : null;
}

/**
 * @param {Recording} recording
 * @param {LateWindow | undefined} current
 * @param {Child} findings
 */
function overviewSection(recording, current, findings) {
	const name = recordings.length > 1 ? showName(recording.files.join(', ')) : 'the whole trace';

	return element('section', { id: 'overview', tabindex: '-1' },
		element('h2', {}, `All tasks' ${recording.kind}s in ${name}`),
		element('p', { class: 'hint' }, `Time counts from ${recording.start} s. A bar is the worst ${recording.kind} ` +
			'of its moment, on one logarithmic scale. A number opens that window.'),
		taskRows(recording, current), lossList(recording),
		element('div', { class: 'columns' }, findings, current ? histogramPart(current) : null),
		windowList(current));
}
