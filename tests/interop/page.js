// SPDX-License-Identifier: GPL-2.0-or-later
// Uses the pages that page.test has left in the current directory, and prints TAP.
'use strict';

const fs = require('fs');
const { Browser } = require('./browser');

const PHONE = { width: 360, height: 640, touch: true };

/** @param {RegExp | string | number | boolean} wanted */
function check(what, got, wanted) {
	const holds = wanted instanceof RegExp ? wanted.test(String(got)) : got === wanted;

	console.log(`${holds ? 'ok' : 'not ok'} - ${what}`);
	if (!holds) {
		console.log(`#    got: ${JSON.stringify(got)}\n# wanted: ${wanted}`);
		process.exitCode = 1;
	}
}

/** The part of the timeline's width that the box with this label takes, in percent. */
function widthOf(browser, label) {
	return browser.run(text => {
		const box = [...document.querySelectorAll('#window .box')].find(node => node.textContent === text);

		return Math.round(100 * box.offsetWidth / box.parentElement.offsetWidth);
	}, label);
}

/** The labels in each lane that shows, by its title. */
function lanes(browser) {
	return browser.run(() => Object.fromEntries([...document.querySelectorAll('#window .lane:not([hidden])')].map(lane =>
		[lane.firstChild.textContent, [...lane.querySelectorAll('.box')].map(box => box.textContent).filter(text => text)])));
}

function isOnScreen(browser, selector) {
	return browser.run(s => {
		const { top, left, bottom, right, height } = document.querySelector(s).getBoundingClientRect();

		return height > 0 && top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
	}, selector);
}

/** The lowest contrast ratio of any text with what is behind it, as WCAG defines it. */
function worstContrast() {
	const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3)
		.map(value => value / 255).map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	const behind = node => {
		const colour = getComputedStyle(node).backgroundColor;

		return colour === 'rgba(0, 0, 0, 0)' ? behind(node.parentElement) : colour;
	};

	return Math.min(...[...document.querySelectorAll('header *, main *')]
		.filter(node => node.firstChild instanceof Text)
		.map(node => luminance(getComputedStyle(node).color) / luminance(behind(node)))
		.map(ratio => Math.max(ratio, 1 / ratio)));
}

async function read(browser) {
	await browser.open('stall.html');
	check('the verdict comes first', await browser.texts('main'),
		/^audio\[57\] ran 5.00 ms late.*\n+flusher\[56\] .*disk_poll/);
	check('the lanes', Object.keys(await lanes(browser)).join(), 'audio[57],Cause,CPU 0,CPU 0 calls');
	check('the moments', (await browser.texts('.mark span')).join(), 'due, runnable,running');
	check('a box is as wide as its time', await widthOf(browser, 'disk_poll'), 61);
	check('a call without a return looks uncertain', await browser.texts('.box.uncertain'), /disk_poll/);
	check('its caller does not', await browser.texts('.box.call:not(.uncertain)'), /vfs_write/);
	check('calls in a row are counted', await browser.texts('.box.call'), /disk_scan × 99,/);
	check('the histogram has the worst delay',
		await browser.run(() => document.querySelector('#histogram .bar:last-child').title),
		'1 delay of 4.19 ms to 5.24 ms');
	check('sleeps are a flame graph', await browser.texts('#sleeps .box'), /^audio\[57\],.*snd_pcm_wait,schedule/);
	check('the overview has the tasks that were not asked for too', (await browser.texts('#tasks .name b')).join(),
		'audio[57],flusher[56]');
	check('and the findings', await browser.texts('#findings tbody tr'), /^5.00 ms\s+1\s+preempt-off.* by flusher in disk_poll/);
	check('the next window is on the first screen', await isOnScreen(browser, 'header .chip:nth-child(2)'), true);
	check('microseconds are spelt as in the report', /µ/.test(await browser.texts('body')), false);
}

async function checkColours(browser) {
	const causes = fs.readFileSync('causes.txt', 'utf8').trim().split('\n');
	const legend = await browser.run(() => [...document.querySelectorAll('.legend.causes .key')]
		.map(node => [node.textContent, getComputedStyle(node).getPropertyValue('--fill')]));

	check('the legend has every cause', legend.map(([name]) => name).sort().join(), causes.sort().join());
	check('each has a colour of its own', new Set(legend.map(([, colour]) => colour).filter(colour => colour)).size, legend.length);
}

async function usePointer(browser) {
	await browser.hover('.box.call', 'disk_poll');
	check('hovering names a box', await browser.texts('#window .tip'), /disk_poll\s+4.00 ms, 80.0%/);
	await browser.hover('#sleeps .box', 'schedule', 'end');
	check('a tip at the edge stays on the screen', await isOnScreen(browser, '#sleeps .tip'), true);
	await browser.click('.box.call', 'disk_poll');
	await browser.hover('h1');
	check('a click gives details, which stay', await browser.texts('#window .details'),
		/disk_poll\s+4.00 ms, 80.0%[^]*may belong to disk_flush/);
	await browser.click('#window .panel button', 'Copy');
	check('and can be copied', await browser.run(() => navigator.clipboard.readText()), /^disk_poll\n4.00 ms[^]*› disk_flush$/);
	await browser.click('.box.call', 'disk_poll', 2);
	check('a double click zooms to the box', await widthOf(browser, 'disk_poll'), 91);
	await browser.reload();
	check('the zoom survives a reload', await widthOf(browser, 'disk_poll'), 91);
	await browser.click('#window button', 'Reset');
	check('Reset zooms out', await widthOf(browser, 'disk_poll'), 61);
}

async function followAddresses(browser) {
	await browser.navigating(() => browser.click('#tasks .pin', '2'));
	check('the overview leads to a window', await browser.texts('#window'), /^audio.* 2.00 ms late[^]*disk_erase/);
	check('which has an address', await browser.run(() => location.hash), '#window=57-100.300000');
	await browser.back();
	check('Back returns to the window before', await browser.texts('h1'), /5.00 ms late/);
	await browser.open('stall.html#window=57-100.300000');
	check('a link opens its window', await browser.texts('h1'), /2.00 ms late/);
	await browser.navigating(() => browser.run(() => location.assign('#window=1-2&view=x_')));
	check('a wrong link says so', await browser.texts('main'), /^This page has no window 1-2[^]*5.00 ms late/);
}

async function search(browser) {
	await browser.click('header input');
	await browser.type('ERASE');
	check('a function is found in another window', await browser.texts('#hits li'), /^disk_erase\s+2\s+1.99 ms$/);
	await browser.navigating(() => browser.click('#hits a'));
	check('and stands out there', (await browser.texts('#window .box:not(.faded)')).join(), 'disk_erase');
	await browser.navigating(() => browser.run(() => location.assign('#find=flusher')));
	check('so is a task', await browser.texts('#hits li'), /^flusher\[56\]\s+1\s+5.00 ms\s+2\s+2.00 ms[^]*40 delays of its own/);
}

async function useKeyboard(browser) {
	const press = async (...keys) => {
		for (const key of keys)
			await browser.press(key);
	};

	await browser.run(() => document.querySelector('#window .lanes').focus());
	await press(...Array(10).fill('ArrowDown'));
	check('the down key passes a tiny interrupt on its way to the call', await browser.texts('#window .details'),
		/^disk_poll\s+4.00 ms/);
	await press('ArrowLeft');
	check('left selects its neighbour', await browser.texts('#window .details'), /^disk_scan × 99\s+990 us/);
	await press('ArrowRight', 'Enter');
	check('Enter zooms to a box', await widthOf(browser, 'disk_poll'), 91);
	await press('0');
	check('0 zooms out', await widthOf(browser, 'disk_poll'), 61);
	await browser.run(() => document.querySelector('header .chip').focus());
	await browser.navigating(() => press('Tab', 'Enter'));
	check('keys open another window, and the focus follows',
		await browser.run(() => document.activeElement.textContent), /^audio\[57\] ran 2.00 ms late/);
}

async function lookAround(browser) {
	await browser.open('crossed.html');
	const shown = await lanes(browser);

	check('the task is seen before and after', shown['audio[57]'].join(), 'asleep,runnable,running on CPU 0,asleep');
	check('so is the other CPU', shown['CPU 1'].join(), 'decoder[59],backup[60]');
	check('an arrow leads from the waker to the task', await browser.run(() => {
		const { left, top, bottom } = document.querySelector('.arrow.up').getBoundingClientRect();

		return [bottom, top].map(y => document.elementFromPoint(left + 8, y).textContent).join();
	}), 'decoder[59],runnable');
	check('a call is one box across an interrupt', shown['CPU 0 calls'].filter(name => name === 'card_poll').length, 1);
	await browser.click('.box.call', 'card_poll');
	check('with its whole length', await browser.texts('#window .details'), /^card_poll\s+4.00 ms[^]*Interrupts took 100 us/);
	await browser.click('.box.call', 'card_read');
	check('a path that lost its start is drawn under the call that went on', await browser.texts('#window .details'),
		/Called by .*card_poll › … › card_untraced$/);
	check('lost events have a count', await browser.texts('#losses'), /^1,234 events lost on CPU 1, from \+20.0 ms for 10.0 ms$/);
	check('and a place', await browser.run(() => {
		const { offsetLeft, offsetWidth, parentElement } = document.querySelector('#tasks .lost');

		return [offsetLeft, offsetWidth].map(px => Math.round(100 * px / parentElement.offsetWidth)).join();
	}), '50,25');
}

async function readOtherKinds(browser) {
	await browser.open('blocked.html');
	const blocked = await lanes(browser);

	check("a sleep on a device is the task's own", blocked.Cause.join(), 'blocked · until nvme0');
	check('with its stack', blocked['audio[57] asleep in'], /^filemap_read,folio_wait_bit/);
	await browser.navigating(() => browser.click('header .chip', '2.00 ms'));
	check("a lock's holder is named", await browser.texts('#holders'), /2.00 ms[^]*mixer\[58\]/);
	check('and has a lane', (await lanes(browser))['mixer[58]'], /running on CPU 0/);

	await browser.open('cycles.html');
	const cycles = await lanes(browser);

	check('a cycle is drawn', cycles['This cycle, 4.00 ms'], /^running.*,higher-priority · sensor\[61\],running/);
	check('beside the usual one', cycles['Usual cycle, 1.00 ms'], /^running · audio\[57\]$/);

	await browser.open('returns.html');
	check('merged calls are counted', await browser.texts('.box.call'), /card_probe × 6,000/);
	check('and with returns they are not in doubt', (await browser.texts('.box.call.uncertain')).length, 0);

	await browser.open('folder.html');
	check('a folder begins with its findings', await browser.texts('main > #findings tbody tr'),
		/^5.00 ms.* in disk_poll\s+1,4.0. ms.* in card_poll\s+2$/s);
	await browser.navigating(() => browser.click('#findings .pin', '2'));
	check('each leads to its own recording', await browser.texts('main'), /^audio.* 4.0. ms late[^]*In a\.dat/);
}

async function compareWithExplain(browser) {
	const squeeze = text => text.replace(/\s+/g, ' ').trim();

	await browser.open('demo.html');
	const page = squeeze((await browser.texts('main')).join()).replaceAll(' · ', ', ');
	const lines = fs.readFileSync('demo.txt', 'utf8').split('\n').map(squeeze)
		.map(line => line.replace(/stream \S+/, 'stream SAVED_TRACE').replace(/^\d+ of the \d+ worst.*?: /, ''));

	check('every line of explain is on the page', lines.filter(line => !page.includes(line)).join('\n'), '');
	await browser.open('work.html');
	check('the reason, its origin and the remedy stand under the verdict',
		await browser.texts('.verdict + .reason, .reason + .remedy'), /mixer\[58\].*,Remedy: \w/);
}

async function usePhone(browser) {
	await browser.open('stall.html', PHONE);
	check('it fits 360 px', await browser.run(() => document.documentElement.scrollWidth), 360);
	check('the list of windows can be read', await browser.run(() => document.querySelector('#list .why').offsetWidth > 250), true);
	check('light: all text has a contrast of 4.5', await browser.run(worstContrast) >= 4.5, true);
	await browser.touch('.box.call', 'disk_poll');
	check('a tap gives details', await browser.texts('#window .details'), /^disk_poll\s+4.00 ms/);
	await browser.find('#window .axis', '', 'center');
	check('which stay on the screen', await isOnScreen(browser, '#window .panel'), true);
	await browser.touch('.box.call', 'disk_poll', [[-40, 40], [-50, 50], [-56, 56]]);
	check('a pinch zooms', await widthOf(browser, 'disk_poll'), 86);
	await browser.touch('.box.call', 'disk_poll', [[0], [40], [80], [150]]);
	check('a drag pans', (await lanes(browser))['audio[57]'][0], 'asleep');

	const light = await browser.run(() => getComputedStyle(document.body).backgroundColor);

	await browser.open('crossed.html', { ...PHONE, scheme: 'dark' });
	check('dark differs', await browser.run(() => getComputedStyle(document.body).backgroundColor) !== light, true);
	check('dark: all text has a contrast of 4.5', await browser.run(worstContrast) >= 4.5, true);
}

async function readOddPages(browser) {
	await browser.open('odd.html#find=%3C');
	await browser.click('.box.call', '<img');
	check('a task name stays text', await browser.texts('#causes'), /<\/script><u>.+"\[56\]/);
	check('a symbol stays text', await browser.texts('#window .details'), /^<img\/src=x\/onerror=alert\(1\)><!--/);
	check('neither makes an element', (await browser.texts('u, img')).length, 0);
	await browser.open('empty.html');
	check('a page without a window says so', await browser.texts('h1'), /No window/);
}

async function main() {
	const browser = await Browser.start('profile');

	try {
		for (const steps of [read, checkColours, usePointer, followAddresses, search, useKeyboard, lookAround,
			readOtherKinds, compareWithExplain, readOddPages, usePhone])
			await steps(browser);
		check('no error is logged', browser.problems.join('\n'), '');
		check('nothing but the pages is loaded', browser.requests.filter(url => !/^file:.*\.html\?\d+$/.test(url)).join(), '');
	} finally {
		await browser.close();
	}
}

main();
