// SPDX-License-Identifier: GPL-2.0-or-later
// Drives headless Chromium on local files, through the DevTools protocol on a pipe.
'use strict';

const { spawn } = require('child_process');
const { once } = require('events');
const fs = require('fs');
const { pathToFileURL } = require('url');

const FLAGS = ['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
	'--disable-background-networking', '--disable-component-update', '--remote-debugging-pipe',
	'--host-resolver-rules=MAP * ~NOTFOUND', '--hide-scrollbars',
	...process.getuid?.() === 0 ? ['--no-sandbox'] : []];

class Browser {
	/** @param {string} profile an empty directory */
	static async start(profile) {
		const browser = new Browser(profile);
		const { targetId } = await browser.send('Target.createTarget', { url: 'about:blank' });

		browser.sessionId = (await browser.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
		for (const domain of ['Page', 'Runtime', 'Log', 'Network'])
			await browser.send(`${domain}.enable`);
		return browser;
	}

	/** @param {string} profile */
	constructor(profile) {
		let unread = '';

		this.waiting = new Map();
		this.lastId = 0;
		this.problems = [];
		this.requests = [];
		this.child = spawn(process.env.CHROMIUM ?? 'chromium', [...FLAGS, `--user-data-dir=${profile}`],
			{ stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
		this.child.stdio[4].setEncoding('utf8').on('data', text => {
			const messages = (unread + text).split('\0');

			unread = messages.pop();
			messages.forEach(message => this.receive(JSON.parse(message)));
		});
	}

	receive({ id, result, error, method, params }) {
		if (method === 'Runtime.exceptionThrown' || method === 'Log.entryAdded')
			this.problems.push(JSON.stringify(params));
		if (method === 'Network.requestWillBeSent')
			this.requests.push(params.request.url);
		this.waiting.get(id ?? method)?.[error ? 'reject' : 'resolve'](error ? new Error(error.message) : result);
	}

	/** @param {number | string} key a command's id, or an event's name */
	expect(key) {
		return new Promise((resolve, reject) => this.waiting.set(key, { resolve, reject }));
	}

	send(method, params = {}) {
		const id = ++this.lastId;

		this.child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId: this.sessionId })}\0`);
		return this.expect(id);
	}

	async open(file, { scheme = 'light', width = 1100, height = 900 } = {}) {
		const loaded = this.expect('Page.loadEventFired');

		await this.send('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor: 1, mobile: false });
		await this.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: scheme }] });
		await this.send('Page.navigate', { url: pathToFileURL(file).href });
		await loaded;
		await this.settle();
	}

	/** Calls @code in the page. */
	async run(code, ...args) {
		const { result, exceptionDetails } = await this.send('Runtime.evaluate',
			{ expression: `(${code})(...${JSON.stringify(args)})`, returnByValue: true, awaitPromise: true });

		if (exceptionDetails)
			throw new Error(result.description);
		return result.value;
	}

	settle() {
		return this.run(() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done))));
	}

	/** The text of each element that matches. */
	texts(selector) {
		return this.run(s => [...document.querySelectorAll(s)].map(node => node.innerText), selector);
	}

	async press(key) {
		const extra = { Tab: { windowsVirtualKeyCode: 9 }, Enter: { windowsVirtualKeyCode: 13, text: '\r' } }[key];

		for (const type of ['keyDown', 'keyUp'])
			await this.send('Input.dispatchKeyEvent', { type, key, ...extra });
		await this.settle();
	}

	/** Sends mouse events to the middle of the first element that matches and has @text. */
	async point(types, selector, text = '') {
		const place = await this.run((s, t) => {
			const node = [...document.querySelectorAll(s)].find(n => n.textContent.includes(t));

			node.scrollIntoView({ block: 'nearest' });
			const { x, y, width, height } = node.getBoundingClientRect();

			return { x: x + width / 2, y: y + height / 2 };
		}, selector, text);

		for (const type of types)
			await this.send('Input.dispatchMouseEvent',
				{ type, ...place, ...type === 'mouseMoved' ? {} : { button: 'left', clickCount: 1 } });
		await this.settle();
	}

	hover(selector, text) {
		return this.point(['mouseMoved'], selector, text);
	}

	click(selector, text) {
		return this.point(['mouseMoved', 'mousePressed', 'mouseReleased'], selector, text);
	}

	async screenshot(file) {
		fs.writeFileSync(file, (await this.send('Page.captureScreenshot')).data, 'base64');
	}

	async close() {
		this.sessionId = undefined;
		this.send('Browser.close');
		await once(this.child, 'exit');
	}
}

module.exports = { Browser };
