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

		await browser.send('Browser.grantPermissions', { permissions: ['clipboardReadWrite', 'clipboardSanitizedWrite'] });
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

	/** @param {string} file may end in an address */
	async open(file, { scheme = 'light', width = 1100, height = 900, touch = false } = {}) {
		const [path, address] = file.split('#');

		await this.send('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor: 1, mobile: touch });
		await this.send('Emulation.setTouchEmulationEnabled', { enabled: touch });
		await this.send('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value: scheme }] });
		// With a query of its own, the same file is loaded anew.
		await this.load('Page.navigate', { url: `${pathToFileURL(path).href}?${this.lastId}${address ? `#${address}` : ''}` });
	}

	async load(method, params) {
		const loaded = this.expect('Page.loadEventFired');

		await this.send(method, params);
		await loaded;
		await this.settle();
	}

	reload() {
		return this.load('Page.reload');
	}

	/** Waits for the page to follow the address that @action leads to. */
	async navigating(action) {
		await this.run(() => {
			globalThis.followed = new Promise(done => addEventListener('hashchange', () => done(), { once: true }));
		});
		await action();
		await this.run(() => globalThis.followed);
		await this.settle();
	}

	back() {
		return this.navigating(() => this.run(() => history.back()));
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

	async type(text) {
		await this.send('Input.insertText', { text });
		await this.settle();
	}

	/** The middle of the first element that matches and has @text, once it is on the screen. */
	async find(selector, text = '', block = 'center') {
		const place = await this.run((s, t, where) => {
			const node = [...document.querySelectorAll(s)].find(n => n.textContent.includes(t));

			node.scrollIntoView({ block: where });
			const { x, y, width, height } = node.getBoundingClientRect();

			return { x: x + width / 2, y: y + height / 2 };
		}, selector, text, block);

		await this.settle();
		return place;
	}

	async point(types, place, clickCount = 1) {
		for (const type of types)
			await this.send('Input.dispatchMouseEvent',
				{ type, ...place, ...type === 'mouseMoved' ? {} : { button: 'left', clickCount } });
		await this.settle();
	}

	async hover(selector, text, block) {
		await this.point(['mouseMoved'], await this.find(selector, text, block));
	}

	async click(selector, text, times = 1) {
		const place = await this.find(selector, text);

		for (let count = 1; count <= times; count++)
			await this.point(['mouseMoved', 'mousePressed', 'mouseReleased'], place, count);
	}

	/** Each of @steps says how far to the right of the element's middle each finger is. */
	async touch(selector, text, steps = [[0]]) {
		const { x, y } = await this.find(selector, text);

		for (const [i, fingers] of steps.entries())
			await this.send('Input.dispatchTouchEvent',
				{ type: i ? 'touchMove' : 'touchStart', touchPoints: fingers.map((dx, id) => ({ x: x + dx, y, id })) });
		await this.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
		await this.settle();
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
