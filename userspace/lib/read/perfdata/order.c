// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfdata/order.h"

#include <errno.h>

/* About one run is open for each CPU. They share this, within the bounds below. */
#define SHARED_WINDOW_BYTES (4 * 1024 * 1024)
#define MIN_WINDOW_BYTES 2048
#define MAX_WINDOW_BYTES (64 * 1024)

struct open_run {
	struct wl_perf_window window;
	struct wl_perf_item item;
};

static inline bool is_skipped(const struct wl_perf_order *order,
			      const struct wl_perf_sample *sample)
{
	return sample->attr->raw_at && sample->attr->decodes &&
	       sample->raw.left >= WL_RECORD_MIN_BYTES &&
	       order->skipped_kinds >> order->kinds[wl_record_id(sample->raw.at, false)] & 1;
}

/* Returns 1 with the run's next item, 0 at its end, or -errno. */
static int advance(struct wl_perf_order *order, struct open_run *run)
{
	struct wl_perf_record *record = &run->item.record;
	uint64_t offset = run->window.offset;
	size_t capacity = run->window.capacity;
	int ret;

	while ((ret = wl_perf_window_next(&run->window, record)) > 0) {
		if (unlikely(!wl_perf_is_ordered(record->type)))
			continue;
		if (!wl_perf_parse(&order->file->attrs, record, &run->item.sample)) {
			ret = -EIO;
			break;
		}
		if (!is_skipped(order, &run->item.sample))
			break;
		order->skipped++;
	}
	order->bytes_done += run->window.offset - offset;
	order->window_bytes += run->window.capacity - capacity;
	if (unlikely(order->window_bytes > WL_PERF_MAX_WINDOW_BYTES))
		return -E2BIG;
	return ret >= 0 || ret == -ENOMEM ? ret : -EIO;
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

static int replace_top(struct wl_perf_order *order)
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
