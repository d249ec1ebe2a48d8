// SPDX-License-Identifier: GPL-2.0-or-later
// Puts the page together.
'use strict';

function traceWarnings() {
	const { open, block, marker, warnings } = results;
	const shown = results.windows[0]?.duration_ns ?? 0;
	const texts = warnings.map(text => `Warning: ${showName(text)}`);

	if (marker)
		texts.push(`These are the windows that lead up to the marker “${showName(marker)}”.`);
	if (open && open.ns > shown)
		texts.push(`${showTask(open.task)} was still waiting when the trace ended, ` +
			`after ${showDuration(open.ns)} (from ${open.start} s).`);
	if (block && block.ns > shown)
		texts.push(`${showTask(block.task)} was blocked for longer, ${showDuration(block.ns)} ` +
			`from ${block.start} s. Export with --blocked to see why.`);
	return texts.map(warning);
}

function pageFooter() {
	const { cpus, events, kernel, preemption } = results.trace;

	return element('footer', {}, [
		results.files.join(', '), showCount(events, 'event'), showCount(cpus, 'CPU'),
		kernel && `Linux ${kernel}`, preemption && `preemption ${preemption}`, `whylate ${results.version}`,
	].flatMap(part => part ? [showName(part)] : []).join(' · '));
}

/** @param {LateWindow} late */
function showWindow(late) {
	document.title = `${late.headline} · whylate`;
	windowPart.replaceChildren(windowSection(late, traceWarnings()), delaySection(late), listSection(late));
}

/** @param {LateWindow} late */
function openWindow(late) {
	showWindow(late);
	windowPart.querySelector('h1')?.focus();
	scrollTo(0, 0);
}

const windowPart = element('div', {});

document.body.append(element('main', {}, windowPart, sleepSection()), pageFooter());
if (results.windows.length)
	showWindow(results.windows[0]);
else
	windowPart.append(element('h1', {}, 'No window to show'),
		element('p', { class: 'verdict' }, 'The trace holds no whole wait of the tasks and the time asked for.'),
		...traceWarnings());
