// SPDX-License-Identifier: GPL-2.0-or-later
// Tells hovering, taps, drags and pinches apart, for a mouse and for fingers alike.
'use strict';

/**
 * @typedef {object} GestureHandlers places are on the screen
 * @property {(event: PointerEvent | null) => void} hover null once the mouse has left or is dragging
 * @property {(event: PointerEvent) => void} tap
 * @property {(fromX: number, toX: number, factor: number) => void} stretch
 *	what was at one place goes to the other, and the view grows longer by the factor
 * @property {() => void} settle the stretching is over
 */

const DRAG_PX = 5;
const WHEEL_STEP = 1.6;
const WHEEL_REST_MS = 200;

/**
 * @param {HTMLElement} node
 * @param {GestureHandlers} handlers
 */
function listenToGestures(node, { hover, tap, stretch, settle }) {
	/** @type {Map<number, number>} where each pointer that is down was last */
	const down = new Map();
	const middle = () => [...down.values()].reduce((sum, x) => sum + x, 0) / down.size;
	const spread = () => Math.max(20, Math.max(...down.values()) - Math.min(...down.values()));
	let moved = false;
	let wheelTimer = 0;

	node.addEventListener('pointerdown', event => {
		if (event.button)
			return;
		moved = down.size > 0;
		down.set(event.pointerId, event.clientX);
		// The box under the pointer is replaced whenever the view moves.
		node.setPointerCapture(event.pointerId);
	});
	node.addEventListener('pointermove', event => {
		const lastX = down.get(event.pointerId);

		hover(lastX === undefined && event.pointerType === 'mouse' ? event : null);
		if (lastX === undefined || (!moved && Math.abs(event.clientX - lastX) < DRAG_PX))
			return;
		const before = { middle: middle(), spread: spread() };

		moved = true;
		down.set(event.pointerId, event.clientX);
		stretch(before.middle, middle(), before.spread / spread());
	});
	for (const type of /** @type {const} */ (['pointerup', 'pointercancel']))
		node.addEventListener(type, event => {
			if (!down.delete(event.pointerId))
				return;
			if (moved)
				settle();
			else if (type === 'pointerup')
				tap(event);
		});
	node.addEventListener('pointerleave', () => hover(null));
	// A plain wheel is left to scroll the page.
	node.addEventListener('wheel', event => {
		if (!event.ctrlKey && !event.metaKey)
			return;
		event.preventDefault();
		stretch(event.clientX, event.clientX, WHEEL_STEP ** Math.max(-1, Math.min(1, event.deltaY / 50)));
		clearTimeout(wheelTimer);
		wheelTimer = setTimeout(settle, WHEEL_REST_MS);
	}, { passive: false });
}
