// SPDX-License-Identifier: GPL-2.0-or-later
// Turns a window's spans into boxes: of causes, and of calls.
'use strict';

/** Interrupts that take less than this part of a window do not cut its other causes into pieces. */
const SLIGHT_INTERRUPTS = 0.1;
/** So many spans in a row may have lost the start of their path. */
const MAX_ORPHANS = 200;
/** A row of calls shows while it has a box so wide. */
const CALL_PX = 5;
const INTERRUPT_CALL_PX = 40;

/**
 * @typedef {object} Span
 * @property {number} from
 * @property {number} to
 * @property {number} cpu -1 while a task sleeps
 * @property {number} level 0 in a task, 1 in a softirq, 2 in an interrupt
 * @property {string} cause
 * @property {string} task
 * @property {string} what
 * @property {PathIndex[]} frames
 * @property {boolean} certain
 * @property {boolean} mixed it stands for other, shorter ones too
 * @property {number} calls
 * @property {number[]} byDepth the calls to each of its frames
 * @property {number} [grafted] so many of its frames are taken from the spans around it
 *
 * @typedef {{from: number, to: number, spans: Span[], interrupts: Span[]}} Run
 */

/**
 * @param {Recording} recording
 * @param {PackedSpan[]} packed
 * @returns {Span[]}
 */
function unpackSpans(recording, packed) {
	return packed.map(([from, ns, cpu, number, task, what, path, certain, mixed, level, calls, ...pairs]) => {
		/** @type {number[]} */
		const byDepth = [];

		for (let i = 0; i < pairs.length; i += 2)
			byDepth[pairs[i]] = pairs[i + 1];
		return {
			from, to: from + ns, cpu, cause: recording.causes[number], level,
			task: nameAt(recording, task), what: nameAt(recording, what), frames: framesOf(recording, path),
			certain: certain === 1, mixed: mixed === 1, calls, byDepth,
		};
	});
}

/**
 * A path loses its start where a function on it is not traced. If the calls from before then go on
 * without being made anew, they were running all the while, and the path is put back under them.
 * @param {Span[]} spans of one CPU and level
 */
function graftOrphans(spans) {
	for (let i = 0; i < spans.length; i++) {
		const { frames, task } = spans[i];
		let next = i + 1;
		let depth = 0;

		while (next < spans.length && next - i < MAX_ORPHANS && spans[next].task === task &&
			spans[next].frames.length && spans[next].frames[0] !== frames[0])
			next++;
		const resumed = spans[next];

		if (next === i + 1 || resumed?.task !== task || !spans.slice(i + 1, next).some(span => span.calls))
			continue;
		while (depth < frames.length && frames[depth] === resumed.frames[depth] && !resumed.byDepth[depth])
			depth++;
		// The outermost frame may be known only as a caller, so a new call to it would not show.
		if (depth < 2)
			continue;
		for (const span of spans.slice(i + 1, next)) {
			span.frames = [...frames.slice(0, depth), ...span.frames];
			span.byDepth = Array(depth).concat(span.byDepth);
			span.grafted = depth;
		}
		i = next - 1;
	}
}

/**
 * Joins spans that touch and have the same id. Those whose id is empty are left out.
 * @param {Span[]} spans
 * @param {(span: Span) => string} idOfSpan
 * @param {(span: Span) => boolean} interrupts whether a run goes on behind this span
 */
function runsOf(spans, idOfSpan, interrupts = () => false) {
	/** @type {Run[]} */
	const runs = [];
	/** @type {Span[]} */
	let crossed = [];
	let lastId = '';
	let reached = 0;

	for (const span of spans) {
		const id = idOfSpan(span);
		const last = runs[runs.length - 1];

		if (span.from > reached)
			lastId = '';
		reached = span.to;
		if (interrupts(span)) {
			crossed.push(span);
			continue;
		}
		if (id && id === lastId) {
			last.to = span.to;
			last.spans.push(span);
			last.interrupts.push(...crossed);
		} else if (id) {
			runs.push({ from: span.from, to: span.to, spans: [span], interrupts: [] });
		}
		crossed = [];
		lastId = id;
	}
	return runs;
}

/** @param {Span[]} spans */
function lengthOf(spans) {
	return spans.reduce((sum, span) => sum + span.to - span.from, 0);
}

/**
 * @param {Stretch} stretch
 * @param {number} whole the length of its window
 */
function showLength({ from, to }, whole) {
	return `${showDuration(to - from)}, ${showShare(to - from, whole)} of the window, from ${showOffset(from)}`;
}

/** @param {Run} run */
function showInterrupts({ interrupts }) {
	return interrupts.length ? `Interrupts took ${showDuration(lengthOf(interrupts))} of that` : '';
}

/**
 * What a blocked task's box says. A sleep is the task's own unless it waits for another's.
 * @param {LateWindow} late
 * @param {Span} span
 */
function blockedLabel(late, { cpu, task, what, level }) {
	if (cpu >= 0)
		return `blocked · meanwhile ${level ? what || 'an interrupt' : task} ran`;
	return ['blocked', task !== showTask(late.task) && `${task} asleep`, what && `until ${what}`]
		.filter(part => part).join(' · ');
}

/**
 * @param {LateWindow} late
 * @param {Run} run
 * @param {number} whole
 * @returns {Box}
 */
function causeBox(late, run, whole) {
	const { cause, task, what, cpu, level } = run.spans[0];
	const share = late.causes.find(each => each.cause === cause && (!each.task || showTask(each.task) === task) &&
		(!what || !each.what || showName(each.what) === what));
	const named = share && !share.task ? '' : task;

	return {
		from: run.from, to: run.to, name: level ? what : task,
		label: cause === 'blocked' ? blockedLabel(late, run.spans[0]) :
			[cause, what, named].filter(part => part).join(' · '),
		look: cause === 'unknown' || share?.suspects ? `${cause} uncertain` : cause,
		details: () => [showLength(run, whole), cpu < 0 ? '' : `On CPU ${cpu}`,
			share?.reason ? `Reason: ${share.reason}` : '',
			share?.suspects ? `Inferred. Other suspects: ${share.suspects}` : '',
			showInterrupts(run),
			run.spans.some(span => span.mixed) ? 'Shorter intervals are merged into it.' : ''],
	};
}

/**
 * Boxes that overlap, as those of a holder and of its holder can, go in rows of their own.
 * @param {LateWindow} late
 * @param {Span[]} spans
 * @param {number} whole
 */
function causeRows(late, spans, whole) {
	/** @type {Box[][]} */
	const rows = [[]];
	const slight = lengthOf(spans.filter(span => span.level)) < SLIGHT_INTERRUPTS * whole;
	/** @param {Span} span */
	const id = ({ cause, what, task, cpu }) => `${cause} ${what} ${task} ${cpu}`;
	const runs = slight ? [...runsOf(spans, id, span => span.level > 0), ...runsOf(spans, span => span.level ? id(span) : '')] :
		runsOf(spans, id);

	for (const run of runs) {
		const row = rows.find(boxes => !boxes.length || boxes[boxes.length - 1].to <= run.from);
		const box = causeBox(late, run, whole);

		if (row)
			row.push(box);
		else
			rows.push([box]);
	}
	return rows;
}

/**
 * A box is hatched when over a tenth of it is time that only probably went to this function.
 * @param {LateWindow} late
 * @param {Run} run
 * @param {number} depth
 * @returns {Box}
 */
function callBox(late, run, depth) {
	const { recording } = late;
	const { frames, task, level, cpu, grafted } = run.spans[0];
	const own = run.spans.filter(span => span.frames.length === depth + 1);
	const doubtful = lengthOf(own.filter(span => !span.certain));
	const count = run.spans.reduce((sum, span) => sum + (span.byDepth[depth] ?? 0), 0);
	const name = placedFunctionAt(recording, frames[depth]);
	const inUser = name === '[user]' || recording.paths[frames[depth]][3];
	const look = [inUser ? 'user' : 'call', 'softirq', 'hardirq'][level];
	const details = () => {
		const others = late.functions.find(known => placedFunctionAt(recording, known.path) === name)?.or ?? [];
		const callers = frames.slice(0, depth).map((frame, i) => functionAt(recording, frame) + (i + 1 === grafted ? ' › …' : ''));
		const merged = own.filter(span => span.mixed)
			.reduce((sum, span) => sum + span.calls - span.byDepth.reduce((all, calls) => all + calls, 0), 0);

		return [showLength(run, late.duration_ns),
			count > 1 ? `${showCount(count, 'call')} in a row` : '',
			showInterrupts(run),
			own.length && cpu >= 0 ? `${own.some(span => span.mixed) ? 'About ' : ''}${showDuration(lengthOf(own))} ` +
				'in itself and its untraced callees' : '',
			cpu < 0 ? `${task} was asleep in it` : `${level ? 'Interrupting' : 'In'} ${task} on CPU ${cpu}`,
			merged ? `Merged into it, as too short to draw: ${showCount(merged, 'other call')}` : '',
			doubtful ? `Uncertain: ${showDuration(doubtful)} may belong to ` +
				`${others.map(other => nameAt(recording, other)).join(', ') || 'another function'}` : '',
			depth ? `Called by ${callers.join(' › ')}` : ''];
	};

	return {
		from: run.from, to: run.to, name, label: count > 1 ? `${name} × ${count.toLocaleString('en')}` : name,
		look: 10 * doubtful > run.to - run.from ? `${look} uncertain` : look, details,
	};
}

/**
 * The calls of one CPU at one level, a row for each depth.
 * @param {LateWindow} late
 * @param {Span[]} spans
 * @param {number} level
 */
function callRows(late, spans, level) {
	const own = spans.filter(span => span.level === level);

	graftOrphans(own);
	const depth = own.reduce((most, span) => Math.max(most, span.frames.length), 0);

	return Array.from({ length: depth }, (_, row) => runsOf(spans,
		span => span.level === level && row < span.frames.length ? `${span.frames[row]} ${span.task}` : '',
		span => span.level > level).map(run => callBox(late, run, row)));
}

/**
 * @param {LateWindow} late
 * @param {Span[]} spans
 * @returns {Lane[]}
 */
function callLanes(late, spans) {
	const cpus = [...new Set(spans.map(span => span.cpu))];
	const sleepers = [...new Set(spans.filter(span => span.cpu < 0).map(span => span.task))];

	return [
		...sleepers.map(task => ({
			title: `${task} asleep in`, rows: callRows(late, spans.filter(span => span.cpu < 0 && span.task === task), 0),
		})),
		...cpus.filter(cpu => cpu >= 0).flatMap(cpu => ['calls', 'softirq calls', 'interrupt calls'].map((title, level) => ({
			title: `CPU ${cpu} ${title}`, least: level ? INTERRUPT_CALL_PX : CALL_PX,
			rows: callRows(late, spans.filter(span => span.cpu === cpu), level),
		}))),
	];
}
