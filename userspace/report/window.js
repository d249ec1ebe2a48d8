// SPDX-License-Identifier: GPL-2.0-or-later
// One window: its verdict, its timeline, and where its time went.
'use strict';

/** A cause with a smaller part of the window is shown without its path. */
const PATH_SHARE = 0.1;

/**
 * @param {LateWindow} late
 * @param {Share} share
 */
function shareCell(late, share) {
	const { cause, reason, task, origin, what, priority, suspects, path, path_task: ran } = share;
	const who = [task && showTask(task), priority, reason, what && showName(what)].filter(part => part).join(', ');
	// A block's path can be that of a task which the holder waited for in turn.
	const another = cause === 'blocked' && ran && ran.tid !== (task ?? late.task).tid ? `${showTask(ran)} in ` : '';
	/** @param {PathIndex} index */
	const code = index => element('code', {}, showPath(late.recording, index));

	return element('div', {}, element('b', {}, key(cause, cause)), ' ', who || share.gloss,
		suspects && element('small', {}, `Inferred. Other suspects: ${suspects}`),
		path !== null && share.path_ns >= PATH_SHARE * late.duration_ns ? element('small', {}, another, code(path)) : null,
		origin && element('small', {}, `set off by ${showTask(origin)}`,
			...share.origin_path === null ? [] : [' in ', code(share.origin_path)]));
}

/** @param {LateWindow} late */
function causeTable(late) {
	const rest = late.causes.reduce((ns, share) => ns - share.ns, late.duration_ns);
	const compared = late.causes[0]?.typical_ns !== undefined;
	/** @type {(ns: number, usual?: number) => Child[]} */
	const figures = (ns, usual) => [showDuration(ns), showShare(ns, late.duration_ns),
		...compared ? [usual ? showDuration(usual) : '–'] : []];
	const rows = late.causes.map(share => [...figures(share.ns, share.typical_ns), shareCell(late, share)]);

	if (rest)
		rows.push([...figures(rest), 'smaller parts']);
	return element('div', { id: 'causes' }, element('h2', {}, 'Causes'),
		table(['Time', 'Share', ...compared ? ['Usually'] : [], 'Cause'], rows, compared ? 3 : 2));
}

/** @param {LateWindow} late */
function functionTable({ recording, functions, duration_ns: length }) {
	const rows = functions.filter(time => time.self_ns * 100 >= length).map(time => [
		showDuration(time.self_ns), time.calls ? time.calls.toLocaleString('en') : '',
		element('span', {}, element('code', {}, placedFunctionAt(recording, time.path)),
			time.or.length ? element('small', {}, `or ${time.or.map(name => nameAt(recording, name)).join(', ')}`) : null),
	]);

	return rows.length ? element('div', { id: 'functions' }, element('h2', {}, 'Functions'),
		table(['Self', 'Calls', 'Function'], rows, 2)) : null;
}

/** @param {LateWindow} late */
function groupTable({ groups, duration_ns: length }) {
	return groups.some(group => group.threads > 1) ? element('div', { id: 'groups' }, element('h2', {}, 'By process'),
		table(['Time', 'Share', 'Process'],
			groups.map(({ ns, name }) => [showDuration(ns), showShare(ns, length), name]), 2)) : null;
}

/**
 * @param {string} id
 * @param {string} title
 * @param {AwaitedTask[]} tasks
 */
function awaitedTable(id, title, tasks) {
	return tasks.length ? element('div', { id }, element('h2', {}, title),
		table(['Ran', 'Queued', 'Slept', 'Task'], tasks.map(awaited => [
			...[awaited.running_ns, awaited.queued_ns, awaited.asleep_ns].map(showDuration),
			element('span', {}, awaited.depth > 1 ? 'in turn ' : '', showTask(awaited.task),
				element('small', {}, awaited.priority)),
		]), 3)) : null;
}

/** @param {LateWindow} late */
function sleepPlace({ recording, sleep_path: path, user_stack: frames }) {
	const place = [...frames.map(name => nameAt(recording, name)), showPath(recording, path)].filter(part => part);

	return place.length ? element('div', { id: 'blocked-in' }, element('h2', {}, 'It blocked in'),
		element('code', {}, place.join(' › '))) : null;
}

/** @param {LateWindow} late */
function windowFacts(late) {
	const wake = late.wakes.filter(([at, tid]) => tid === late.task.tid && at >= 0 && at <= late.duration_ns);
	const facts = [
		`From ${late.start} s${late.wall ? ` (${late.wall})` : ''}`,
		recordings.length > 1 && `In ${showName(late.recording.files.join(', '))}`,
		wake.length > 0 && showWake(late.recording, wake[0]),
		late.usual && `The usual ${late.kind} is the median, from ${late.usual.start} s`,
		!late.loud_tracer && `Tracing took about ${showDuration(late.tracer_ns)}`,
		late.cpus_left_out > 0 && `Not drawn: ${showCount(late.cpus_left_out, 'less busy CPU')}`,
	];

	return element('p', { class: 'facts hint' }, ...facts.map(fact => fact ? element('span', {}, fact) : null));
}

/** @param {LateWindow} late */
function timelineLegend({ recording, step_ns: step }) {
	return element('details', { id: 'legend' }, element('summary', {}, 'Colours and keys'),
		element('p', { class: 'legend causes' }, ...recording.causes.map(cause => key(cause, cause))),
		element('p', { class: 'legend' }, key('call', 'kernel function'), key('user', 'user code'), key('task', 'another task'),
			key('call uncertain', 'hatched: inferred, or the time may belong to another function')),
		element('p', { class: 'hint' }, 'The shaded time is before and after the window. An arrow goes from a waker ',
			'to the task that it woke. Rows of short calls appear as you zoom in. ',
			step ? `Detail under ${showDuration(step)} is merged. ` : '', CHART_KEYS));
}

/** @param {LateWindow} late */
function reportText(late) {
	const text = element('pre', { tabindex: '0' }, late.text);

	return element('div', { id: 'text' },
		element('div', { class: 'heading' }, element('h2', {}, 'As whylate explain prints it'), copyButton('Copy', text)), text);
}

/**
 * @param {LateWindow} late
 * @param {Chart} chart its timeline
 */
function windowSection(late, chart) {
	const { recording } = late;
	const isFirst = late === recording.windows[0];
	const real = recording.windows.find(each => each.worst_real);
	/** @param {string} text */
	const note = text => element('p', { class: 'note' }, text);

	return element('section', { id: 'window' },
		...isFirst ? recording.preface.map(note) : [],
		isFirst && real ? element('p', {}, windowLink(real, late, { class: 'chip' }, 'Open the worst real window')) : null,
		element('h1', { tabindex: '-1' }, late.headline),
		element('p', { class: 'verdict' }, late.verdict),
		late.reason ? element('p', { class: 'reason' }, late.reason) : null,
		late.remedy && element('p', { class: 'remedy' }, element('b', {}, 'Remedy: '), showName(late.remedy)),
		late.loud_tracer ? warning(`Tracing itself took about ${showDuration(late.tracer_ns)} of this window.`) : null,
		...recording.warnings.map(text => warning(`Warning: ${showName(text)}`)),
		...[...late.limits, ...isFirst ? recording.asides : []].map(note),
		windowFacts(late), chart.node, timelineLegend(late),
		element('div', { class: 'columns' }, causeTable(late), functionTable(late), groupTable(late),
			awaitedTable('links', 'It was woken by', late.links), awaitedTable('holders', 'It waited for', late.holders),
			sleepPlace(late)),
		reportText(late));
}
