// SPDX-License-Identifier: GPL-2.0-or-later
// The page's address says which window is open, how it is zoomed, and what is searched for. A window
// goes by its task and its time, so a link holds for another export of the same trace too.
'use strict';

/** @typedef {{from: number, to: number}} Stretch */

/** @param {LateWindow} late */
function idOf(late) {
	/** @param {LateWindow} other */
	const plain = other => `${other.task.tid}-${other.start}`;
	const twin = allWindows.filter(other => plain(other) === plain(late)).indexOf(late);

	return plain(late) + (twin ? `-${twin + 1}` : '');
}

/**
 * @param {LateWindow | undefined} late
 * @param {string} find
 * @param {Stretch | null} view
 */
function addressOf(late, find = '', view = null) {
	const parts = new URLSearchParams();

	if (find)
		parts.set('find', find);
	if (view)
		parts.set('view', `${Math.round(view.from)}_${Math.round(view.to)}`);
	// It goes last: mail programs take punctuation at the end of a link for the sentence's.
	if (late)
		parts.set('window', idOf(late));
	return `#${parts}`;
}

function readAddress() {
	const parts = new URLSearchParams(location.hash.slice(1));
	const id = parts.get('window');
	const late = id === null ? allWindows[0] : allWindows.find(each => idOf(each) === id);
	const [from, to] = (parts.get('view') ?? '').split('_').map(Number);

	return {
		late: /** @type {LateWindow | undefined} */ (late ?? allWindows[0]),
		isChosen: id !== null,
		unknown: late ? null : id,
		find: parts.get('find') ?? '',
		view: late && from < to && Number.isFinite(to - from) ? { from, to } : null,
	};
}

/**
 * @param {LateWindow} late
 * @param {LateWindow | undefined} current
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 */
function windowLink(late, current, attributes, ...children) {
	return element('a', {
		href: addressOf(late), title: `${late.headline}\n${late.verdict}`, 'aria-current': String(late === current),
		...attributes,
	}, ...children);
}
