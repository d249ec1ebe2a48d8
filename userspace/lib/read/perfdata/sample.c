// SPDX-License-Identifier: LGPL-2.1-or-later
/* include/uapi/linux/perf_event.h gives the layouts. */
#include "read/perfdata/sample.h"

#include <errno.h>

#include "model/limits.h"

/* Newer than the headers that we may be built with. */
#define FORMAT_LOST (1U << 4)
#define SAMPLE_CGROUP (1U << 21)
#define SAMPLE_WEIGHT_STRUCT (1U << 24)
#define BRANCH_HW_INDEX (1U << 17)
#define BRANCH_COUNTERS (1U << 19)

/* Places among the one-bit fields of perf_event_attr. */
enum attr_bit {
	ATTR_FREQ = 10,
	ATTR_ENABLE_ON_EXEC = 12,
	ATTR_SAMPLE_ID_ALL = 18,
	ATTR_USE_CLOCKID = 25,
	ATTR_WRITE_BACKWARD = 27,
};

#define BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define AFTER_ID (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define SAMPLE_ID_FIELDS \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | AFTER_ID | PERF_SAMPLE_IDENTIFIER)
#define PLAIN_OPTIONS \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_ID | PERF_SAMPLE_PERIOD)
/* Every other field comes after these, and so will those of future kernels. */
#define PARSED_FIELDS ((2 * PERF_SAMPLE_STACK_USER - 1) | PERF_SAMPLE_IDENTIFIER)

/* A field that an older perf's shorter attribute lacks is 0. */
static uint64_t attr_field(struct wl_cursor bytes, size_t offset, size_t size)
{
	wl_cursor_take(&bytes, offset);
	return wl_cursor_number(&bytes, size);
}

#define ATTR_FIELD(bytes, member)                                   \
	attr_field(bytes, offsetof(struct perf_event_attr, member), \
		   sizeof(((struct perf_event_attr *)NULL)->member))

/* A big-endian compiler fills bit fields from the top of each byte. */
static bool attr_bit(struct wl_cursor bytes, enum attr_bit bit)
{
	size_t bits_offset = offsetof(struct perf_event_attr, read_format) + 8;
	bool big_endian = bytes.swap != WL_HOST_BIG_ENDIAN;

	return attr_field(bytes, bits_offset + bit / 8, 1) >> (big_endian ? 7 - bit % 8 : bit % 8) &
	       1;
}

static size_t field_bytes(uint64_t fields)
{
	return 8 * __builtin_popcountll(fields);
}

static void place_plain_fields(struct wl_perf_attr *attr)
{
	uint64_t type = attr->sample_type;

	if (attr->type != PERF_TYPE_TRACEPOINT ||
	    (type & ~(uint64_t)PLAIN_OPTIONS) != (WL_PERF_TRACE_FIELDS | PERF_SAMPLE_TID))
		return;
	attr->tid_at = WL_PERF_HEADER_BYTES +
		       field_bytes(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP));
	attr->cpu_at = attr->tid_at + 16 + field_bytes(type & PERF_SAMPLE_ID);
	attr->raw_at = attr->cpu_at + 8 + field_bytes(type & PERF_SAMPLE_PERIOD) + 4;
}

/* perf records events together only if their ids are in one place, so the first one's will do. */
static size_t place_id(const struct wl_perf_attrs *attrs)
{
	uint64_t type = attrs->list.items[0]->sample_type;

	if (attrs->list.count == 1 || !(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return SIZE_MAX;
	return type & PERF_SAMPLE_IDENTIFIER ? 0 : field_bytes(type & BEFORE_ID);
}

int wl_perf_attrs_add(struct wl_perf_attrs *attrs, struct wl_cursor bytes)
{
	struct wl_perf_attr *attr, **slot;

	if (attrs->list.count == WL_PERF_MAX_EVENTS)
		return -E2BIG;
	attr = wl_arena_zalloc(&attrs->arena, sizeof(*attr));
	slot = attr ? wl_vec_add(&attrs->list) : NULL;
	if (!slot)
		return -ENOMEM;
	*slot = attr;
	attr->type = ATTR_FIELD(bytes, type);
	attr->config = ATTR_FIELD(bytes, config);
	attr->sample_type = ATTR_FIELD(bytes, sample_type);
	attr->read_format = ATTR_FIELD(bytes, read_format);
	attr->branch_sample_type = ATTR_FIELD(bytes, branch_sample_type);
	attr->sample_regs_user = ATTR_FIELD(bytes, sample_regs_user);
	attr->sample_id_all = attr_bit(bytes, ATTR_SAMPLE_ID_ALL);
	attr->from_exec = attr_bit(bytes, ATTR_ENABLE_ON_EXEC);
	attr->overwrite = attr_bit(bytes, ATTR_WRITE_BACKWARD);
	attr->clockid = attr_bit(bytes, ATTR_USE_CLOCKID) ? (int)ATTR_FIELD(bytes, clockid) : -1;
	/* Asked for the period in each sample, the kernel samples every hit of a tracepoint. */
	attr->thinned = attr_bit(bytes, ATTR_FREQ) || (ATTR_FIELD(bytes, sample_period) > 1 &&
						       !(attr->sample_type & PERF_SAMPLE_PERIOD));
	if (!bytes.swap)
		place_plain_fields(attr);
	attrs->id_at = place_id(attrs);
	return 0;
}

int wl_perf_attrs_add_id(struct wl_perf_attrs *attrs, uint64_t id)
{
	if (attrs->by_id.count == WL_PERF_MAX_IDS)
		return -E2BIG;
	return wl_map_put(&attrs->by_id, id, attrs->list.items[attrs->list.count - 1]);
}

void wl_perf_attrs_free(struct wl_perf_attrs *attrs)
{
	wl_vec_free(&attrs->list);
	wl_map_free(&attrs->by_id);
	wl_arena_free(&attrs->arena);
}

static const struct wl_perf_attr *find_attr(const struct wl_perf_attrs *attrs,
					    const struct wl_perf_record *record)
{
	const struct wl_perf_attr *first = attrs->list.items[0];
	uint64_t type = first->sample_type, id;
	bool at_edge = type & PERF_SAMPLE_IDENTIFIER;
	struct wl_cursor body = record->body;

	if (attrs->id_at == SIZE_MAX)
		return first;
	if (record->type != PERF_RECORD_SAMPLE && !first->sample_id_all)
		return first;
	if (record->type != PERF_RECORD_SAMPLE)
		wl_cursor_take(&body, body.left - 8 - (at_edge ? 0 : field_bytes(type & AFTER_ID)));
	else
		wl_cursor_take(&body, attrs->id_at);
	id = wl_cursor_u64(&body);
	/* What perf makes up about tasks that were already running has id 0. */
	return id ? wl_map_get(&attrs->by_id, id) : first;
}

static inline uint64_t word_if(struct wl_cursor *body, uint64_t present)
{
	return present ? wl_cursor_u64(body) : 0;
}

/* The fields from TID to CPU, which samples and sample_id have in the same order. */
static inline bool parse_place(struct wl_cursor *body, uint64_t type, struct wl_perf_sample *sample)
{
	uint32_t cpu;

	sample->pid = type & PERF_SAMPLE_TID ? (int)wl_cursor_u32(body) : -1;
	sample->tid = type & PERF_SAMPLE_TID ? (int)wl_cursor_u32(body) : -1;
	sample->ts_ns = word_if(body, type & PERF_SAMPLE_TIME);
	word_if(body, type & PERF_SAMPLE_ADDR);
	if (type & PERF_SAMPLE_ID)
		sample->id = wl_cursor_u64(body);
	word_if(body, type & PERF_SAMPLE_STREAM_ID);
	sample->cpu = -1;
	if (!(type & PERF_SAMPLE_CPU))
		return true;
	cpu = wl_cursor_u32(body);
	wl_cursor_u32(body);
	sample->cpu = (int)cpu;
	return cpu < WL_MAX_CPUS || cpu == UINT32_MAX;
}

static inline struct wl_cursor take_array(struct wl_cursor *body, uint64_t count, size_t size)
{
	uint64_t bytes = count > UINT16_MAX ? UINT64_MAX : count * size;
	const void *at = wl_cursor_take(body, bytes);

	return wl_cursor_over(at, at ? bytes : 0, body->swap);
}

static void skip_counts(struct wl_cursor *body, uint64_t format)
{
	uint64_t times = format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
	uint64_t count = format & PERF_FORMAT_GROUP ? wl_cursor_u64(body) : 1;

	wl_cursor_take(body, field_bytes(times));
	take_array(body, count, 8 + field_bytes(format & (PERF_FORMAT_ID | FORMAT_LOST)));
}

static void skip_branches(struct wl_cursor *body, uint64_t type)
{
	uint64_t count = wl_cursor_u64(body);

	word_if(body, type & BRANCH_HW_INDEX);
	take_array(body, count,
		   sizeof(struct perf_branch_entry) + (type & BRANCH_COUNTERS ? 8 : 0));
}

/* A kernel thread has size 0 and no dyn_size. Past dyn_size lies old content of the ring. */
static void parse_user_stack(struct wl_cursor *body, struct wl_perf_sample *sample)
{
	uint64_t filled;

	sample->user_stack = take_array(body, wl_cursor_u64(body), 1);
	filled = word_if(body, sample->user_stack.left);
	sample->user_stack.left = WL_MIN(sample->user_stack.left, filled);
}

/* What stands between the user stack and the cgroup is a word each, but for the registers. */
static uint64_t parse_cgroup(struct wl_cursor body, uint64_t type)
{
	if (!(type & SAMPLE_CGROUP) || type & PERF_SAMPLE_REGS_INTR)
		return 0;
	word_if(&body, type & (PERF_SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT));
	wl_cursor_take(&body, field_bytes(type & (PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION |
						  PERF_SAMPLE_PHYS_ADDR)));
	return wl_cursor_u64(&body);
}

static bool parse_sample(struct wl_cursor body, struct wl_perf_sample *sample)
{
	const struct wl_perf_attr *attr = sample->attr;
	uint64_t type = attr->sample_type;

	sample->id = word_if(&body, type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = word_if(&body, type & PERF_SAMPLE_IP);
	if (!parse_place(&body, type, sample))
		return false;
	sample->period = word_if(&body, type & PERF_SAMPLE_PERIOD);
	if (type & PERF_SAMPLE_READ)
		skip_counts(&body, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		sample->chain = take_array(&body, wl_cursor_u64(&body), 8);
	if (type & PERF_SAMPLE_RAW)
		sample->raw = take_array(&body, wl_cursor_u32(&body), 1);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(&body, attr->branch_sample_type);
	sample->user_abi = word_if(&body, type & PERF_SAMPLE_REGS_USER);
	if (sample->user_abi != PERF_SAMPLE_REGS_ABI_NONE)
		sample->user_regs = take_array(&body, field_bytes(attr->sample_regs_user), 1);
	if (type & PERF_SAMPLE_STACK_USER)
		parse_user_stack(&body, sample);
	sample->cgroup = parse_cgroup(body, type);
	return !body.overrun && (body.left < 8 || type & ~(uint64_t)PARSED_FIELDS);
}

static bool parse_sample_id(struct wl_cursor body, struct wl_perf_sample *sample)
{
	const struct wl_perf_attr *attr = sample->attr;
	uint64_t type = attr->sample_id_all ? attr->sample_type & SAMPLE_ID_FIELDS : 0;

	sample->id = sample->ip = sample->period = 0;
	wl_cursor_take(&body, body.left - field_bytes(type));
	if (!parse_place(&body, type, sample))
		return false;
	if (type & PERF_SAMPLE_IDENTIFIER)
		sample->id = wl_cursor_u64(&body);
	return !body.overrun;
}

bool wl_perf_parse(const struct wl_perf_attrs *attrs, const struct wl_perf_record *record,
		   struct wl_perf_sample *sample)
{
	sample->attr = attrs->list.count ? find_attr(attrs, record) : NULL;
	if (!sample->attr)
		return false;
	sample->chain.left = sample->raw.left = 0;
	sample->user_regs.left = sample->user_stack.left = 0;
	return record->type == PERF_RECORD_SAMPLE ? parse_sample(record->body, sample) :
						    parse_sample_id(record->body, sample);
}

unsigned int wl_perf_kernel_chain(const struct wl_perf_sample *sample, uint64_t *ips)
{
	struct wl_cursor chain = sample->chain;
	unsigned int depth = 0;
	bool in_kernel = false;

	while (chain.left && depth < WL_MAX_STACK_DEPTH) {
		uint64_t ip = wl_cursor_u64(&chain);

		if (ip >= (uint64_t)PERF_CONTEXT_MAX)
			in_kernel = ip == (uint64_t)PERF_CONTEXT_KERNEL;
		else if (in_kernel && ip)
			ips[depth++] = ip;
	}
	return depth;
}
