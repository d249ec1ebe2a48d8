// SPDX-License-Identifier: LGPL-2.1-or-later
#include "write/protobuf.h"

#include <stdlib.h>
#include <string.h>

#define MAX_VARINT_BYTES 10

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_LENGTH = 2,
};

static bool reserve(struct wl_protobuf *message, size_t more)
{
	size_t capacity = 2 * (message->size + more);
	uint8_t *bytes;

	if (message->failed || message->size + more <= message->capacity)
		return !message->failed;
	bytes = realloc(message->bytes, capacity);
	if (!bytes) {
		message->failed = true;
		return false;
	}
	message->bytes = bytes;
	message->capacity = capacity;
	return true;
}

static size_t encode_varint(uint8_t *out, uint64_t number)
{
	size_t length = 0;

	for (; number >= 0x80; number >>= 7)
		out[length++] = (uint8_t)number | 0x80;
	out[length++] = (uint8_t)number;
	return length;
}

static void add_varint(struct wl_protobuf *message, uint64_t number)
{
	if (reserve(message, MAX_VARINT_BYTES))
		message->size += encode_varint(message->bytes + message->size, number);
}

void wl_protobuf_number(struct wl_protobuf *message, unsigned int field, uint64_t number)
{
	add_varint(message, field << 3 | WIRE_VARINT);
	add_varint(message, number);
}

void wl_protobuf_text(struct wl_protobuf *message, unsigned int field, const char *text)
{
	size_t length = strlen(text);

	add_varint(message, field << 3 | WIRE_LENGTH);
	add_varint(message, length);
	if (!reserve(message, length))
		return;
	memcpy(message->bytes + message->size, text, length);
	message->size += length;
}

/* Most messages are short, so one byte is kept for the length; a longer one moves up. */
size_t wl_protobuf_begin(struct wl_protobuf *message, unsigned int field)
{
	add_varint(message, field << 3 | WIRE_LENGTH);
	add_varint(message, 0);
	return message->size;
}

void wl_protobuf_end(struct wl_protobuf *message, size_t begun)
{
	uint8_t prefix[MAX_VARINT_BYTES];
	size_t length = message->size - begun;
	size_t prefix_size = encode_varint(prefix, length);

	if (!reserve(message, prefix_size))
		return;
	if (prefix_size > 1)
		memmove(message->bytes + begun + prefix_size - 1, message->bytes + begun, length);
	memcpy(message->bytes + begun - 1, prefix, prefix_size);
	message->size += prefix_size - 1;
}

void wl_protobuf_free(struct wl_protobuf *message)
{
	free(message->bytes);
	*message = (struct wl_protobuf){ 0 };
}
