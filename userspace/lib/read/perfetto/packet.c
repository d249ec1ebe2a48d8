// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfetto/packet.h"

#include <errno.h>

#include "model/limits.h"

enum {
	PACKET_SEQUENCE = 10,
	PACKET_INTERNED = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_STATE_CLEARED = 41,
	PACKET_PREVIOUS_DROPPED = 42,
	PACKET_MACHINE = 98,

	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2,
	BUNDLE_LOST = 3,
	BUNDLE_COMPACT = 4,
	BUNDLE_CLOCK = 5,
	BUNDLE_ERROR = 8,
	BUNDLE_LAST_READ = 9,
	BUNDLE_PREVIOUS_END = 10,

	EVENT_TIMESTAMP = 1,
	EVENT_PID = 2,

	COMPACT_NAME = 5,
	COMPACT_FIELDS = 13,
};

#define SEQUENCE_STATE_CLEARED 1

/* The compact form is an array for each field. These are their numbers. */
static const struct columns {
	enum pf_form form;
	uint8_t delta, pid, prio, state_or_cpu, name, flags;
} compact_forms[] = {
	{ PF_COMPACT_WAKING, .delta = 7, .pid = 8, .state_or_cpu = 9, .prio = 10, .name = 11,
	  .flags = 12 },
	{ PF_COMPACT_SWITCH, .delta = 1, .state_or_cpu = 2, .pid = 3, .prio = 4, .name = 6 },
};

bool pf_read_packet(struct pb message, struct pf_packet *packet)
{
	struct pb_field field;
	bool cleared = false;

	*packet = (struct pf_packet){ .interned = pb_over(message.at, 0) };
	while (pb_next(&message, &field)) {
		switch (field.id) {
		case PF_BUNDLE:
		case PF_PROCESS_TREE:
		case PF_TRACE_STATS:
		case PF_SYSTEM_INFO:
		case PF_ZLIB_PACKETS:
		case PF_ZSTD_PACKETS:
			packet->kind = field.id;
			packet->content = field.bytes;
			break;
		case PACKET_SEQUENCE:
			packet->sequence = (uint32_t)field.number;
			break;
		case PACKET_INTERNED:
			packet->interned = field.bytes;
			break;
		case PACKET_SEQUENCE_FLAGS:
		case PACKET_STATE_CLEARED:
			cleared |= field.number & SEQUENCE_STATE_CLEARED;
			break;
		case PACKET_PREVIOUS_DROPPED:
			packet->follows_loss = field.number;
			break;
		case PACKET_MACHINE:
			packet->is_remote = field.number;
			break;
		default:
			break;
		}
	}
	packet->clears_symbols =
		cleared && !packet->is_remote &&
		(packet->kind == PF_BUNDLE || pb_find(packet->interned, PF_INTERNED_SYMBOL).id);
	return !message.broken;
}

static int add_item(struct pf_items *items, struct pf_item item, struct pb payload)
{
	struct pf_item *slot;

	/* Half the range leaves room to add a duration to a time. */
	if (item.ts_ns > INT64_MAX)
		return -EBADMSG;
	if (unlikely(items->list.count == PF_MAX_ITEMS))
		return -E2BIG;
	slot = wl_vec_add(&items->list);
	if (!slot)
		return -ENOMEM;
	item.at = (uint32_t)(payload.at - items->base);
	item.size = (uint32_t)pb_size(payload);
	*slot = item;
	return 0;
}

static int read_event(struct pb message, uint32_t generation, struct pf_items *items)
{
	struct pf_item item = { .form = PF_WHOLE, .generation = generation };
	struct pb payload = message;
	struct pb_field field;

	while (pb_next(&message, &field)) {
		if (field.has_bytes) {
			item.type = field.id;
			payload = field.bytes;
		} else if (field.id == EVENT_TIMESTAMP) {
			item.ts_ns = field.number;
		} else if (field.id == EVENT_PID) {
			item.pid = (int)field.number;
		}
	}
	if (message.broken)
		return -EBADMSG;
	/* Perfetto leaves the envelope of an event that it has filtered out. */
	return item.type ? add_item(items, item, payload) : 0;
}

static int read_columns(struct pb *arrays, const struct columns *columns, struct pf_items *items)
{
	struct pb *deltas = &arrays[columns->delta], *flags = &arrays[columns->flags];
	struct pf_item item = { .form = columns->form };
	int ret = 0;

	while (!ret && pb_size(*deltas)) {
		uint64_t name = pb_varint(&arrays[columns->name]);

		item.ts_ns += pb_varint(deltas);
		item.pid = (int)pb_varint(&arrays[columns->pid]);
		item.prio = (int)pb_varint(&arrays[columns->prio]);
		item.state_or_cpu = (uint32_t)pb_varint(&arrays[columns->state_or_cpu]);
		item.flags = pb_size(*flags) ? (uint8_t)pb_varint(flags) : 0;
		if (name >= items->names.count)
			return -EBADMSG;
		ret = add_item(items, item, items->names.items[name]);
	}
	return ret;
}

static int read_compact(struct pb message, struct pf_items *items)
{
	struct pb arrays[COMPACT_FIELDS] = { 0 }, *name;
	struct pb_field field;
	int ret = 0;

	items->names.count = 0;
	while (pb_next(&message, &field)) {
		if (field.id == COMPACT_NAME) {
			if (items->names.count == PF_MAX_ITEMS)
				return -E2BIG;
			name = wl_vec_add(&items->names);
			if (!name)
				return -ENOMEM;
			*name = field.bytes;
		} else if (field.id < COMPACT_FIELDS) {
			arrays[field.id] = field.bytes;
		}
	}
	for (size_t i = 0; !ret && i < ARRAY_SIZE(compact_forms); i++)
		ret = read_columns(arrays, &compact_forms[i], items);
	for (size_t i = 0; !ret && i < COMPACT_FIELDS; i++)
		if (message.broken || arrays[i].broken || pb_size(arrays[i]))
			ret = -EBADMSG;
	return ret;
}

int pf_read_bundle(struct pb message, uint32_t generation, struct pf_bundle *bundle,
		   struct pf_items *items)
{
	size_t first = items->list.count;
	struct pb_field field;
	int ret = 0;

	*bundle = (struct pf_bundle){ 0 };
	while (!ret && pb_next(&message, &field)) {
		if (field.id == BUNDLE_EVENT)
			ret = read_event(field.bytes, generation, items);
		else if (field.id == BUNDLE_COMPACT)
			ret = read_compact(field.bytes, items);
		else if (field.id == BUNDLE_CPU)
			bundle->cpu = field.number;
		else if (field.id == BUNDLE_LOST)
			bundle->follows_loss = field.number;
		else if (field.id == BUNDLE_CLOCK)
			bundle->clock = field.number;
		else if (field.id == BUNDLE_ERROR)
			bundle->has_errors = true;
		else if (field.id == BUNDLE_LAST_READ || field.id == BUNDLE_PREVIOUS_END)
			bundle->previous_end_ns = field.number;
		else if (field.id == PF_BUNDLE_DESCRIPTOR)
			bundle->has_descriptors = true;
	}
	if (!ret && message.broken)
		ret = -EBADMSG;
	if (!ret && bundle->cpu >= WL_MAX_CPUS)
		ret = -ERANGE;
	if (ret)
		items->list.count = first;
	for (size_t i = first; i < items->list.count; i++)
		items->list.items[i].cpu = (uint16_t)bundle->cpu;
	return ret;
}

void pf_items_free(struct pf_items *items)
{
	wl_vec_free(&items->list);
	wl_vec_free(&items->names);
}
