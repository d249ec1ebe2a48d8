// SPDX-License-Identifier: GPL-2.0-or-later
//
// usage: node perfetto-query.js ENGINE_DIRECTORY TRACE SQL [TRACE SQL]...
//
// Loads each trace into Perfetto's trace processor, as its web interface ships it, and prints the
// one text value that the query gives. The engine expects to be a web worker; this is its host.
'use strict';

const fs = require('fs');
const path = require('path');
const vm = require('vm');

// Field numbers and methods of Perfetto's trace_processor.proto.
const STREAM_MESSAGE = 1;
const RPC = { seq: 1, request: 2, fatal: 5, data: 101, query: 103, appended: 201, result: 203 };
const METHOD = { append: 1, finalize: 2, query: 3, reset: 11 };
const APPENDED_ERROR = 2;
const QUERY_SQL = 1;
const RESULT = { error: 2, batch: 3 };
const BATCH_STRINGS = 5;

/** @param {number} number */
function varint(number) {
	const bytes = [];

	for (; number >= 0x80; number = Math.floor(number / 0x80))
		bytes.push(number % 0x80 | 0x80);
	return Buffer.from([...bytes, number]);
}

/**
 * @param {number} id
 * @param {number | Buffer} value
 */
function field(id, value) {
	return Buffer.concat(typeof value === 'number' ? [varint(id << 3), varint(value)] :
		[varint(id << 3 | 2), varint(value.length), value]);
}

/**
 * The strings or messages at the end of a path of field numbers.
 * @param {Buffer} message
 * @param {...number} ids
 * @returns {Buffer[]}
 */
function find(message, ...ids) {
	const found = [];
	let at = 0;
	const next = () => {
		let number = 0;

		for (let scale = 1; ; scale *= 0x80) {
			number += (message[at] & 0x7f) * scale;
			if (!(message[at++] & 0x80))
				return number;
		}
	};

	if (!ids.length)
		return [message];
	while (at < message.length) {
		const tag = next();
		const length = next();

		if ((tag & 7) !== 2)
			continue;
		if (tag >> 3 === ids[0])
			found.push(...find(message.subarray(at, at + length), ...ids.slice(1)));
		at += length;
	}
	return found;
}

/** @param {string} directory */
async function startEngine(directory) {
	let replies = [];
	let seq = 0;
	const port = { postMessage: data => replies.push(Buffer.from(data)) };

	Object.assign(globalThis, {
		self: globalThis,
		location: { href: 'file:///' },
		importScripts() {},
		XMLHttpRequest: class {
			open(_, name) { this.name = path.basename(name); }
			send() { this.response = fs.readFileSync(path.join(directory, this.name)); }
		},
	});
	vm.runInThisContext(fs.readFileSync(path.join(directory, 'engine_bundle.js'), 'utf8'));
	await new Promise(setImmediate);
	globalThis.onmessage({ data: port });
	return (method, ...fields) => {
		replies = [];
		port.onmessage({
			data: field(STREAM_MESSAGE,
				Buffer.concat([field(RPC.seq, seq++), field(RPC.request, method), ...fields])),
		});
		const reply = Buffer.concat(replies);
		const errors = [[RPC.fatal], [RPC.appended, APPENDED_ERROR], [RPC.result, RESULT.error]]
			.flatMap(ids => find(reply, STREAM_MESSAGE, ...ids));

		if (errors.length)
			throw new Error(errors.join('\n'));
		return reply;
	};
}

async function main() {
	const [directory, ...jobs] = process.argv.slice(2);
	const call = await startEngine(directory);

	for (let i = 0; i < jobs.length; i += 2) {
		call(METHOD.reset);
		call(METHOD.append, field(RPC.data, fs.readFileSync(jobs[i])));
		call(METHOD.finalize);
		const reply = call(METHOD.query, field(RPC.query, field(QUERY_SQL, Buffer.from(jobs[i + 1]))));

		console.log(find(reply, STREAM_MESSAGE, RPC.result, RESULT.batch, BATCH_STRINGS)
			.join('').replace(/\0$/, ''));
	}
}

main();
