/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Encodes one Protocol Buffers message at a time. */
#ifndef WL_WRITE_PROTOBUF_H
#define WL_WRITE_PROTOBUF_H

#include "base/util.h"

/* Zeroed memory is an empty message. Once memory has run out, @failed is set and stays so. */
struct wl_protobuf {
	uint8_t *bytes;
	size_t size, capacity;
	bool failed;
};

/* A varint. A negative int32 or int64 is given as its 64-bit two's complement. */
void wl_protobuf_number(struct wl_protobuf *message, unsigned int field, uint64_t number);
void wl_protobuf_text(struct wl_protobuf *message, unsigned int field, const char *text);

/* What is added between these two is a message inside the message. */
size_t wl_protobuf_begin(struct wl_protobuf *message, unsigned int field);
void wl_protobuf_end(struct wl_protobuf *message, size_t begun);

void wl_protobuf_free(struct wl_protobuf *message);

#endif
