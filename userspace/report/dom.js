// SPDX-License-Identifier: GPL-2.0-or-later
// Builds elements and spells values. Strings only ever become text nodes or attribute values,
// so nothing that a trace holds can turn into markup.
'use strict';

/** @typedef {Node | string | null} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, attributes, ...children) {
	const node = document.createElement(tag);

	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, value);
	for (const child of children)
		if (child !== null)
			node.append(child);
	return node;
}

/**
 * @param {Record<string, string>} attributes
 * @param {() => void} action
 * @param {...Child} children
 */
function button(attributes, action, ...children) {
	const node = element('button', { type: 'button', ...attributes }, ...children);

	node.addEventListener('click', action);
	return node;
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @param {number} numeric how many columns, from the left, hold numbers
 */
function table(headings, rows, numeric) {
	/** @type {(tag: 'th' | 'td', cells: Child[]) => HTMLElement} */
	const row = (tag, cells) => element('tr', {},
		...cells.map((cell, i) => element(tag, i < numeric ? { class: 'number' } : {}, cell)));

	return element('table', {}, element('thead', {}, row('th', headings)),
		element('tbody', {}, ...rows.map(cells => row('td', cells))));
}

/**
 * A label after a sample of its colour.
 * @param {string} look
 * @param {string} label
 */
function key(look, label) {
	return element('span', { class: `key ${look}` }, label);
}

/**
 * Where the browser withholds the clipboard, the text is selected, for the reader to copy.
 * @param {string} label
 * @param {HTMLElement} source
 */
function copyButton(label, source) {
	const node = button({}, async () => {
		try {
			await navigator.clipboard.writeText(source.innerText);
			node.textContent = 'Copied';
		} catch {
			getSelection()?.selectAllChildren(source);
			node.textContent = 'Selected';
		}
	}, label);

	node.addEventListener('blur', () => node.replaceChildren(label));
	return node;
}

/** @param {string} text */
function warning(text) {
	return element('p', { class: 'warning' }, text);
}

/**
 * @param {string} text
 * @param {string} wanted what was searched for
 */
function matches(text, wanted) {
	return wanted !== '' && text.toLowerCase().includes(wanted.toLowerCase());
}

/** @param {number} fraction */
function percent(fraction) {
	return `${(100 * fraction).toFixed(4)}%`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function showShare(part, whole) {
	return `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;
}

/**
 * @param {number} ns
 * @returns {[number, string]} the unit that suits it, and that unit's name
 */
function unitFor(ns) {
	if (ns >= 999.5e6)
		return [1e9, 's'];
	if (ns >= 999.5e3)
		return [1e6, 'ms'];
	return ns >= 1e3 ? [1e3, 'us'] : [1, 'ns'];
}

/** @param {number} ns */
function showDuration(ns) {
	const [unit, name] = unitFor(ns);
	const value = ns / unit;

	return `${unit === 1 || value >= 99.95 ? value.toFixed(0) : value.toPrecision(3)} ${name}`;
}

/** @param {number} ns from the start of a window */
function showOffset(ns) {
	return `${ns < 0 ? '−' : '+'}${showDuration(Math.abs(ns))}`;
}

/**
 * An axis label: as many digits as it takes.
 * @param {number} ns
 */
function showTick(ns) {
	const [unit, name] = unitFor(Math.abs(ns));

	return ns ? `${Number((ns / unit).toFixed(9))} ${name}`.replace('-', '−') : '0';
}

/**
 * @param {number} count
 * @param {string} noun
 */
function showCount(count, noun) {
	return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * Control characters and those that reverse the text around them are spelt out.
 * @param {string} name
 */
function showName(name) {
	return name.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
		character => `\\u{${character.charCodeAt(0).toString(16)}}`);
}

/** @param {TaskId} task */
function showTask(task) {
	return `${showName(task.comm)}[${task.tid}${task.ns_tid ? `/${task.ns_tid}` : ''}]`;
}

/**
 * Round values from @from to @to, at most about @count of them.
 * @param {number} from
 * @param {number} to
 * @param {number} count
 */
function ticksBetween(from, to, count) {
	const rough = Math.max(1, (to - from) / Math.max(1, count));
	const power = 10 ** Math.floor(Math.log10(rough));
	const step = power * ([1, 2, 5].find(factor => factor * power >= rough) ?? 10);
	const ticks = [];

	for (let i = Math.ceil(from / step); i * step <= to; i++)
		ticks.push(i * step);
	return ticks;
}
