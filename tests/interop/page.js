// SPDX-License-Identifier: GPL-2.0-or-later
// Uses the pages that page.test has left in the current directory, and prints TAP.
'use strict';

const { Browser } = require('./browser');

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

/** The lowest contrast ratio of any text with what is behind it, as WCAG defines it. */
function worstContrast() {
	const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3)
		.map(value => value / 255).map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	const behind = node => {
		const colour = getComputedStyle(node).backgroundColor;

		return colour === 'rgba(0, 0, 0, 0)' ? behind(node.parentElement) : colour;
	};

	return Math.min(...[...document.querySelectorAll('main *, footer')]
		.filter(node => node.firstChild instanceof Text)
		.map(node => luminance(getComputedStyle(node).color) / luminance(behind(node)))
		.map(ratio => Math.max(ratio, 1 / ratio)));
}

async function read(browser) {
	await browser.open('stall.html');
	check('the verdict comes first', await browser.texts('main'),
		/^audio\[57\] ran 5.00 ms late.*\n+flusher\[56\] .*disk_poll/);
	check('the lanes', (await browser.texts('#window .title')).join(),
		'audio[57],CPU 0,CPU 0 interrupts,CPU 0 calls');
	check('the moments', (await browser.texts('.mark span')).join(), 'due, runnable,running');
	check('a box is as wide as its time', await widthOf(browser, 'disk_poll'), 74);
	check('a call without a return looks uncertain', await browser.texts('.box.uncertain'), /disk_poll/);
	check('its caller does not', await browser.texts('.box.call:not(.uncertain)'), /vfs_write/);
	check('the histogram has the worst delay',
		await browser.run(() => document.querySelector('#histogram .bar:last-child').title),
		'1 wait of 4.19 ms to 5.24 ms');
	check('sleeps are a flame graph', await browser.texts('#sleeps .box'), /^audio\[57\],.*snd_pcm_wait,schedule/);
}

async function usePointer(browser) {
	await browser.hover('.box.call', 'disk_poll');
	check('hovering gives details', await browser.texts('#window .tip'),
		/disk_poll\s+4.00 ms, 80.0%[^]*may belong to disk_flush/);
	await browser.click('.box.call', 'disk_poll');
	check('a click zooms to the box', await widthOf(browser, 'disk_poll'), 91);
	await browser.click('#window button', 'Reset');
	check('Reset zooms out', await widthOf(browser, 'disk_poll'), 74);
	await browser.click('#over-time button', '2');
	check('a click on a delay opens its window', await browser.texts('#window'), /^audio.* 2.00 ms late[^]*disk_erase/);
}

async function useKeyboard(browser) {
	const press = async (...keys) => {
		for (const key of keys)
			await browser.press(key);
	};

	await browser.open('stall.html');
	await press('Tab', ...Array(10).fill('ArrowDown'));
	check('Tab and arrows select a call', await browser.texts('#window .tip'), /^disk_poll\s+4.00 ms/);
	await press('ArrowLeft');
	check('and its neighbour', await browser.texts('#window .tip'), /^disk_scan\s+990 µs/);
	await press('ArrowRight', 'Enter');
	check('Enter zooms to it', await widthOf(browser, 'disk_poll'), 91);
	await press('0');
	check('0 zooms out', await widthOf(browser, 'disk_poll'), 74);
	await press(...Array(5).fill('Tab'), 'Enter');
	check('keys open another window, and the focus follows',
		await browser.run(() => document.activeElement.textContent), /^audio\[57\] ran 2.00 ms late/);
}

async function look(browser) {
	const backgrounds = new Set();

	for (const scheme of ['light', 'dark']) {
		await browser.open('stall.html', { scheme, width: 400 });
		backgrounds.add(await browser.run(() => getComputedStyle(document.body).backgroundColor));
		check(`${scheme}: all text has a contrast of 4.5`, await browser.run(worstContrast) >= 4.5, true);
	}
	check('light and dark differ', backgrounds.size, 2);
	check('it fits a narrow screen', await browser.run(() => document.documentElement.scrollWidth), 400);
}

async function readOddPages(browser) {
	await browser.open('odd.html');
	await browser.hover('.box.call', '<img');
	check('a task name stays text', await browser.texts('#causes'), /<\/script><u>.+"\[56\]/);
	check('a symbol stays text', await browser.texts('#window .tip'), /^<img\/src=x\/onerror=alert\(1\)><!--/);
	check('neither makes an element', (await browser.texts('u, img')).length, 0);
	await browser.open('empty.html');
	check('a page without a window says so', await browser.texts('h1'), /No window/);
}

async function main() {
	const browser = await Browser.start('profile');

	try {
		for (const steps of [read, usePointer, useKeyboard, look, readOddPages])
			await steps(browser);
		check('no error is logged', browser.problems.join('\n'), '');
		check('nothing but the pages is loaded',
			browser.requests.filter(url => !/^file:.*\/(stall|odd|empty)\.html$/.test(url)).join(), '');
	} finally {
		await browser.close();
	}
}

main();
