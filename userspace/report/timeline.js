// SPDX-License-Identifier: GPL-2.0-or-later
// Turns a window's spans into the lanes of its timeline.
'use strict';

/**
 * @typedef {object} Span
 * @property {number} from
 * @property {number} to
 * @property {number} cpu
 * @property {string} cause
 * @property {string} task
 * @property {string} what
 * @property {PathIndex[]} frames
 * @property {boolean} certain
 *
 * @typedef {{from: number, to: number, spans: Span[]}} Run
 */

/** @type {Record<string, string>} */
const CAUSE_MEANINGS = {
	'blocked': 'The task waited for a lock or a device.',
	'hardirq': 'The CPU was in an interrupt handler.',
	'softirq': 'The CPU was in a softirq.',
	'irqs-off': 'The CPU ran with interrupts off.',
	'throttled': 'A cgroup or real-time quota withheld the CPU.',
	'idle-exit': 'The CPU was leaving idle.',
	'scheduler': 'The CPU was switching tasks.',
	'higher-priority': 'The CPU ran a task that outranks this one.',
	'preempt-off': 'Kernel code did not give way, although a reschedule was due.',
	'run-queue': 'The CPU ran a peer in its fair turn.',
	'unknown': 'This trace does not show what the CPU did.',
};

/** The part of the axis, after the window, that shows the task running. */
const AFTERMATH = 0.075;

/**
 * Joins spans that touch and have the same id. Those whose id is empty are left out.
 * @param {Span[]} spans
 * @param {(span: Span) => string} idOf
 */
function runsOf(spans, idOf) {
	/** @type {Run[]} */
	const runs = [];
	let lastId = '';

	for (const span of spans) {
		const id = idOf(span);
		const last = runs[runs.length - 1];

		if (id && id === lastId && last.to === span.from) {
			last.to = span.to;
			last.spans.push(span);
		} else if (id) {
			runs.push({ from: span.from, to: span.to, spans: [span] });
		}
		lastId = id;
	}
	return runs;
}

/** @param {Span[]} spans */
function lengthOf(spans) {
	return spans.reduce((sum, span) => sum + span.to - span.from, 0);
}

/**
 * @param {LateWindow} late
 * @param {{from: number, to: number}} stretch
 * @param {string} label
 * @param {string} look
 * @param {string[]} details
 * @returns {Box}
 */
function timelineBox(late, { from, to }, label, look, details) {
	const length = `${showDuration(to - from)}, ${showShare(to - from, late.duration_ns)} of the window, ` +
		`from +${showDuration(from)}`;

	return { from, to, label, look, details: [length, ...details.filter(line => line)] };
}

/**
 * @param {LateWindow} late
 * @param {Run} run
 */
function causeBox(late, run) {
	const { cause, task, what } = run.spans[0];
	// It is the window's task that is blocked, not the one on the CPU.
	const label = cause === 'blocked' && task ? `meanwhile ${task}` :
		[cause, what, task].filter(part => part).join(' · ');

	return timelineBox(late, run, label, cause === 'unknown' ? 'unknown uncertain' : cause,
		[CAUSE_MEANINGS[cause]]);
}

/**
 * A box is hatched when over a tenth of it is time that only probably went to this function.
 * @param {LateWindow} late
 * @param {Run} run
 * @param {number} depth
 */
function callBox(late, run, depth) {
	const { frames, task, cause } = run.spans[0];
	const own = run.spans.filter(span => span.frames.length === depth + 1);
	const doubtful = lengthOf(own.filter(span => !span.certain));
	const name = functionAt(frames[depth]);
	const others = late.functions.find(known => functionAt(known.path) === name)?.or ?? [];
	const look = isInterrupt(cause) ? cause : name === '[user]' ? 'user' : 'call';

	return timelineBox(late, run, functionAndModuleAt(frames[depth]),
		10 * doubtful > run.to - run.from ? `${look} uncertain` : look, [
			`${showDuration(lengthOf(own))} in itself and its untraced callees${task && `, in ${task}`}`,
			doubtful ? `Uncertain: ${showDuration(doubtful)} may belong to ` +
				`${others.map(showName).join(', ') || 'another function'}.` : '',
			depth ? `Called by ${frames.slice(0, depth).map(functionAt).join(' › ')}` : '',
		]);
}

/** @param {string} cause */
function isInterrupt(cause) {
	return cause === 'hardirq' || cause === 'softirq';
}

/**
 * @param {LateWindow} late
 * @param {number} cpu
 * @param {Span[]} spans
 * @returns {Lane[]}
 */
function cpuLanes(late, cpu, spans) {
	const title = cpu < 0 ? 'No CPU' : `CPU ${cpu}`;
	const depth = spans.reduce((most, span) => Math.max(most, span.frames.length), 0);
	/** @param {boolean} interrupts */
	const causes = interrupts => runsOf(spans, span => isInterrupt(span.cause) === interrupts ?
		`${span.cause} ${span.what} ${span.task}` : '').map(run => causeBox(late, run));
	const calls = Array.from({ length: depth }, (_, row) =>
		runsOf(spans, span => row < span.frames.length ? `${span.frames[row]} ${span.task}` : '')
			.map(run => callBox(late, run, row)));

	return [
		{ title, rows: [causes(false)] },
		{ title: `${title} interrupts`, rows: [causes(true)] },
		{ title: `${title} calls`, rows: calls },
	].filter(lane => lane.rows[0]?.length);
}

/** @param {LateWindow} late */
function timelineChart(late) {
	const { due_ns: due, runnable_ns: runnable, duration_ns: running } = late;
	const end = Math.max(running * (1 + AFTERMATH), 10);
	const spans = late.spans.map(([from, ns, cpu, cause, task, what, path, certain]) => ({
		from, to: from + ns, cpu, cause: nameAt(cause), task: nameAt(task), what: nameAt(what),
		frames: framesOf(path), certain: certain === 1,
	}));
	const states = [
		timelineBox(late, { from: 0, to: due }, 'blocked', 'blocked', [CAUSE_MEANINGS.blocked]),
		timelineBox(late, { from: due, to: runnable }, 'due, not yet runnable', 'due',
			['Its timer had expired or its wake-up had begun.']),
		timelineBox(late, { from: runnable, to: running }, 'runnable, waiting for the CPU', 'runnable', []),
		{ from: running, to: end, label: 'running', look: 'running', details: [`On CPU ${late.cpu}.`] },
	].filter(box => box.to > box.from);
	const cpus = [...new Set(spans.map(span => span.cpu))];

	return new Chart('Timeline of the window',
		[{ title: showTask(late.task), rows: [states] },
			...cpus.flatMap(cpu => cpuLanes(late, cpu, spans.filter(span => span.cpu === cpu)))],
		{ from: 0, to: end },
		[{ at: due, label: 'due' }, { at: runnable, label: 'runnable' }, { at: running, label: 'running' }]).node;
}
