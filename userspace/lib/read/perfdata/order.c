// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfdata/order.h"

#include <errno.h>

#include "read/perfdata/plain.h"

/* About one run is open for each CPU. They share this, within the bounds below. */
#define SHARED_WINDOW_BYTES (4 * 1024 * 1024)
#define MIN_WINDOW_BYTES 2048
#define MAX_WINDOW_BYTES (64 * 1024)

struct open_run {
	struct wl_perf_window window;
	struct wl_perf_item item;
};

/* Steps over plain samples up to the first that is wanted. Returns whether there was one. */
static inline bool take_plain(struct wl_perf_order *order, struct open_run *run)
{
	struct wl_perf_plain plain;

	while (wl_perf_plain_next(&run->window, &order->file->attrs, &plain)) {
		unsigned int kind =
			order->kinds[wl_record_id(plain.bytes + plain.attr->raw_at, false)];

		order->bytes_done += plain.size;
		if (!(order->skipped_kinds & WL_KIND(kind)) || !plain.attr->decodes) {
			run->item.record.type = PERF_RECORD_SAMPLE;
			wl_perf_plain_parse(&plain, &run->item.sample);
			return true;
		}
		order->skipped++;
	}
	return false;
}

static int take_any(struct wl_perf_order *order, struct open_run *run)
{
	struct wl_perf_record *record = &run->item.record;
	uint64_t offset = run->window.offset;
	size_t capacity = run->window.capacity;
	int ret;

	do
		ret = wl_perf_window_next(&run->window, record);
	while (ret > 0 && !wl_perf_is_ordered(record->type));
	order->bytes_done += run->window.offset - offset;
	order->window_bytes += run->window.capacity - capacity;
	if (order->window_bytes > WL_PERF_MAX_WINDOW_BYTES)
		return -E2BIG;
	if (ret <= 0)
		return !ret || ret == -ENOMEM ? ret : -EIO;
	return wl_perf_parse(&order->file->attrs, record, &run->item.sample) ? 1 : -EIO;
}

/* Returns 1 with the run's next item, 0 at its end, or -errno. */
static inline int advance(struct wl_perf_order *order, struct open_run *run)
{
	return likely(take_plain(order, run)) ? 1 : take_any(order, run);
}

static void close_run(struct wl_perf_order *order, struct open_run *run)
{
	order->window_bytes -= sizeof(*run) + run->window.capacity;
	wl_perf_window_free(&run->window);
	free(run);
}

static int open_next_run(struct wl_perf_order *order)
{
	const struct wl_perf_file *file = order->file;
	const struct wl_perf_run *place = &file->runs.items[order->next_run++];
	size_t share = WL_MAX(SHARED_WINDOW_BYTES / file->cpus, MIN_WINDOW_BYTES);
	struct open_run *run = calloc(1, sizeof(*run));
	int ret;

	if (!run)
		return -ENOMEM;
	run->window = (struct wl_perf_window){
		.fd = place->unpacked ? file->spool.fd : file->input.fd,
		.swap = file->swap,
		.offset = place->offset,
		.end = place->offset + place->size,
		.capacity = WL_MIN(WL_MIN(share, MAX_WINDOW_BYTES), place->size),
	};
	order->window_bytes += sizeof(*run) + run->window.capacity;
	ret = advance(order, run);
	if (ret > 0) {
		/* Records of one time keep the order of the file, where the spool comes last. */
		ret = wl_heap_push(&order->open_runs, run->item.sample.ts_ns,
				   place->offset + (place->unpacked ? file->input.size : 0), run);
		if (!ret)
			return 0;
	}
	close_run(order, run);
	return ret;
}

static inline int replace_top(struct wl_perf_order *order)
{
	struct open_run *run = wl_heap_top(&order->open_runs)->value;
	int ret = advance(order, run);

	if (likely(ret > 0)) {
		wl_heap_rekey(&order->open_runs, run->item.sample.ts_ns);
		return 0;
	}
	wl_heap_pop(&order->open_runs);
	close_run(order, run);
	return ret;
}

static bool next_run_is_due(const struct wl_perf_order *order)
{
	const struct wl_heap_entry *top = wl_heap_top(&order->open_runs);

	return order->next_run < order->file->runs.count &&
	       (!top || order->file->runs.items[order->next_run].first_ns <= top->key);
}

int wl_perf_order_next(struct wl_perf_order *order, const struct wl_perf_item **item)
{
	int ret = order->top_is_taken ? replace_top(order) : 0;

	while (!ret && next_run_is_due(order))
		ret = open_next_run(order);
	order->top_is_taken = !ret && wl_heap_top(&order->open_runs);
	if (!order->top_is_taken)
		return ret;
	*item = &((struct open_run *)wl_heap_top(&order->open_runs)->value)->item;
	return 1;
}

void wl_perf_order_reset(struct wl_perf_order *order)
{
	wl_vec_for_each(entry, &order->open_runs.entries)
		close_run(order, entry->value);
	wl_heap_free(&order->open_runs);
	*order = (struct wl_perf_order){ .file = order->file };
}
