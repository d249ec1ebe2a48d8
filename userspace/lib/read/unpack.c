// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/unpack.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

/* Traces shrink 5 to 50 times, since their timestamps differ. Small files may shrink at will. */
#define MAX_RATIO 500
#define FREE_BYTES (UINT64_C(64) << 20)

#define CHUNK_BYTES 65536

struct unpacker {
	z_stream gzip;
	ZSTD_DStream *zstd;
	ZSTD_inBuffer in;
	ZSTD_outBuffer out;
	uint64_t read, written;
	bool between_frames;
	bool big_endian;
	uint32_t units; /* the bytes of a UTF-16 character so far */
	unsigned int unit_bytes;
	const char *fault;
	unsigned char in_bytes[CHUNK_BYTES], out_bytes[CHUNK_BYTES];
};

struct codec {
	const char *name;
	const char *command; /* that unpacks it */
	bool (*matches)(const unsigned char *magic);
	bool (*begin)(struct unpacker *unpacker); /* may be NULL */
	/* Moves bytes from @in to @out, and sets @between_frames or @fault. */
	void (*step)(struct unpacker *unpacker);
};

static bool is_gzip(const unsigned char *magic)
{
	return !memcmp(magic, "\x1f\x8b\x08", 3);
}

static bool begin_gzip(struct unpacker *unpacker)
{
	return inflateInit2(&unpacker->gzip, 16 + MAX_WBITS) == Z_OK;
}

static void step_gzip(struct unpacker *unpacker)
{
	z_stream *stream = &unpacker->gzip;
	int status;

	/* As gzip does, take zeros after a member for padding. */
	while (unpacker->between_frames && unpacker->in.pos < unpacker->in.size &&
	       !unpacker->in_bytes[unpacker->in.pos])
		unpacker->in.pos++;
	if (unpacker->between_frames && unpacker->in.pos == unpacker->in.size)
		return;
	stream->next_in = unpacker->in_bytes + unpacker->in.pos;
	stream->avail_in = unpacker->in.size - unpacker->in.pos;
	stream->next_out = unpacker->out_bytes;
	stream->avail_out = CHUNK_BYTES;
	status = inflate(stream, Z_NO_FLUSH);
	unpacker->in.pos = unpacker->in.size - stream->avail_in;
	unpacker->out.pos = CHUNK_BYTES - stream->avail_out;
	unpacker->between_frames = status == Z_STREAM_END;
	if (status == Z_STREAM_END)
		inflateReset(stream);
	else if (status != Z_OK && status != Z_BUF_ERROR)
		unpacker->fault = stream->msg ? stream->msg : zError(status);
}

/* pzstd starts with a skippable frame. */
static bool is_zstd(const unsigned char *magic)
{
	return !memcmp(magic, "\x28\xb5\x2f\xfd", 4) ||
	       (magic[0] >> 4 == 5 && !memcmp(magic + 1, "\x2a\x4d\x18", 3));
}

static bool begin_zstd(struct unpacker *unpacker)
{
	unpacker->zstd = ZSTD_createDStream();
	return unpacker->zstd;
}

static void step_zstd(struct unpacker *unpacker)
{
	size_t status;

	if (unpacker->between_frames && unpacker->in.pos == unpacker->in.size)
		return;
	status = ZSTD_decompressStream(unpacker->zstd, &unpacker->out, &unpacker->in);
	unpacker->between_frames = !status;
	if (ZSTD_isError(status))
		unpacker->fault = ZSTD_getErrorName(status);
}

static bool is_plain(unsigned char c)
{
	return c >= '\t' && c <= '~';
}

/* PowerShell saves `adb shell cat trace >file` so. The byte-order mark is not always there. */
static bool is_utf16le(const unsigned char *magic)
{
	return !memcmp(magic, "\xff\xfe", 2) ||
	       (is_plain(magic[0]) && !magic[1] && is_plain(magic[2]) && !magic[3]);
}

static bool is_utf16be(const unsigned char *magic)
{
	const unsigned char swapped[] = { magic[1], magic[0], magic[3], magic[2] };

	return is_utf16le(swapped);
}

static bool begin_utf16be(struct unpacker *unpacker)
{
	unpacker->big_endian = true;
	return true;
}

static void put_utf8(struct unpacker *unpacker, uint32_t code)
{
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	unpacker->out_bytes[unpacker->out.pos++] = (more ? 0xff80 >> more : 0) | code >> 6 * more;
	while (more--)
		unpacker->out_bytes[unpacker->out.pos++] = 0x80 | (code >> 6 * more & 0x3f);
}

/* Half a character at the end is dropped: the text reader tells of a line that is cut short. */
static void step_utf16(struct unpacker *unpacker)
{
	unpacker->between_frames = true;
	while (unpacker->in.pos < unpacker->in.size && unpacker->out.pos + 4 <= CHUNK_BYTES) {
		uint32_t byte = unpacker->in_bytes[unpacker->in.pos++], first, second;

		unpacker->units |= byte << 8 * (unpacker->unit_bytes++ ^ unpacker->big_endian);
		first = unpacker->units & 0xffff;
		second = unpacker->units >> 16;
		if (unpacker->unit_bytes == 4)
			put_utf8(unpacker, 0x10000 + ((first & 0x3ff) << 10 | (second & 0x3ff)));
		else if (unpacker->unit_bytes == 2 && (first & 0xfc00) != 0xd800)
			put_utf8(unpacker, first);
		else
			continue;
		unpacker->units = unpacker->unit_bytes = 0;
	}
}

static const struct codec *find_codec(const struct wl_input *input)
{
	static const struct codec codecs[] = {
		{ "gzip", "gzip -d", is_gzip, begin_gzip, step_gzip },
		{ "zstd", "zstd -d", is_zstd, begin_zstd, step_zstd },
		{ "UTF-16", "iconv -f UTF-16LE", is_utf16le, NULL, step_utf16 },
		{ "UTF-16", "iconv -f UTF-16BE", is_utf16be, begin_utf16be, step_utf16 },
	};
	unsigned char magic[4];

	if (pread(input->fd, magic, sizeof(magic), 0) != sizeof(magic))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(codecs); i++)
		if (codecs[i].matches(magic))
			return &codecs[i];
	return NULL;
}

bool wl_is_packed(const struct wl_input *input)
{
	return find_codec(input);
}

static int refill(struct unpacker *unpacker, const struct wl_input *input, struct wl_error *error)
{
	ssize_t size = pread(input->fd, unpacker->in_bytes, CHUNK_BYTES, (off_t)unpacker->read);

	if (size < 0)
		return wl_fail(error, errno, "%s: cannot read: %s", input->name, strerror(errno));
	unpacker->in = (ZSTD_inBuffer){ .src = unpacker->in_bytes, .size = size };
	unpacker->read += size;
	return 0;
}

static uint64_t consumed(const struct unpacker *unpacker)
{
	return unpacker->read - (unpacker->in.size - unpacker->in.pos);
}

static int pump(struct unpacker *unpacker, const struct codec *codec, const struct wl_input *input,
		wl_unpacked_fn put, void *context, struct wl_error *error)
{
	int result;

	do {
		if (unpacker->in.pos == unpacker->in.size) {
			result = refill(unpacker, input, error);
			if (result)
				return result;
		}
		unpacker->out = (ZSTD_outBuffer){ .dst = unpacker->out_bytes, .size = CHUNK_BYTES };
		codec->step(unpacker);
		unpacker->written += unpacker->out.pos;
		if (unpacker->written > FREE_BYTES + MAX_RATIO * consumed(unpacker))
			return wl_fail(
				error, EFBIG,
				"%s: unpacks to over %d times its size, which no trace does; "
				"if you trust it, unpack it with `%s`",
				input->name, MAX_RATIO, codec->command);
		result = put(context, unpacker->out_bytes, unpacker->out.pos, error);
	} while (!result && !unpacker->fault && (unpacker->in.size || unpacker->out.pos));
	return result;
}

static int report_fault(const struct unpacker *unpacker, const struct codec *codec,
			const char *name, struct wl_notes *damage, struct wl_error *error)
{
	char how[160] = "cut short";

	if (unpacker->fault)
		snprintf(how, sizeof(how), "unreadable (%s)", unpacker->fault);
	if (!unpacker->written)
		return wl_fail(error, EBADMSG,
			       "%s: %s data is %s at byte %" PRIu64
			       ", before any content; get another copy",
			       name, codec->name, how, consumed(unpacker));
	wl_note(damage,
		"%s: %s data is %s at byte %" PRIu64 "; results cover the %" PRIu64
		" bytes that came out",
		name, codec->name, how, consumed(unpacker), unpacker->written);
	return 0;
}

int wl_unpack(const struct wl_input *input, wl_unpacked_fn put, void *context,
	      struct wl_notes *damage, struct wl_error *error)
{
	const struct codec *codec = find_codec(input);
	struct unpacker *unpacker;
	int result;

	if (!codec)
		return wl_fail(error, EINVAL, "%s: changed while being read", input->name);
	unpacker = calloc(1, sizeof(*unpacker));
	if (!unpacker || (codec->begin && !codec->begin(unpacker))) {
		free(unpacker);
		return wl_fail_memory(error);
	}
	result = pump(unpacker, codec, input, put, context, error);
	if (!result && !unpacker->between_frames)
		result = report_fault(unpacker, codec, input->name, damage, error);
	inflateEnd(&unpacker->gzip);
	ZSTD_freeDStream(unpacker->zstd);
	free(unpacker);
	return result;
}
