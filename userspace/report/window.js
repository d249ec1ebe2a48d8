// SPDX-License-Identifier: GPL-2.0-or-later
// One window: its verdict, its timeline, and where its time went.
'use strict';

/** Above this part of a window, the tracer's own cost deserves a warning. */
const COSTLY_TRACER = 0.25;

/** @param {LateWindow} late */
function causeTable(late) {
	const rest = late.causes.reduce((ns, share) => ns - share.ns, late.duration_ns);
	/** @type {Child[][]} */
	const rows = late.causes.map(share => [
		showDuration(share.ns), showShare(share.ns, late.duration_ns), key(share.cause, share.cause),
		[share.what && showName(share.what), share.task && showTask(share.task)].filter(part => part).join(', '),
	]);

	if (rest)
		rows.push([showDuration(rest), showShare(rest, late.duration_ns), 'the rest', '']);
	return element('div', { id: 'causes' }, element('h2', {}, 'Causes'),
		table(['Time', 'Share', 'Cause', 'Who'], rows, 2));
}

/** @param {LateWindow} late */
function functionTable(late) {
	const rows = late.functions.filter(time => time.self_ns * 100 >= late.duration_ns).map(time => [
		showDuration(time.self_ns), time.calls ? time.calls.toLocaleString('en') : '',
		element('span', {}, element('code', {}, functionAndModuleAt(time.path)),
			time.or.length ? element('small', {}, `or ${time.or.map(showName).join(', ')}`) : null),
	]);

	return element('div', { id: 'functions' }, element('h2', {}, 'Functions'),
		rows.length ? table(['Self', 'Calls', 'Function'], rows, 2) :
			element('p', { class: 'hint' }, 'The trace shows none that held 1% of this window.'));
}

/** @param {string} text */
function warning(text) {
	return element('p', { class: 'warning' }, text);
}

/**
 * @param {LateWindow} late
 * @param {Node[]} warnings those of the whole trace
 */
function windowSection(late, warnings) {
	const doubts = late.spans.some(([, , , , , , path, certain]) => path !== null && !certain);
	const rank = results.windows.indexOf(late) + 1;

	return element('section', { id: 'window' },
		element('h1', { tabindex: '-1' }, late.headline),
		element('p', { class: 'verdict' }, late.verdict),
		...warnings,
		late.tracer_ns > COSTLY_TRACER * late.duration_ns ?
			warning(`Tracing itself took about ${showDuration(late.tracer_ns)} of this window.`) : null,
		element('p', { class: 'legend' },
			element('span', {}, `Window ${rank} of ${results.windows.length}, from ${late.start} s`,
				late.wall && ` (${late.wall})`),
			late.step_ns ? element('span', {}, `Detail under ${showDuration(late.step_ns)} is merged`) : null,
			doubts ? key('call uncertain', 'uncertain: the time may belong to another function') : null),
		timelineChart(late),
		element('div', { class: 'columns' }, causeTable(late), functionTable(late)));
}
