// SPDX-License-Identifier: LGPL-2.1-or-later
#include "write/perfetto_packets.h"

#include <string.h>

#include "base/text.h"

#define MAX_TEXT_BYTES 2048

/* Field numbers, from protos/perfetto/trace in Perfetto's source. */
enum field {
	TRACE_PACKET = 1,

	PACKET_FTRACE_EVENTS = 1,
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_TRACK_DESCRIPTOR = 60,

	DESCRIPTOR_UUID = 1,
	DESCRIPTOR_NAME = 2,
	INTERNED_EVENT_NAMES = 2,
	EVENT_NAME_ID = 1,
	EVENT_NAME_TEXT = 2,

	SLICE_ANNOTATIONS = 4,
	SLICE_TYPE = 9,
	SLICE_NAME_ID = 10,
	SLICE_TRACK = 11,
	SLICE_NAME = 23,
	ANNOTATION_TEXT = 6,
	ANNOTATION_NAME = 10,

	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2,
	FTRACE_TIMESTAMP = 1,
	FTRACE_PID = 2,
	FTRACE_SWITCH = 4,
	FTRACE_WAKING = 20,
	FTRACE_SOFTIRQ_ENTRY = 24,
	FTRACE_SOFTIRQ_EXIT = 25,
	FTRACE_IRQ_ENTRY = 36,
	FTRACE_IRQ_EXIT = 37,

	/* A task is three fields in a row: its name, id and priority. */
	SWITCH_PREV = 1,
	SWITCH_PREV_STATE = 4,
	SWITCH_NEXT = 5,
	WAKING_TASK = 1,
	WAKING_TARGET_CPU = 5,
	IRQ_NUMBER = 1,
	IRQ_ENTRY_NAME = 2,
};

#define SEQUENCE 1
#define SEQUENCE_STATE_CLEARED 1
#define SLICE_BEGIN 1
#define SLICE_END 2

/* A protobuf string must be UTF-8. */
static void add_text(struct wl_protobuf *message, enum field field, const char *text)
{
	char escaped[WL_ESCAPED_SIZE(MAX_TEXT_BYTES)];

	wl_escape_terminal(escaped, text, strnlen(text, MAX_TEXT_BYTES));
	wl_protobuf_text(message, field, escaped);
}

static void send_packet(struct wl_packets *packets, size_t packet)
{
	struct wl_protobuf *message = &packets->message;

	wl_protobuf_number(message, PACKET_SEQUENCE_ID, SEQUENCE);
	wl_protobuf_end(message, packet);
	if (!message->failed)
		fwrite(message->bytes, 1, message->size, packets->out);
	message->size = 0;
}

uint64_t wl_packet_track(struct wl_packets *packets, const char *name)
{
	struct wl_protobuf *message = &packets->message;
	size_t packet = wl_protobuf_begin(message, TRACE_PACKET);
	size_t descriptor = wl_protobuf_begin(message, PACKET_TRACK_DESCRIPTOR);

	wl_protobuf_number(message, DESCRIPTOR_UUID, ++packets->tracks);
	add_text(message, DESCRIPTOR_NAME, name);
	wl_protobuf_end(message, descriptor);
	if (packets->tracks == 1)
		wl_protobuf_number(message, PACKET_SEQUENCE_FLAGS, SEQUENCE_STATE_CLEARED);
	send_packet(packets, packet);
	return packets->tracks;
}

/* The first use of a name adds it to the packet that is open. */
static uint64_t intern_name(struct wl_packets *packets, const char *name)
{
	struct wl_protobuf *message = &packets->message;
	uint64_t *id = wl_map_get(&packets->name_ids, (uintptr_t)name);
	size_t interned, entry;

	if (id)
		return *id;
	id = wl_arena_zalloc(&packets->arena, sizeof(*id));
	if (!id || wl_map_put(&packets->name_ids, (uintptr_t)name, id)) {
		message->failed = true;
		return 0;
	}
	*id = packets->name_ids.count;
	interned = wl_protobuf_begin(message, PACKET_INTERNED_DATA);
	entry = wl_protobuf_begin(message, INTERNED_EVENT_NAMES);
	wl_protobuf_number(message, EVENT_NAME_ID, *id);
	add_text(message, EVENT_NAME_TEXT, name);
	wl_protobuf_end(message, entry);
	wl_protobuf_end(message, interned);
	return *id;
}

static size_t begin_track_event(struct wl_protobuf *message, uint64_t track, uint64_t ts_ns,
				unsigned int type)
{
	size_t event;

	wl_protobuf_number(message, PACKET_TIMESTAMP, ts_ns);
	event = wl_protobuf_begin(message, PACKET_TRACK_EVENT);
	wl_protobuf_number(message, SLICE_TYPE, type);
	wl_protobuf_number(message, SLICE_TRACK, track);
	return event;
}

void wl_packet_begin(struct wl_packets *packets, uint64_t track, uint64_t ts_ns, const char *name)
{
	struct wl_protobuf *message = &packets->message;
	size_t packet = wl_protobuf_begin(message, TRACE_PACKET);
	uint64_t name_id = intern_name(packets, name);
	size_t event = begin_track_event(message, track, ts_ns, SLICE_BEGIN);

	wl_protobuf_number(message, SLICE_NAME_ID, name_id);
	wl_protobuf_end(message, event);
	send_packet(packets, packet);
}

void wl_packet_begin_text(struct wl_packets *packets, uint64_t track, uint64_t ts_ns,
			  const char *name, const char *detail)
{
	struct wl_protobuf *message = &packets->message;
	size_t packet = wl_protobuf_begin(message, TRACE_PACKET);
	size_t event = begin_track_event(message, track, ts_ns, SLICE_BEGIN);

	add_text(message, SLICE_NAME, name);
	if (detail) {
		size_t annotation = wl_protobuf_begin(message, SLICE_ANNOTATIONS);

		add_text(message, ANNOTATION_NAME, "detail");
		add_text(message, ANNOTATION_TEXT, detail);
		wl_protobuf_end(message, annotation);
	}
	wl_protobuf_end(message, event);
	send_packet(packets, packet);
}

void wl_packet_end(struct wl_packets *packets, uint64_t track, uint64_t ts_ns)
{
	struct wl_protobuf *message = &packets->message;
	size_t packet = wl_protobuf_begin(message, TRACE_PACKET);

	wl_protobuf_end(message, begin_track_event(message, track, ts_ns, SLICE_END));
	send_packet(packets, packet);
}

/* The messages around a kernel event's own fields. */
struct envelope {
	size_t packet, bundle, event, payload;
};

static struct envelope begin_ftrace(struct wl_protobuf *message, const struct wl_event *event,
				    enum field type)
{
	struct envelope envelope;

	envelope.packet = wl_protobuf_begin(message, TRACE_PACKET);
	envelope.bundle = wl_protobuf_begin(message, PACKET_FTRACE_EVENTS);
	wl_protobuf_number(message, BUNDLE_CPU, event->cpu);
	envelope.event = wl_protobuf_begin(message, BUNDLE_EVENT);
	wl_protobuf_number(message, FTRACE_TIMESTAMP, event->ts_ns);
	wl_protobuf_number(message, FTRACE_PID, WL_MAX(event->tid, 0));
	envelope.payload = wl_protobuf_begin(message, type);
	return envelope;
}

static void send_ftrace(struct wl_packets *packets, struct envelope envelope)
{
	wl_protobuf_end(&packets->message, envelope.payload);
	wl_protobuf_end(&packets->message, envelope.event);
	wl_protobuf_end(&packets->message, envelope.bundle);
	send_packet(packets, envelope.packet);
}

static void add_task(struct wl_protobuf *message, enum field first, const char *comm, int tid,
		     int prio)
{
	add_text(message, first, comm ? comm : "");
	wl_protobuf_number(message, first + 1, tid);
	if (prio != WL_NO_PRIO)
		wl_protobuf_number(message, first + 2, prio);
}

/* Where a trace names no kernel, Perfetto reads the state as Linux 4.4 numbered it. */
static unsigned int state_bits(const struct wl_event *event)
{
	static const unsigned int bits[] = {
		['D'] = 0x2,  ['T'] = 0x4,   ['t'] = 0x8,  ['X'] = 0x10,
		['Z'] = 0x20, ['P'] = 0x200, ['I'] = 0x402
	};
	const unsigned int asleep = 0x1, preempted = 0x800;
	unsigned char state = event->sched_switch.prev_state;

	if (event->sched_switch.preempted)
		return preempted;
	if (state == 'R')
		return 0;
	return state < ARRAY_SIZE(bits) && bits[state] ? bits[state] : asleep;
}

void wl_packet_switch(struct wl_packets *packets, const struct wl_event *event)
{
	const struct wl_event_task *prev = &event->sched_switch.prev;
	const struct wl_event_task *next = &event->sched_switch.next;
	struct wl_protobuf *message = &packets->message;
	struct envelope envelope = begin_ftrace(message, event, FTRACE_SWITCH);

	add_task(message, SWITCH_PREV, prev->comm, prev->tid, prev->prio);
	wl_protobuf_number(message, SWITCH_PREV_STATE, state_bits(event));
	add_task(message, SWITCH_NEXT, next->comm, next->tid, next->prio);
	send_ftrace(packets, envelope);
}

void wl_packet_waking(struct wl_packets *packets, const struct wl_task *task, int cpu)
{
	const struct wl_wait *wait = &task->wait;
	const struct wl_event event = { .ts_ns = wait->runnable_ns,
					.cpu = cpu,
					.tid = wait->waker };
	struct envelope envelope = begin_ftrace(&packets->message, &event, FTRACE_WAKING);

	add_task(&packets->message, WAKING_TASK, task->id.comm, task->id.tid, wait->prio);
	if (wait->moves[0].cpu >= 0)
		wl_protobuf_number(&packets->message, WAKING_TARGET_CPU, wait->moves[0].cpu);
	send_ftrace(packets, envelope);
}

void wl_packet_interrupt(struct wl_packets *packets, const struct wl_event *event)
{
	static const enum field types[WL_KINDS] = { [WL_IRQ_ENTRY] = FTRACE_IRQ_ENTRY,
						    [WL_IRQ_EXIT] = FTRACE_IRQ_EXIT,
						    [WL_SOFTIRQ_ENTRY] = FTRACE_SOFTIRQ_ENTRY,
						    [WL_SOFTIRQ_EXIT] = FTRACE_SOFTIRQ_EXIT };
	struct envelope envelope = begin_ftrace(&packets->message, event, types[event->kind]);

	wl_protobuf_number(&packets->message, IRQ_NUMBER, event->irq.number);
	if (event->kind == WL_IRQ_ENTRY && event->irq.name)
		add_text(&packets->message, IRQ_ENTRY_NAME, event->irq.name);
	send_ftrace(packets, envelope);
}

void wl_packets_free(struct wl_packets *packets)
{
	wl_protobuf_free(&packets->message);
	wl_map_free(&packets->name_ids);
	wl_arena_free(&packets->arena);
}
