// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfetto/index.h"

#include <errno.h>
#include <inttypes.h>

#include "decode/reader.h"
#include "read/inflate.h"
#include "read/perfetto/about.h"
#include "read/perfetto/packet.h"

#define SEGMENT_BYTES (UINT32_C(64) << 10)
#define READ_BYTES ((size_t)256 << 10)
#define MAX_SEGMENTS (4 * 1024 * 1024)
#define NOTED_DAMAGE 3
#define HEADER_BYTES (2 * (size_t)PB_MAX_VARINT_BYTES)

enum {
	SYMBOL_ID = 1,
	SYMBOL_NAME = 2,
};

struct cpu {
	bool has_events, wrapped;
	uint64_t first_ns, last_ns;
	uint64_t whole_from_ns; /* as its first bundle says; 0 if it does not */
	uint64_t losses;	/* the indexer's count at its last bundle */
	bool lost;
};

struct indexer {
	struct pf_index *index;
	struct wl_trace *trace;
	struct wl_error *error;
	struct pf_items items;
	uint64_t offset;   /* of the packet of the file that is being read */
	uint64_t losses;   /* how often packets of any CPU have gone missing */
	uint32_t sequence; /* that bundles come on */
	bool has_bundles, has_system_info, wrapped;
	bool segment_is_open; /* nothing unreadable stands between it and this packet */
	uint64_t clock, damaged;
	struct wl_inflater inflater;
	struct cpu cpus[WL_MAX_CPUS];
};

/* Reads packets from a part of the file, or of what has been unpacked. */
struct packets {
	const struct wl_input *input;
	uint64_t offset, end; /* @offset is that of the next packet */
	uint8_t *bytes;
	size_t capacity;
	struct pb ahead; /* what @bytes holds from @offset on */
};

static int refuse(const struct indexer *x, const char *what, int limit)
{
	return wl_fail(x->error, E2BIG,
		       "%s: byte %" PRIu64 ": more %s than the limit of %d; record a shorter trace",
		       x->index->input.name, x->offset, what, limit);
}

static void note_damage(struct indexer *x, const char *how)
{
	if (x->damaged++ < NOTED_DAMAGE)
		wl_note(&x->trace->damage, "%s: %s at byte %" PRIu64 "; results cover the rest",
			x->index->input.name, how, x->offset);
	x->losses++;
	x->segment_is_open = false;
}

static int add_gap(struct indexer *x, int cpu, uint64_t from_ns, uint64_t until_ns)
{
	int ret = wl_gaps_add(
		&x->index->gaps,
		(struct wl_loss_gap){ from_ns, WL_MAX(from_ns, until_ns), WL_UNKNOWN, cpu });

	return ret == -E2BIG ? refuse(x, "gaps", WL_MAX_GAPS) : ret;
}

uint64_t pf_symbol(const struct pf_symbols *symbols, uint32_t generation, uint64_t id)
{
	size_t start, end = symbols->addresses.count;

	if (id > WL_MAX_SYMBOLS)
		return id;
	if (generation > symbols->starts.count)
		return 0;
	start = generation ? symbols->starts.items[generation - 1] : 0;
	if (generation < symbols->starts.count)
		end = symbols->starts.items[generation];
	return start + id < end ? symbols->addresses.items[start + id] : 0;
}

static int note_symbols(struct indexer *x, const struct pf_packet *packet)
{
	struct pf_symbols *symbols = &x->index->symbols;
	struct pb interned = packet->interned;
	struct pb_field field;
	size_t start;

	if (packet->clears_symbols) {
		if (symbols->starts.count == WL_MAX_SYMBOLS)
			return refuse(x, "kernel symbols", WL_MAX_SYMBOLS);
		if (!wl_vec_add(&symbols->starts))
			return -ENOMEM;
		symbols->starts.items[symbols->starts.count - 1] = symbols->addresses.count;
	}
	start = symbols->starts.count ? symbols->starts.items[symbols->starts.count - 1] : 0;
	while (pb_next(&interned, &field)) {
		uint64_t id, *address;
		struct pb name;

		if (field.id != PF_INTERNED_SYMBOL)
			continue;
		id = pb_find(field.bytes, SYMBOL_ID).number;
		name = pb_find(field.bytes, SYMBOL_NAME).bytes;
		if (!pb_size(name))
			continue;
		if (id >= WL_MAX_SYMBOLS - start)
			return refuse(x, "kernel symbols", WL_MAX_SYMBOLS);
		while (symbols->addresses.count <= start + id)
			if (!wl_vec_add(&symbols->addresses))
				return -ENOMEM;
		address = &symbols->addresses.items[start + id];
		*address =
			wl_symbols_address(x->trace->symbols, (const char *)name.at, pb_size(name));
		if (!*address)
			return -ENOMEM;
	}
	return 0;
}

/* @piece is one packet. It joins the segment before it, if that stays small. */
static int add_to_segment(struct indexer *x, struct pf_segment piece)
{
	size_t count = x->index->segments.count;
	struct pf_segment *last = count ? &x->index->segments.items[count - 1] : NULL;

	if (last && x->segment_is_open && last->is_unpacked == piece.is_unpacked &&
	    piece.offset + piece.size - last->offset <= SEGMENT_BYTES) {
		last->size = (uint32_t)(piece.offset + piece.size - last->offset);
		last->first_ns = WL_MIN(last->first_ns, piece.first_ns);
		return 0;
	}
	if (count == MAX_SEGMENTS)
		return refuse(x, "stretches of kernel events", MAX_SEGMENTS);
	last = wl_vec_add(&x->index->segments);
	if (!last)
		return -ENOMEM;
	*last = piece;
	x->segment_is_open = true;
	return 0;
}

/* A gap runs from the CPU's last event to its next. Before its first, a buffer only wrapped. */
static int note_cpu(struct indexer *x, const struct pf_bundle *bundle, uint64_t first_ns,
		    uint64_t last_ns)
{
	struct cpu *cpu = &x->cpus[bundle->cpu];
	int ret = 0;

	if (!cpu->has_events) {
		*cpu = (struct cpu){ .has_events = true,
				     .wrapped = cpu->lost || cpu->losses != x->losses,
				     .first_ns = first_ns,
				     .whole_from_ns = WL_MIN(bundle->previous_end_ns, first_ns) };
	} else if (cpu->lost || cpu->losses != x->losses) {
		ret = add_gap(x, (int)bundle->cpu, cpu->last_ns, first_ns);
	}
	if (!ret && bundle->has_errors)
		ret = add_gap(x, (int)bundle->cpu, first_ns, last_ns);
	cpu->lost = bundle->has_errors;
	cpu->losses = x->losses;
	cpu->last_ns = WL_MAX(cpu->last_ns, last_ns);
	return ret;
}

static int note_descriptors(struct indexer *x, struct pb bundle)
{
	struct pb_field field;
	int ret = 0;

	while (!ret && pb_next(&bundle, &field))
		if (field.id == PF_BUNDLE_DESCRIPTOR)
			ret = pf_describe_type(&x->index->types, field.bytes);
	return ret;
}

static int note_bundle(struct indexer *x, const struct pf_packet *packet, struct pf_segment piece)
{
	uint64_t last_ns = 0;
	struct pf_bundle bundle;
	int ret;

	x->items.base = packet->content.at;
	x->items.list.count = 0;
	ret = pf_read_bundle(packet->content, 0, &bundle, &x->items);
	if (ret == -ERANGE)
		return refuse(x, "CPUs", WL_MAX_CPUS);
	if (ret == -E2BIG)
		return refuse(x, "events in a packet", PF_MAX_ITEMS);
	if (ret == -EBADMSG) {
		note_damage(x, "damaged");
		return 0;
	}
	if (!ret && bundle.has_descriptors)
		ret = note_descriptors(x, packet->content);
	x->cpus[bundle.cpu % WL_MAX_CPUS].lost |= bundle.follows_loss;
	if (ret || !x->items.list.count)
		return ret;
	x->has_bundles = true;
	x->sequence = packet->sequence;
	x->clock = bundle.clock;
	x->index->cpus = WL_MAX(x->index->cpus, (int)bundle.cpu + 1);
	piece.first_ns = WL_UNKNOWN;
	wl_vec_for_each(item, &x->items.list) {
		piece.first_ns = WL_MIN(piece.first_ns, item->ts_ns);
		last_ns = WL_MAX(last_ns, item->ts_ns);
	}
	return note_cpu(x, &bundle, piece.first_ns, last_ns) ?: add_to_segment(x, piece);
}

static int note_packet(struct indexer *x, const struct pf_packet *packet, struct pf_segment piece)
{
	int ret;

	if (packet->is_remote) {
		wl_note(&x->trace->warnings, "%s: only the machine that saved it is read",
			x->index->input.name);
		return 0;
	}
	if (packet->follows_loss && x->has_bundles && packet->sequence == x->sequence)
		x->losses++;
	piece.generation = (uint32_t)x->index->symbols.starts.count;
	ret = note_symbols(x, packet);
	if (ret)
		return ret;
	switch (packet->kind) {
	case PF_BUNDLE:
		return note_bundle(x, packet, piece);
	case PF_PROCESS_TREE:
		ret = pf_read_process_tree(x->trace, packet->content);
		return ret == -E2BIG ? refuse(x, "tasks", WL_MAX_TASKS) : ret;
	case PF_SYSTEM_INFO:
		x->has_system_info = true;
		return pf_read_system_info(x->trace, packet->content);
	case PF_TRACE_STATS:
		x->wrapped |= pf_stats_show_wrap(packet->content);
		return 0;
	default:
		return 0;
	}
}

/* Has @size bytes ahead, or all that are left. */
static int look_ahead(struct packets *packets, size_t size)
{
	uint64_t left = packets->end - packets->offset;

	if (pb_size(packets->ahead) >= WL_MIN(size, left))
		return 0;
	size = WL_MIN(WL_MAX(size, READ_BYTES), left);
	if (size > packets->capacity) {
		free(packets->bytes);
		packets->bytes = malloc(size);
		packets->capacity = size;
		if (!packets->bytes)
			return -ENOMEM;
	}
	packets->ahead = pb_over(packets->bytes, wl_read_at(packets->input->fd, packets->bytes,
							    size, packets->offset));
	return 0;
}

/* Returns 1 with a packet, 0 at the end, -ENOMEM, or -EBADMSG and @how. */
static int next_packet(struct packets *packets, struct pb *packet, const char **how)
{
	uint64_t tag, size, header_size;
	struct pb header;

	if (packets->offset == packets->end)
		return 0;
	if (look_ahead(packets, HEADER_BYTES))
		return -ENOMEM;
	header = packets->ahead;
	tag = pb_varint(&header);
	size = pb_varint(&header);
	header_size = header.at - packets->ahead.at;
	*how = "damaged";
	if (tag != (PF_TRACE_PACKET << 3 | PB_BYTES))
		return -EBADMSG;
	*how = "damaged, or has a packet past the limit of 32 MiB,";
	if (size > PF_MAX_PACKET_BYTES)
		return -EBADMSG;
	*how = "cut short";
	if (look_ahead(packets, header_size + size))
		return -ENOMEM;
	if (header.broken || pb_size(packets->ahead) < header_size + size)
		return -EBADMSG;
	*packet = pb_over(packets->ahead.at + header_size, size);
	packets->ahead.at = packet->end;
	packets->offset += header_size + size;
	return 1;
}

/* Reads on to the next packet that holds others, and returns 1 with it; else 0 or -errno. */
static int scan(struct indexer *x, struct packets *packets, struct pf_packet *packet)
{
	struct pf_segment piece = { .is_unpacked = packets->input == &x->index->unpacked };
	const char *how;
	struct pb bytes;

	for (;;) {
		int ret;

		piece.offset = packets->offset;
		if (!piece.is_unpacked)
			x->offset = packets->offset;
		ret = next_packet(packets, &bytes, &how);
		if (ret == -EBADMSG)
			note_damage(x, how);
		if (ret <= 0)
			return ret == -EBADMSG ? 0 : ret;
		piece.size = (uint32_t)(packets->offset - piece.offset);
		if (!pf_read_packet(bytes, packet)) {
			note_damage(x, "damaged");
			continue;
		}
		if (packet->kind == PF_ZLIB_PACKETS || packet->kind == PF_ZSTD_PACKETS) {
			if (!piece.is_unpacked)
				return 1;
			note_damage(x, "compressed twice over");
			continue;
		}
		ret = note_packet(x, packet, piece);
		if (ret)
			return ret;
	}
}

/* What is unpacked is kept in a file, since every pass needs it again. */
static int scan_compressed(struct indexer *x, const struct pf_packet *packet)
{
	struct wl_input *unpacked = &x->index->unpacked;
	struct packets packets = { .input = unpacked, .offset = unpacked->size };
	struct pf_packet inner;
	int ret = wl_inflate(&x->inflater, packet->kind == PF_ZSTD_PACKETS ? WL_ZSTD : WL_ZLIB,
			     packet->content.at, pb_size(packet->content), unpacked, x->error);

	wl_inflater_end(&x->inflater);
	if (ret == -EBADMSG || (!ret && !x->inflater.ended)) {
		note_damage(x, "damaged");
		return 0;
	}
	packets.end = unpacked->size;
	if (!ret)
		ret = scan(x, &packets, &inner);
	free(packets.bytes);
	return ret;
}

static int compare_segments(const void *left, const void *right)
{
	const struct pf_segment *a = left, *b = right;

	return a->first_ns != b->first_ns ? WL_ORDER(a->first_ns, b->first_ns) :
					    WL_ORDER(a->order, b->order);
}

static int conclude(struct indexer *x)
{
	static const char *const clocks[] = { "boot", NULL, "global", "local", "mono_raw" };
	struct pf_index *index = x->index;
	int ret = 0;

	wl_vec_for_each(segment, &index->segments)
		segment->order = (uint32_t)(segment - index->segments.items);
	wl_vec_sort(&index->segments, compare_segments);
	for (int i = 0; !ret && i < index->cpus; i++) {
		const struct cpu *cpu = &x->cpus[i];
		uint64_t whole_ns = cpu->whole_from_ns;

		if (!cpu->has_events)
			continue;
		if (cpu->wrapped || (x->wrapped && !whole_ns))
			whole_ns = cpu->first_ns;
		if (whole_ns > index->segments.items[0].first_ns)
			index->covered_from_ns = WL_MAX(index->covered_from_ns, whole_ns);
		if (cpu->lost || cpu->losses != x->losses)
			ret = add_gap(x, i, cpu->last_ns, WL_UNKNOWN);
	}
	wl_gaps_sort(&index->gaps);
	/* Only Perfetto's own recorder means the boot clock by saying nothing. */
	if (x->clock < ARRAY_SIZE(clocks) && (x->clock || x->has_system_info))
		index->clock = clocks[x->clock];
	return ret;
}

static int fail_without_events(const struct indexer *x)
{
	if (x->losses)
		return wl_fail(x->error, EBADMSG,
			       "%s: a Perfetto trace that is damaged or cut short before its first "
			       "kernel event; copy or record it again",
			       x->index->input.name);
	return wl_fail(x->error, ENODATA,
		       "%s: a Perfetto trace without kernel events; record again with the "
		       "linux.ftrace data source, and its events sched/sched_switch and "
		       "sched/sched_waking",
		       x->index->input.name);
}

int pf_index_build(struct pf_index *index, struct wl_trace *trace, const struct wl_input *input,
		   struct wl_error *error)
{
	struct packets packets = { .input = &index->input, .end = input->size };
	struct indexer *x = calloc(1, sizeof(*x));
	struct pf_packet packet;
	int ret = 0;

	index->input = *input;
	index->unpacked = (struct wl_input){ .fd = -1, .name = input->name };
	index->types.trace = trace;
	if (!x)
		return wl_fail_memory(error);
	x->index = index;
	x->trace = trace;
	x->error = error;
	x->inflater = (struct wl_inflater){ .max_ratio = WL_MAX_RATIO,
					    .tool = "traceconv decompress_packets" };
	while (!ret && (ret = scan(x, &packets, &packet)) > 0)
		ret = scan_compressed(x, &packet);
	if (!ret)
		ret = index->segments.count ? conclude(x) : fail_without_events(x);
	pf_items_free(&x->items);
	free(packets.bytes);
	free(x);
	return ret == -ENOMEM ? wl_fail_memory(error) : ret;
}

void pf_index_free(struct pf_index *index)
{
	wl_input_close_spool(&index->unpacked);
	pf_types_free(&index->types);
	wl_vec_free(&index->symbols.addresses);
	wl_vec_free(&index->symbols.starts);
	wl_vec_free(&index->segments);
	wl_gaps_free(&index->gaps);
}
