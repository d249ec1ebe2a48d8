// SPDX-License-Identifier: GPL-2.0-or-later
// Finds functions and tasks by name, in every window of the page.
'use strict';

const MAX_HITS = 8;

/**
 * For how long each name that matches is drawn in a window, or stands in its table.
 * @param {LateWindow} late
 * @param {string} wanted
 */
function hitsIn(late, wanted) {
	/** @type {Map<string, number>} */
	const most = new Map();
	/** @type {(name: string, ns: number) => void} */
	const note = (name, ns) => {
		most.set(name, Math.max(most.get(name) ?? 0, ns));
	};

	// A task is drawn in several lanes, so the rows are not added up.
	for (const lane of timelineOf(late).lanes)
		for (const boxes of lane.rows) {
			/** @type {Map<string, number>} */
			const inRow = new Map();

			for (const { name, label, from, to } of boxes.filter(box => matches(box.name ?? box.label, wanted)))
				inRow.set(name ?? label, (inRow.get(name ?? label) ?? 0) +
					Math.max(0, Math.min(to, late.duration_ns) - Math.max(from, 0)));
			inRow.forEach((ns, name) => note(name, ns));
		}
	for (const { path, self_ns: ns } of late.functions)
		if (matches(placedFunctionAt(late.recording, path), wanted))
			note(placedFunctionAt(late.recording, path), ns);
	return most;
}

/**
 * @param {string} wanted
 * @param {LateWindow | undefined} current
 * @returns {HTMLElement[]} a line for each name, with the longest first
 */
function searchResults(wanted, current) {
	/** @type {Map<string, {ns: number, parts: Child[]}>} */
	const hits = new Map();
	/** @type {(name: string, ns: number, part: Child) => void} */
	const add = (name, ns, part) => {
		const hit = hits.get(name) ?? { ns: 0, parts: [] };

		hits.set(name, { ns: Math.max(hit.ns, ns), parts: [...hit.parts, ' ', part] });
	};

	if (!wanted)
		return [];
	for (const late of allWindows)
		hitsIn(late, wanted).forEach((ns, name) => add(name, ns, windowLink(late, current,
			{ class: 'chip', href: addressOf(late, wanted) }, element('b', {}, String(rankOf(late))),
			ns ? showDuration(ns) : 'nearby')));
	for (const { task, waits, worst_ns: worst } of (current?.recording ?? recordings[0]).histories)
		if (matches(showTask(task), wanted))
			add(showTask(task), 0, element('small', {}, `${showCount(waits, (current?.recording ?? recordings[0]).kind)} ` +
				`of its own, up to ${showDuration(Math.max(...worst))}`));
	const lines = [...hits].sort(([, a], [, b]) => b.ns - a.ns).slice(0, MAX_HITS)
		.map(([name, { parts }]) => element('li', {}, element('code', {}, name), ...parts));

	if (hits.size > MAX_HITS)
		lines.push(element('li', { class: 'hint' }, `${showCount(hits.size - MAX_HITS, 'more name')}: type more of it.`));
	return hits.size ? lines : [element('li', { class: 'hint' }, 'No function or task of this page has that in its name.')];
}
