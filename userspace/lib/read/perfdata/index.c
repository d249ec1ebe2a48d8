// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The one reading of a perf.data in the order of the file. A handler returns -EBADMSG for a
 * record that is damaged and -ENODATA for one that is cut short.
 */
#include <errno.h>
#include <inttypes.h>

#include "read/perfdata/compressed.h"
#include "read/perfdata/file.h"
#include "read/perfdata/plain.h"
#include "read/perfdata/user_stacks.h"

#define WINDOW_BYTES (128 * 1024)
#define MAX_RUN_BYTES (UINT32_C(1) << 30)
#define COMMON_PID_OFFSET 4

struct scan {
	struct wl_perf_file *file;
	struct wl_error *error;
	struct wl_perf_window direct, unpacked;
	struct wl_inflater inflater;
	struct wl_perf_run *run; /* the one that the next record may extend */
	uint64_t run_ns;	 /* of its last record */

	uint64_t faults, fault_offset, fault_ns; /* how many, and where the first is */
	bool cut;				 /* the first is the end of the file */
};

static int begin_run(struct scan *scan, uint64_t offset, uint64_t ts_ns, bool unpacked)
{
	if (scan->file->runs.count == WL_PERF_MAX_RUNS)
		return -E2BIG;
	scan->run = wl_vec_add(&scan->file->runs);
	if (!scan->run)
		return -ENOMEM;
	*scan->run = (struct wl_perf_run){ ts_ns, offset, 0, unpacked };
	return 0;
}

/* Adds the record that lies from @offset up to @window's position. */
static inline int extend_run(struct scan *scan, const struct wl_perf_window *window,
			     uint64_t offset, uint64_t ts_ns)
{
	const struct wl_perf_run *run = scan->run;
	bool unpacked = window == &scan->unpacked;

	if (unlikely(!run || ts_ns < scan->run_ns || run->unpacked != unpacked ||
		     offset - run->offset > MAX_RUN_BYTES)) {
		int ret = begin_run(scan, offset, ts_ns, unpacked);

		if (ret)
			return ret;
	}
	scan->run->size = window->offset - scan->run->offset;
	scan->run_ns = ts_ns;
	return 0;
}

static inline int on_sample(struct wl_perf_file *file, const struct wl_perf_sample *sample)
{
	int tid;

	file->samples++;
	wl_perf_loss_sample(&file->loss, sample);
	if (sample->attr->type != PERF_TYPE_TRACEPOINT || sample->raw.left < WL_RECORD_MIN_BYTES)
		return 0;
	tid = (int)wl_load(sample->raw.at + COMMON_PID_OFFSET, 4, sample->raw.swap);
	return likely(tid == sample->tid) ? 0 : wl_perf_tasks_link(&file->tasks, sample->tid, tid);
}

static __attribute__((flatten)) int read_plain_samples(struct scan *scan,
						       struct wl_perf_window *window)
{
	struct wl_perf_file *file = scan->file;
	struct wl_perf_plain plain;
	int ret = 0;

	while (!ret && wl_perf_plain_next(window, &file->attrs, &plain)) {
		struct wl_perf_sample sample;

		wl_perf_plain_parse(&plain, &sample);
		ret = on_sample(file, &sample) ?:
			      extend_run(scan, window, window->offset - plain.size, sample.ts_ns);
	}
	return ret;
}

/* perf makes up a mapping for the kernel, whose offset is the address of the symbol it names. */
static void on_mmap(struct wl_perf_file *file, const struct wl_perf_record *record)
{
	struct wl_cursor body = record->body;
	uint64_t address;

	wl_cursor_take(&body, 24); /* pid, tid, start and length */
	address = wl_cursor_u64(&body);
	if (record->type == PERF_RECORD_MMAP2)
		wl_cursor_take(&body, 32); /* the file's identity, protection and flags */
	if (!strcmp(wl_cursor_string(&body), "[kernel.kallsyms]_text"))
		file->text_address = address;
}

static int on_kernel_record(struct scan *scan, const struct wl_perf_window *window,
			    const struct wl_perf_record *record)
{
	struct wl_perf_file *file = scan->file;
	bool lost = record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES;
	struct wl_perf_sample sample;
	int ret;

	if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		on_mmap(file, record);
	if (record->type == WL_PERF_RECORD_CALLCHAIN_DEFERRED)
		return wl_perf_note_deferred(file, record, window == &scan->unpacked);
	if (record->type == WL_PERF_RECORD_CGROUP)
		return wl_perf_tasks_name_cgroup(&file->tasks, record->body, &file->trace->strings);
	if (!lost && !wl_perf_is_ordered(record->type))
		return 0;
	if (!wl_perf_parse(&file->attrs, record, &sample))
		return -EBADMSG;
	if (lost)
		return wl_perf_loss_record(&file->loss, record, &sample);
	if (record->type == PERF_RECORD_SAMPLE)
		ret = on_sample(file, &sample) ?:
			      wl_perf_tasks_set_cgroup(&file->tasks, sample.tid, sample.cgroup);
	else
		ret = wl_perf_tasks_record(&file->tasks, record, &file->trace->strings);
	return ret ?: extend_run(scan, window, record->offset, sample.ts_ns);
}

/* The attribute gives its own size, and its ids fill the rest of the record. */
static int on_attr(struct wl_perf_file *file, struct wl_cursor body)
{
	struct wl_cursor attr = body;
	uint32_t size;
	int ret;

	wl_cursor_u32(&attr); /* type */
	size = wl_cursor_u32(&attr) ?: PERF_ATTR_SIZE_VER0;
	attr = wl_cursor_over(wl_cursor_take(&body, size), size, body.swap);
	if (body.overrun || size < PERF_ATTR_SIZE_VER0)
		return -EBADMSG;
	ret = wl_perf_attrs_add(&file->attrs, attr);
	while (!ret && body.left >= 8)
		ret = wl_perf_attrs_add_id(&file->attrs, wl_cursor_u64(&body));
	return ret;
}

/* The CPU and the thread that each event was opened on; all ones for any. */
static int on_id_index(struct wl_perf_file *file, struct wl_cursor body)
{
	int ret = 0;

	for (uint64_t count = wl_cursor_u64(&body); !ret && count; count--) {
		uint64_t id = wl_cursor_u64(&body), cpu, tid;
		const struct wl_perf_attr *attr = wl_map_get(&file->attrs.by_id, id);

		wl_cursor_u64(&body); /* the number of its buffer */
		cpu = wl_cursor_u64(&body);
		tid = wl_cursor_u64(&body);
		if (body.overrun)
			return -EBADMSG;
		if (!attr)
			continue;
		file->per_task |= attr->type == PERF_TYPE_TRACEPOINT && (int32_t)tid > 0;
		ret = wl_perf_loss_id(&file->loss, id, cpu);
	}
	return ret;
}

static int on_feature(struct scan *scan, struct wl_cursor body)
{
	uint64_t feature = wl_cursor_u64(&body);

	return wl_perf_read_feature(scan->file, feature, scan->direct.offset - body.left, body.left,
				    scan->error);
}

/* Steps over what follows a record without being counted in its size. */
static int skip_payload(struct scan *scan, uint64_t size)
{
	if (size > scan->direct.end - scan->direct.offset)
		return -ENODATA;
	wl_perf_window_seek(&scan->direct, scan->direct.offset + size);
	scan->run = NULL;
	return 0;
}

static int on_tracing_data(struct scan *scan, struct wl_cursor body)
{
	uint64_t offset = scan->direct.offset, size = wl_cursor_u32(&body);

	return skip_payload(scan, size) ?:
		       wl_perf_read_feature(scan->file, WL_PERF_FEATURE_TRACING_DATA, offset, size,
					    scan->error);
}

static int on_compressed(struct scan *scan, const struct wl_perf_record *packed)
{
	struct wl_input *spool = &scan->file->spool;
	struct wl_perf_record record;
	int ret = wl_perf_unpack(&scan->inflater, packed, spool, scan->error);

	scan->unpacked.fd = spool->fd;
	scan->unpacked.end = spool->size;
	while (!ret && (ret = wl_perf_window_next(&scan->unpacked, &record)) > 0)
		ret = on_kernel_record(scan, &scan->unpacked, &record) ?:
			      read_plain_samples(scan, &scan->unpacked);
	/* The next compressed record goes on from here. */
	return ret == -ENODATA ? 0 : ret;
}

static int on_record(struct scan *scan, const struct wl_perf_record *record)
{
	struct wl_cursor body = record->body;

	switch (record->type) {
	case WL_PERF_RECORD_ATTR:
		return on_attr(scan->file, body);
	case WL_PERF_RECORD_TRACING_DATA:
		return on_tracing_data(scan, body);
	case WL_PERF_RECORD_BUILD_ID:
		return wl_perf_take_build_id(scan->file, record);
	case WL_PERF_RECORD_FINISHED_ROUND:
		wl_perf_loss_round(&scan->file->loss);
		return 0;
	case WL_PERF_RECORD_ID_INDEX:
		return on_id_index(scan->file, body);
	case WL_PERF_RECORD_AUXTRACE:
		return skip_payload(scan, wl_cursor_u64(&body));
	case WL_PERF_RECORD_FEATURE:
		return on_feature(scan, body);
	case WL_PERF_RECORD_COMPRESSED:
	case WL_PERF_RECORD_COMPRESSED2:
		return on_compressed(scan, record);
	default:
		return on_kernel_record(scan, &scan->direct, record);
	}
}

/* Moves to the first whole sample after @offset, or to the end. Returns 0 or -ENOMEM. */
static int find_sample(struct scan *scan, uint64_t offset)
{
	struct wl_perf_window *window = &scan->direct;
	struct wl_perf_record record;
	struct wl_perf_sample sample;
	int ret;

	do {
		wl_perf_window_seek(window, ++offset);
		ret = wl_perf_window_next(window, &record);
		if (ret > 0 && (record.type != PERF_RECORD_SAMPLE ||
				!wl_perf_parse(&scan->file->attrs, &record, &sample) ||
				sample.ts_ns < scan->file->loss.complete_ns))
			ret = -EBADMSG;
	} while (ret == -EBADMSG || ret == -ENODATA);
	wl_perf_window_seek(window, offset);
	return WL_MIN(ret, 0);
}

static int add_fault(struct scan *scan, uint64_t offset, bool cut)
{
	struct wl_perf_loss *loss = &scan->file->loss;

	if (wl_perf_loss_damage(loss, scan->file->cpus))
		return -ENOMEM;
	if (!scan->faults++) {
		scan->fault_offset = offset;
		scan->fault_ns = loss->gaps.items[loss->damage_gap].from_ns;
		scan->cut = cut;
	}
	scan->run = NULL;
	return 0;
}

static int recover(struct scan *scan, uint64_t offset, int cause)
{
	struct wl_perf_window *window = &scan->direct;

	/* A compressed stream cannot be taken up again. */
	if (scan->file->spool.fd >= 0)
		wl_perf_window_seek(window, window->end);
	else if (find_sample(scan, offset))
		return -ENOMEM;
	return add_fault(scan, offset, cause == -ENODATA && window->offset >= window->end);
}

static int read_records(struct scan *scan)
{
	const struct wl_perf_file *file = scan->file;
	struct wl_perf_record record;
	int ret = 0;

	while (!ret && scan->direct.offset < scan->direct.end) {
		uint64_t offset = scan->direct.offset;

		ret = wl_perf_window_next(&scan->direct, &record);
		if (ret > 0)
			ret = on_record(scan, &record) ?: read_plain_samples(scan, &scan->direct);
		if (ret == -EBADMSG || ret == -ENODATA)
			ret = recover(scan, offset, ret);
	}
	if (!ret && !(scan->faults && file->loss.rounds_due) &&
	    (file->data_end > file->input.size || scan->unpacked.offset < scan->unpacked.end))
		ret = add_fault(scan, scan->direct.end, true);
	return ret;
}

static int report_faults(const struct scan *scan)
{
	const struct wl_perf_file *file = scan->file;
	const char *what = scan->cut ? "cut short" : "damaged";

	if (!file->samples)
		return wl_fail(scan->error, EBADMSG,
			       "%s: %s at byte %" PRIu64 ", before any event; get another copy",
			       file->input.name, what, scan->fault_offset);
	if (scan->fault_ns)
		wl_note(&file->trace->damage,
			"%s: %s at byte %" PRIu64 "%s; events are missing after %" PRIu64
			".%06" PRIu64,
			file->input.name, what, scan->fault_offset,
			scan->faults > 1 ? " and further on" : "", scan->fault_ns / NS_PER_S,
			scan->fault_ns % NS_PER_S / NS_PER_US);
	else
		wl_note(&file->trace->damage,
			"%s: %s at byte %" PRIu64
			"; some CPU's events may be missing from the start",
			file->input.name, what, scan->fault_offset);
	return 0;
}

static int by_first_record(const void *a, const void *b)
{
	const struct wl_perf_run *x = a, *y = b;

	if (x->first_ns != y->first_ns)
		return WL_ORDER(x->first_ns, y->first_ns);
	return x->unpacked != y->unpacked ? x->unpacked - y->unpacked :
					    WL_ORDER(x->offset, y->offset);
}

int wl_perf_index(struct wl_perf_file *file, struct wl_error *error)
{
	struct scan scan = {
		.file = file,
		.error = error,
		.direct = { .fd = file->input.fd,
			    .swap = file->swap,
			    .offset = file->data_offset,
			    .end = WL_MIN(file->data_end, file->input.size),
			    .capacity = WINDOW_BYTES },
		.unpacked = { .swap = file->swap, .capacity = WINDOW_BYTES },
	};
	int ret = read_records(&scan);

	wl_perf_window_free(&scan.direct);
	wl_perf_window_free(&scan.unpacked);
	wl_inflater_end(&scan.inflater);
	if (!ret && scan.faults)
		ret = report_faults(&scan);
	if (ret)
		return ret;
	wl_vec_sort(&file->runs, by_first_record);
	return wl_perf_loss_finish(&file->loss) ?: wl_perf_tasks_export(&file->tasks, file->trace);
}
