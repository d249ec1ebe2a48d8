// SPDX-License-Identifier: GPL-2.0-or-later
// What cli/render/export_*.c write. It is private to the page, and may change with it.
'use strict';

/**
 * @typedef {{tid: number, ns_tid?: number, comm: string}} TaskId
 * @typedef {number} NameIndex
 * @typedef {number} PathIndex
 * @typedef {[caller: PathIndex | null, name: NameIndex, module?: NameIndex | null, inUser?: boolean]} Path
 *
 * After the count of all its calls come pairs: a depth in its path, and the calls to that function.
 * @typedef {[from: number, ns: number, cpu: number, cause: number, task: NameIndex | null,
 *	what: NameIndex | null, path: PathIndex | null, certain: number, mixed: number, level: number,
 *	calls: number, ...byDepth: number[]]} PackedSpan
 * The id is that of a CPU's task, or of a running task's CPU.
 * @typedef {[from: number, ns: number, activity: NameIndex, name: NameIndex | null, id: number,
 *	merged: number]} Turn
 * @typedef {[at: number, tid: number, cpu: number, waker: number, by: NameIndex | null]} Wake
 *
 * @typedef {object} Share
 * @property {string} cause
 * @property {string | null} reason
 * @property {TaskId | null} task
 * @property {TaskId | null} origin
 * @property {PathIndex | null} origin_path
 * @property {string | null} what
 * @property {string | null} gloss for one that names nobody
 * @property {string | null} suspects if it is inferred
 * @property {string} [priority]
 * @property {number} ns
 * @property {number} [typical_ns]
 * @property {PathIndex | null} path
 * @property {TaskId | null} path_task
 * @property {number} path_ns
 *
 * @typedef {{path: PathIndex, self_ns: number, calls: number, or: NameIndex[]}} FunctionTime
 * @typedef {{task: TaskId, priority: string, depth: number, running_ns: number, queued_ns: number,
 *	asleep_ns: number}} AwaitedTask
 *
 * @typedef {object} LateWindow its times count from its start
 * @property {Recording} recording the script adds this
 * @property {TaskId} task
 * @property {string} kind
 * @property {boolean} open
 * @property {number | null} history
 * @property {string} headline
 * @property {string} verdict
 * @property {string} reason
 * @property {string | null} remedy
 * @property {string} cause
 * @property {string} finding
 * @property {string[]} limits
 * @property {string} text as `whylate explain` prints it
 * @property {string} start in seconds, on the trace's clock
 * @property {string | null} wall the same as a time of day
 * @property {number} at_ns the same from the start of the trace
 * @property {number} cpu
 * @property {number | null} due_ns if it is one wait
 * @property {number} runnable_ns
 * @property {number} duration_ns
 * @property {number} tracer_ns
 * @property {boolean} loud_tracer
 * @property {boolean} worst_real where the first window is mostly the tracer's
 * @property {Share[]} causes
 * @property {FunctionTime[]} functions
 * @property {{name: string, threads: number, ns: number}[]} groups
 * @property {AwaitedTask[]} links
 * @property {AwaitedTask[]} holders
 * @property {PathIndex | null} sleep_path
 * @property {NameIndex[]} user_stack
 * @property {number} step_ns spans that fit in this together are merged
 * @property {PackedSpan[]} spans
 * @property {{start: string, duration_ns: number, spans: PackedSpan[]}} [usual]
 * @property {number} before_ns
 * @property {number} after_ns
 * @property {{cpu: number, involved: boolean, tasks: Turn[], handlers: Turn[]}[]} cpus
 * @property {number} cpus_left_out
 * @property {{task: TaskId, states: Turn[]}[]} followed its own task is the first
 * @property {Wake[]} wakes
 *
 * @typedef {object} TaskHistory
 * @property {TaskId} task
 * @property {number} waits
 * @property {number} p50_ns
 * @property {number} p99_ns
 * @property {[bar: number, count: number][]} bars ascending, four to each doubling
 * @property {number[]} worst_ns in each column of time
 *
 * @typedef {{at_ns: number, ns: number, count: number, uncounted: boolean, cpu: number}} Loss
 * @typedef {{cause: string, text: string, count: number, max_ns: number}} Finding
 *
 * @typedef {object} Sleep
 * @property {TaskId} task
 * @property {boolean} uninterruptible
 * @property {number} count
 * @property {number} total_ns
 * @property {NameIndex[]} stack
 * @property {NameIndex[]} user_stack
 *
 * @typedef {object} Recording
 * @property {string} version
 * @property {string[]} files
 * @property {{cpus: number, events: number, kernel?: string, preemption?: string, clocksource?: string,
 *	governor?: string, mechanism?: string}} trace
 * @property {string[]} causes all that there are
 * @property {string[]} warnings
 * @property {string[]} preface to the first window
 * @property {string[]} asides
 * @property {LateWindow[]} windows
 * @property {Finding[]} findings
 * @property {string} kind of the windows that the histories count
 * @property {string} start
 * @property {number} column_ns
 * @property {TaskHistory[]} histories
 * @property {{count: number, worst_ns: number[]}} [others] the tasks that have none
 * @property {Loss[]} losses
 * @property {Sleep[]} sleeps
 * @property {number} sleeps_left_out
 * @property {Path[]} paths
 * @property {string[]} names
 */

/** @type {Recording[]} one, or those of a folder */
const recordings = [...document.querySelectorAll('script[type="application/json"]')]
	.map(node => JSON.parse(node.textContent ?? ''));

/** One recording's windows keep their order, which is not always that of length. */
const allWindows = recordings.flatMap(recording => recording.windows.map(late => Object.assign(late, { recording })));

if (recordings.length > 1)
	allWindows.sort((a, b) => b.duration_ns - a.duration_ns);

/** @param {LateWindow} late */
function rankOf(late) {
	return allWindows.indexOf(late) + 1;
}

/**
 * @param {Recording} recording
 * @param {NameIndex | null} index
 */
function nameAt(recording, index) {
	return index === null ? '' : showName(recording.names[index]);
}

/**
 * @param {Recording} recording
 * @param {PathIndex | null} path
 * @returns {PathIndex[]} the path to each of its frames, from the outermost
 */
function framesOf(recording, path) {
	return path === null ? [] : [...framesOf(recording, recording.paths[path][0]), path];
}

/**
 * @param {Recording} recording
 * @param {PathIndex} path
 */
function functionAt(recording, path) {
	return nameAt(recording, recording.paths[path][1]);
}

/**
 * With its module, or its place in a program's source.
 * @param {Recording} recording
 * @param {PathIndex} path
 */
function placedFunctionAt(recording, path) {
	const [, , module = null, inUser] = recording.paths[path];
	const place = nameAt(recording, module);

	return functionAt(recording, path) + (place && (inUser ? ` (${place})` : ` [${place}]`));
}

/**
 * @param {Recording} recording
 * @param {PathIndex | null} path
 */
function showPath(recording, path) {
	return framesOf(recording, path).map(frame => functionAt(recording, frame)).join(' › ');
}

/** @param {Loss} loss */
function showLoss({ count, uncounted, cpu }) {
	const events = count ? `${uncounted ? 'Over ' : ''}${showCount(count, 'event')}` : 'Uncounted events';

	return `${events} lost on ${cpu < 0 ? 'several CPUs' : `CPU ${cpu}`}`;
}
