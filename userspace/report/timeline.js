// SPDX-License-Identifier: GPL-2.0-or-later
// The lanes of a window's timeline: its task, the causes, the tasks it awaited, the CPUs and the calls.
'use strict';

/** So much of a window's length is shown on either side of it at first. */
const HOME_MARGIN = 0.15;
/** More CPUs than this that have no part in the window go below its calls. */
const FEW_CPUS = 4;

/** @type {Record<string, {label: string, look: string}>} */
const STATES = {
	run: { label: 'running', look: 'running' },
	queue: { label: 'runnable', look: 'runnable' },
	sleep: { label: 'asleep', look: 'idle' },
	block: { label: 'asleep (D)', look: 'blocked' },
};

/** @param {Turn} turn */
function turnDetails([from, ns, , , , merged]) {
	return [`${showDuration(ns)}, from ${showOffset(from)}`,
		merged > 1 ? `The longest of ${merged.toLocaleString('en')} that are too short to draw` : ''];
}

/**
 * @param {Recording} recording
 * @param {Wake} wake
 */
function showWake(recording, [at, , cpu, , by]) {
	return `Woken${by === null ? '' : ` by ${nameAt(recording, by)}`} on CPU ${cpu}, at ${showOffset(at)}`;
}

/**
 * @param {LateWindow} late
 * @param {LateWindow['followed'][0]} followed
 * @returns {Box[]}
 */
function stateRow(late, { task, states }) {
	return states.map(turn => {
		const [from, ns, activity, , cpu] = turn;
		const { label, look } = STATES[nameAt(late.recording, activity)];
		const wakes = late.wakes.filter(([at, tid]) => tid === task.tid && (at === from || at === from + ns));

		return {
			from, to: from + ns, look, name: showTask(task), label: cpu < 0 ? label : `${label} on CPU ${cpu}`,
			details: () => [...turnDetails(turn), ...wakes.map(wake => showWake(late.recording, wake))],
		};
	});
}

/**
 * The end of a sleep that the task was due in is a box of its own.
 * @param {Box[]} boxes
 * @param {LateWindow} late
 * @returns {Box[]}
 */
function withOverdue(boxes, late) {
	const due = late.due_ns ?? 0;
	const overdue = late.links.length ? 'waiting for its waker' : 'due, but not yet woken';

	return boxes.flatMap(box => {
		if (box.look !== STATES.sleep.look || due < box.from || due >= box.to)
			return [box];
		/** @type {(from: number, to: number, label: string, look: string) => Box} */
		const part = (from, to, label, look) => ({
			...box, from, to, label, look,
			details: () => [`${showDuration(to - from)}, from ${showOffset(from)}`, ...box.details().slice(1)],
		});

		return [part(box.from, due, box.label, box.look), part(due, box.to, overdue, 'due')];
	});
}

/**
 * @param {LateWindow} late
 * @param {LateWindow['cpus'][0]} cpu
 * @returns {Lane}
 */
function cpuLane(late, { cpu, tasks, handlers }) {
	/** @type {(turn: Turn) => Box} */
	const box = turn => {
		const [from, ns, index, name, tid] = turn;
		const activity = nameAt(late.recording, index);

		return {
			from, to: from + ns, label: nameAt(late.recording, name) || activity,
			look: activity !== 'run' ? activity : tid === late.task.tid ? 'running' : 'task',
			details: () => [...turnDetails(turn), `${name === null || activity === 'run' ? 'On' : `A ${activity} on`} CPU ${cpu}`],
		};
	};

	return { title: `CPU ${cpu}`, rows: [tasks.map(box), handlers.map(box)] };
}

/**
 * @param {LateWindow} late
 * @param {Stretch} whole
 * @returns {Box[]}
 */
function lossRow(late, whole) {
	return late.recording.losses.map(loss => ({
		from: loss.at_ns - late.at_ns, to: loss.at_ns + loss.ns - late.at_ns, label: showLoss(loss), look: 'lost',
		details: () => [`${showDuration(loss.ns)}, from ${showOffset(loss.at_ns - late.at_ns)}`],
	})).filter(box => box.to >= whole.from && box.from <= whole.to);
}

/**
 * From the waker's own lane if it has one, or else from its CPU's.
 * @param {LateWindow} late
 * @param {Map<number, Lane>} tasks
 * @param {Map<number, Lane>} cpus
 * @returns {Arrow[]}
 */
function wakeArrows(late, tasks, cpus) {
	return late.wakes.flatMap(([at, tid, cpu, waker]) => {
		const [onCpu, handlers] = cpus.get(cpu)?.rows ?? [];
		const from = (waker !== tid && tasks.get(waker)?.rows[0]) || (waker < 0 && handlers?.length ? handlers : onCpu);
		const to = tasks.get(tid)?.rows[0];

		return from?.length && to?.length ? [{ at, from, to }] : [];
	});
}

/**
 * @param {LateWindow} late
 * @returns {Mark[]}
 */
function marksOf({ kind, open, due_ns: due, runnable_ns: runnable, duration_ns: end }) {
	const isWait = kind === 'delay' || kind === 'block';
	const first = { at: 0, label: kind === 'block' ? 'blocks' : kind === 'span' ? 'begins' : 'due' };

	return [first, ...due !== null && runnable < end ? [{ at: runnable, label: 'runnable' }] : [],
		{ at: end, label: open ? 'trace ends' : isWait ? 'running' : 'done' }];
}

/** @type {WeakMap<LateWindow, Drawing>} */
const timelines = new WeakMap();

/**
 * @param {LateWindow} late
 * @returns {Drawing}
 */
function drawTimeline(late) {
	const { recording, duration_ns: length, usual } = late;
	const end = Math.max(length, usual?.duration_ns ?? 0, 10);
	const whole = { from: -late.before_ns, to: Math.max(length + late.after_ns, end) };
	const spans = unpackSpans(recording, late.spans);
	/** @type {Map<number, Lane>} */
	const tasks = new Map(late.followed.map((followed, i) => [followed.task.tid, {
		title: showTask(followed.task),
		rows: [i || late.kind === 'span' ? stateRow(late, followed) : withOverdue(stateRow(late, followed), late)],
	}]));
	const cpus = new Map(late.cpus.map(cpu => [cpu.cpu, cpuLane(late, cpu)]));
	/** @param {boolean} involved */
	const cpuLanes = involved => late.cpus.flatMap(cpu => cpu.involved === involved ? cpus.get(cpu.cpu) ?? [] : []);
	const [own, ...awaited] = tasks.values();
	const others = cpuLanes(false);

	return {
		lanes: [
			...own ? [own] : [],
			{ title: usual ? `This ${late.kind}, ${showDuration(length)}` : 'Cause', rows: causeRows(late, spans, length) },
			...usual ? [{
				title: `Usual ${late.kind}, ${showDuration(usual.duration_ns)}`,
				rows: causeRows(late, unpackSpans(recording, usual.spans), usual.duration_ns),
			}] : [],
			...awaited,
			{ title: 'Lost events', least: Number.MIN_VALUE, rows: [lossRow(late, whole)] },
			...cpuLanes(true),
			...others.length > FEW_CPUS ? [...callLanes(late, spans), ...others] : [...others, ...callLanes(late, spans)],
		],
		whole,
		home: { from: Math.max(whole.from, -HOME_MARGIN * end), to: Math.min(whole.to, (1 + HOME_MARGIN) * end) },
		focus: { from: 0, to: length },
		marks: marksOf(late),
		arrows: wakeArrows(late, tasks, cpus),
	};
}

/** @param {LateWindow} late */
function timelineOf(late) {
	const drawing = timelines.get(late) ?? drawTimeline(late);

	timelines.set(late, drawing);
	return drawing;
}
