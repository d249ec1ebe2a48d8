// SPDX-License-Identifier: GPL-2.0-or-later
// Puts the page together, and keeps it in step with its address.
'use strict';

/** @param {Recording} recording */
function pageFooter({ files, trace, version }) {
	const { cpus, events, kernel, preemption, clocksource, governor, mechanism } = trace;

	return element('footer', {}, [
		files.join(', '), showCount(events, 'event'), showCount(cpus, 'CPU'), kernel && `Linux ${kernel}`,
		preemption && `preemption ${preemption}`, clocksource && `clocksource ${clocksource}`,
		governor && `governor ${governor}`, mechanism && `calls by ${mechanism}`, `whylate ${version}`,
	].flatMap(part => part ? [showName(part)] : []).join(' · '));
}

/** @param {Recording} recording */
function noWindowSection({ preface, asides, warnings }) {
	return element('section', { id: 'window' }, element('h1', {}, 'No window to show'),
		...[...preface, ...asides].map(text => element('p', { class: 'verdict' }, text)),
		...warnings.map(text => warning(`Warning: ${showName(text)}`)));
}

class Page {
	constructor() {
		/** @type {LateWindow | undefined} */
		this.late = undefined;
		/** @type {Chart | null} */
		this.timeline = null;
		/** @type {Chart | null} */
		this.sleeps = null;
		this.search = element('input', { type: 'search', placeholder: 'Find a function or task', 'aria-label': 'Find a function or task' });
		this.chips = element('nav', { 'aria-label': 'Windows' });
		this.hits = element('ul', { id: 'hits', 'aria-live': 'polite' });
		this.main = element('main', {});
		document.body.append(element('header', {}, this.chips,
			button({}, () => document.getElementById('overview')?.scrollIntoView(), 'Overview'), this.search), this.hits, this.main);
		this.search.addEventListener('input', () => {
			this.find();
			this.writeAddress();
		});
		addEventListener('hashchange', () => {
			this.open();
			this.main.querySelector('h1')?.focus();
			scrollTo(0, 0);
		});
		this.open();
	}

	/** Shows what the address names. */
	open() {
		const { late, isChosen, unknown, find, view } = readAddress();
		const recording = late?.recording ?? recordings[0];
		const findings = findingTable(late);
		// A folder is about its findings, until the reader has chosen one.
		const findingsFirst = recordings.length > 1 && !isChosen;

		this.late = late;
		this.timeline = late ? new Chart('Timeline of the window', timelineOf(late)) : null;
		this.sleeps = sleepChart(recording);
		document.title = late ? `${late.headline} · whylate` : 'whylate';
		this.chips.replaceChildren(...allWindows.map(each => windowLink(each, late, { class: 'chip' },
			element('b', {}, String(rankOf(each))), key(each.cause, showDuration(each.duration_ns)))));
		this.main.replaceChildren(
			...unknown === null ? [] : [warning(`This page has no window ${showName(unknown)}, so it shows its first.`)],
			...findingsFirst && findings ? [findings] : [],
			late && this.timeline ? windowSection(late, this.timeline) : noWindowSection(recording),
			overviewSection(recording, late, findingsFirst ? null : findings),
			...this.sleeps ? [sleepSection(recording, this.sleeps)] : [], pageFooter(recording));
		this.chips.querySelector('[aria-current="true"]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
		if (this.timeline) {
			this.timeline.show(view ?? this.timeline.home);
			this.timeline.onView = () => this.writeAddress();
		}
		this.search.value = find;
		this.find();
	}

	find() {
		const wanted = this.search.value.trim();

		this.hits.replaceChildren(...searchResults(wanted, this.late));
		this.timeline?.highlight(wanted);
		this.sleeps?.highlight(wanted);
	}

	/** Zooming and typing are no steps for the Back button. */
	writeAddress() {
		const view = this.timeline && !this.timeline.isAtHome ? this.timeline.view : null;

		history.replaceState(null, '', addressOf(this.late, this.search.value.trim(), view));
	}
}

new Page();
