// SPDX-License-Identifier: GPL-2.0-or-later
// What cli/render/export_data.c writes. It is private to the page, and may change with it.
'use strict';

/**
 * @typedef {{tid: number, ns_tid?: number, comm: string}} TaskId
 * @typedef {number} NameIndex
 * @typedef {number} PathIndex
 * @typedef {[caller: PathIndex | null, name: NameIndex, module: NameIndex | null]} Path
 * @typedef {[from: number, ns: number, cpu: number, cause: NameIndex, task: NameIndex | null,
 *	what: NameIndex | null, path: PathIndex | null, certain: number]} PackedSpan
 * @typedef {{cause: string, task: TaskId | null, what: string | null, ns: number}} Share
 * @typedef {{path: PathIndex, self_ns: number, calls: number, or: string[]}} FunctionTime
 * @typedef {{task: TaskId, start: string, ns: number}} Aside
 *
 * @typedef {object} LateWindow its times count from its start
 * @property {TaskId} task
 * @property {number} history
 * @property {string} headline
 * @property {string} verdict
 * @property {string} start in seconds, on the trace's clock
 * @property {string | null} wall the same as a time of day
 * @property {number} cpu
 * @property {number} ended_ns this one counts from the start of the trace
 * @property {number} due_ns
 * @property {number} runnable_ns
 * @property {number} duration_ns
 * @property {number} tracer_ns
 * @property {Share[]} causes
 * @property {FunctionTime[]} functions
 * @property {number} step_ns spans that fit in this together are merged
 * @property {PackedSpan[]} spans
 *
 * @typedef {object} TaskHistory
 * @property {number} waits
 * @property {number} p50_ns
 * @property {number} p99_ns
 * @property {[bar: number, count: number][]} bars ascending, four to each doubling
 * @property {number[]} worst_ns in each column of time
 *
 * @typedef {object} Sleep
 * @property {TaskId} task
 * @property {boolean} uninterruptible
 * @property {number} count
 * @property {number} total_ns
 * @property {NameIndex[]} stack
 * @property {NameIndex[]} user_stack
 *
 * @typedef {object} Results
 * @property {string} version
 * @property {string[]} files
 * @property {{cpus: number, events: number, kernel?: string, preemption?: string}} trace
 * @property {string[]} warnings
 * @property {string | null} marker the one that the windows lead up to
 * @property {Aside} [open]
 * @property {Aside} [block]
 * @property {LateWindow[]} windows
 * @property {number} column_ns
 * @property {TaskHistory[]} histories
 * @property {Sleep[]} sleeps
 * @property {number} sleeps_left_out
 * @property {Path[]} paths
 * @property {string[]} names
 */

/** @type {Results} */
const results = JSON.parse(document.getElementById('data')?.textContent ?? '');

/** @param {NameIndex | null} index */
function nameAt(index) {
	return index === null ? '' : showName(results.names[index]);
}

/**
 * @param {PathIndex | null} path
 * @returns {PathIndex[]} the path to each of its frames, from the outermost
 */
function framesOf(path) {
	return path === null ? [] : [...framesOf(results.paths[path][0]), path];
}

/** @param {PathIndex} path */
function functionAt(path) {
	return nameAt(results.paths[path][1]);
}

/** @param {PathIndex} path */
function functionAndModuleAt(path) {
	const module = nameAt(results.paths[path][2]);

	return functionAt(path) + (module && ` [${module}]`);
}
