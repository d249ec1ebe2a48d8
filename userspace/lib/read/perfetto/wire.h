/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the fields of a Protocol Buffers message that cannot be trusted. */
#ifndef WL_READ_PERFETTO_WIRE_H
#define WL_READ_PERFETTO_WIRE_H

#include "base/cursor.h"

enum pb_type {
	PB_VARINT = 0,
	PB_FIXED64 = 1,
	PB_BYTES = 2,
	PB_FIXED32 = 5,
};

#define PB_MAX_VARINT_BYTES 10

/* A message, a string, or packed numbers. A read that fails ends it and sets @broken. */
struct pb {
	const uint8_t *at, *end;
	bool broken;
};

struct pb_field {
	uint32_t id;
	bool has_bytes;
	uint64_t number; /* 0 if it @has_bytes */
	struct pb bytes; /* empty if it has not */
};

static inline struct pb pb_over(const void *data, size_t size)
{
	return (struct pb){ .at = data, .end = (const uint8_t *)data + size };
}

static inline size_t pb_size(struct pb pb)
{
	return pb.end - pb.at;
}

static inline bool pb_break(struct pb *pb)
{
	pb->at = pb->end;
	pb->broken = true;
	return false;
}

static inline uint64_t pb_varint(struct pb *pb)
{
	uint64_t number = 0;

	for (unsigned int shift = 0; shift < 64 && pb->at < pb->end; shift += 7) {
		uint8_t byte = *pb->at++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return number;
	}
	return pb_break(pb);
}

/* False at the end of the message, and where it is broken. */
static inline __attribute__((always_inline)) bool pb_next(struct pb *pb, struct pb_field *field)
{
	uint64_t tag, size;

	if (pb->at == pb->end)
		return false;
	tag = pb_varint(pb);
	*field = (struct pb_field){ .id = (uint32_t)(tag >> 3), .bytes = pb_over(pb->at, 0) };
	if (!field->id || tag > UINT32_MAX)
		return pb_break(pb);
	switch (tag & 7) {
	case PB_VARINT:
		field->number = pb_varint(pb);
		return !pb->broken;
	case PB_BYTES:
		size = pb_varint(pb);
		field->has_bytes = true;
		break;
	case PB_FIXED64:
	case PB_FIXED32:
		size = (tag & 7) == PB_FIXED64 ? 8 : 4;
		break;
	default:
		return pb_break(pb);
	}
	if (pb->broken || size > pb_size(*pb))
		return pb_break(pb);
	if (field->has_bytes)
		field->bytes = pb_over(pb->at, size);
	else
		field->number = wl_load(pb->at, size, WL_HOST_BIG_ENDIAN);
	pb->at += size;
	return true;
}

/* The first field @id of @message; an empty one with the id 0 if there is none. */
static inline struct pb_field pb_find(struct pb message, uint32_t id)
{
	struct pb_field field;

	while (pb_next(&message, &field))
		if (field.id == id)
			return field;
	return (struct pb_field){ .bytes = pb_over(message.end, 0) };
}

#endif
