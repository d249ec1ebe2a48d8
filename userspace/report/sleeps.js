// SPDX-License-Identifier: GPL-2.0-or-later
// The flame graph of where tasks slept.
'use strict';

/**
 * @typedef {object} SleepNode
 * @property {string} label
 * @property {string} look
 * @property {number} ns
 * @property {number} count
 * @property {Map<string, SleepNode>} children
 */

/** @param {Recording} recording */
function sleepTree(recording) {
	/** @type {SleepNode} */
	const root = { label: '', look: '', ns: 0, count: 0, children: new Map() };

	for (const sleep of recording.sleeps) {
		const look = sleep.uninterruptible ? 'blocked' : 'call';
		const path = [[showTask(sleep.task), 'task'],
			...sleep.user_stack.map(name => [nameAt(recording, name), 'user']),
			...sleep.stack.map(name => [nameAt(recording, name), look])];
		let node = root;

		root.ns += sleep.total_ns;
		for (const [label, look] of path) {
			const id = `${look} ${label}`;
			const child = node.children.get(id) ?? { label, look, ns: 0, count: 0, children: new Map() };

			node.children.set(id, child);
			child.ns += sleep.total_ns;
			child.count += sleep.count;
			node = child;
		}
	}
	return root;
}

/** @param {Recording} recording */
function sleepChart(recording) {
	const root = sleepTree(recording);
	/** @type {Box[][]} */
	const rows = [];
	/** @type {(parent: SleepNode, from: number, depth: number) => void} */
	const lay = (parent, from, depth) => {
		for (const node of [...parent.children.values()].sort((a, b) => b.ns - a.ns)) {
			(rows[depth] ??= []).push({
				from, to: from + node.ns, label: node.label, look: node.look,
				details: () => [`${showDuration(node.ns)} in ${showCount(node.count, 'sleep')}`,
					`${showShare(node.ns, root.ns)} of those shown`],
			});
			lay(node, from, depth + 1);
			from += node.ns;
		}
	};

	if (!root.ns)
		return null;
	lay(root, 0, 0);
	return new Chart('Flame graph of sleeps', { lanes: [{ title: 'Asleep in', rows }], whole: { from: 0, to: root.ns } });
}

/**
 * @param {Recording} recording
 * @param {Chart} chart
 */
function sleepSection({ sleeps_left_out: leftOut }, chart) {
	return element('section', { id: 'sleeps' }, element('h2', {}, 'Where tasks slept'),
		element('p', { class: 'hint' }, 'Width is total time asleep, not the order of events.',
			leftOut ? ` Left out, as shorter: ${showCount(leftOut, 'stack')}.` : null),
		element('p', { class: 'legend' }, key('user', 'user code'), key('call', 'interruptible'),
			key('blocked', 'uninterruptible (D)')),
		chart.node);
}
