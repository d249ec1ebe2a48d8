// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfdata/source.h"

#include <errno.h>
#include <inttypes.h>

#include "read/perfdata/twins.h"
#include "read/perfdata/user_stacks.h"

static struct wl_perf_source *perf_of(struct wl_source *source)
{
	return container_of(source, struct wl_perf_source, source);
}

/* The kernel moves at each boot. perf saves no symbols, but it does say where _text was. */
static void check_symbols(const struct wl_perf_file *file)
{
	struct wl_symbols *symbols = file->trace->symbols;
	const struct wl_symbol *symbol;

	if (!file->text_address || !wl_symbols_count(symbols))
		return;
	symbol = wl_symbols_find(symbols, file->text_address);
	if (!symbol || symbol->address != file->text_address)
		wl_note(&file->trace->warnings,
			"%s: its kernel began at 0x%" PRIx64 ", where the symbols have none, so "
			"function names may be wrong; use /proc/kallsyms of the boot that was recorded",
			file->input.name, file->text_address);
}

/* Damage is always wanted, and so are the switches that tell twins apart. */
static uint64_t always_wanted(const struct wl_perf_file *file)
{
	return WL_KIND(WL_NO_FORMAT) | (file->per_task ? WL_KIND(WL_SWITCH) : 0);
}

static int start(struct wl_source *source, const struct wl_query *query,
		 struct wl_error *error __attribute__((unused)))
{
	struct wl_perf_source *perf = perf_of(source);

	check_symbols(&perf->file);
	wl_perf_order_reset(&perf->order);
	wl_perf_tasks_rewind(&perf->file.tasks);
	wl_perf_user_rewind(&perf->file);
	wl_map_free(&perf->woken);
	perf->woken = (struct wl_map){ 0 };
	perf->query = query;
	perf->order.kinds = wl_decoder_kinds(perf->file.decoder);
	perf->kinds = query->kinds | always_wanted(&perf->file);
	perf->order.skipped_kinds = ~(perf->kinds | query->kinds_in_ranges |
				      (query->call_ips.to ? WL_KIND(WL_CALL) : 0));
	perf->next_range = perf->next_gap = 0;
	perf->item_is_used = true;
	perf->samples = source->events = source->bytes_done = 0;
	return 0;
}

static uint64_t kinds_wanted_at(struct wl_perf_source *perf, uint64_t ts_ns)
{
	const struct wl_query *query = perf->query;

	while (perf->next_range < query->range_count && query->ranges[perf->next_range].to < ts_ns)
		perf->next_range++;
	if (perf->next_range < query->range_count && query->ranges[perf->next_range].from <= ts_ns)
		return query->kinds | query->kinds_in_ranges;
	return query->kinds;
}

static bool is_wanted_call(struct wl_perf_source *perf, const struct wl_perf_sample *sample)
{
	const struct wl_range *ips = &perf->query->call_ips;
	uint64_t ip = wl_record_call_ip(perf->file.decoder, sample->raw.at, sample->raw.left);

	return ip >= ips->from && ip <= ips->to;
}

static bool is_wanted(struct wl_perf_source *perf, const struct wl_perf_sample *sample)
{
	unsigned int kind = WL_NO_FORMAT;
	uint64_t kinds;

	if (!sample->attr->decodes)
		kind = WL_OTHER;
	else if (sample->raw.left >= WL_RECORD_MIN_BYTES)
		kind = perf->order.kinds[wl_record_id(sample->raw.at, sample->raw.swap)];
	if (likely(perf->kinds & WL_KIND(kind)))
		return true;
	kinds = kinds_wanted_at(perf, sample->ts_ns);
	return kinds & WL_KIND(kind) || (sample->chain.left && kinds & WL_KIND(WL_STACK)) ||
	       (kind == WL_CALL && is_wanted_call(perf, sample));
}

static void make_lost(struct wl_perf_source *perf, const struct wl_perf_gap *gap)
{
	perf->event = (struct wl_event){ .ts_ns = gap->from_ns,
					 .kind = WL_LOST,
					 .cpu = gap->cpu,
					 .tid = WL_NO_TID,
					 .name = "lost",
					 .lost = { gap->count, gap->until_ns } };
}

static void make_unreadable(struct wl_perf_source *perf, const struct wl_perf_sample *sample)
{
	wl_note(&perf->file.trace->damage,
		"%s: samples of %s do not fit its format, and count as lost", perf->file.input.name,
		sample->attr->name);
	make_lost(perf, &(struct wl_perf_gap){ .from_ns = sample->ts_ns,
					       .until_ns = sample->ts_ns,
					       .count = 1,
					       .cpu = WL_MAX(sample->cpu, 0) });
}

/* Returns 1 with an event, 0 if the sample makes none, or -ENOMEM. */
static int make_event(struct wl_perf_source *perf, const struct wl_perf_sample *sample)
{
	struct wl_perf_file *file = &perf->file;
	struct wl_event *event = &perf->event;
	int ret = 0;

	if (!sample->attr->decodes)
		*event = (struct wl_event){ .kind = WL_OTHER,
					    .tid = wl_perf_tasks_tid(&file->tasks, sample->tid),
					    .name = sample->attr->name };
	else if (sample->raw.left < WL_RECORD_MIN_BYTES)
		ret = -EBADMSG;
	else
		ret = wl_decode(file->decoder, sample->raw.at, sample->raw.left, event);
	if (unlikely(ret == -EBADMSG)) {
		make_unreadable(perf, sample);
		return 1;
	}
	if (!ret && file->per_task)
		ret = wl_perf_is_twin(&perf->woken, event, sample->raw);
	if (ret)
		return WL_MIN(ret, 0);
	event->ts_ns = sample->ts_ns;
	event->cpu = WL_MAX(sample->cpu, 0);
	/* A tracepoint runs with preemption off. ftrace takes that off the count; perf does not. */
	if (event->preempt_count)
		event->preempt_count--;
	if (!event->comm)
		event->comm = wl_perf_tasks_comm(&file->tasks, sample->tid);
	if (sample->chain.left)
		event->stack =
			(struct wl_stack){ perf->ips, wl_perf_kernel_chain(sample, perf->ips) };
	if (event->kind == WL_SWITCH && event->sched_switch.prev_state != 'R' &&
	    kinds_wanted_at(perf, sample->ts_ns) & WL_KIND(WL_USER_STACK))
		return wl_perf_user_stack(file, sample, &event->user_stack) ?: 1;
	return 1;
}

static bool wants_user_stacks(const struct wl_query *query)
{
	return (query->kinds | query->kinds_in_ranges) & WL_KIND(WL_USER_STACK);
}

static int use_item(struct wl_perf_source *perf)
{
	const struct wl_perf_item *item = perf->item;

	perf->item_is_used = true;
	if (item->record.type != PERF_RECORD_SAMPLE && wants_user_stacks(perf->query) &&
	    wl_perf_user_record(&perf->file, &item->record))
		return -ENOMEM;
	if (item->record.type != PERF_RECORD_SAMPLE)
		return wl_perf_tasks_record(&perf->file.tasks, &item->record,
					    &perf->file.trace->strings);
	perf->samples++;
	return is_wanted(perf, &item->sample) ? make_event(perf, &item->sample) : 0;
}

/* A gap starts at the last sample before it, and follows that sample. */
static bool gap_is_due(const struct wl_perf_source *perf)
{
	const struct wl_perf_loss *loss = &perf->file.loss;

	return perf->next_gap < loss->gaps.count &&
	       (!perf->item || loss->gaps.items[perf->next_gap].from_ns < perf->item->sample.ts_ns);
}

static int step(struct wl_perf_source *perf)
{
	int ret = 0;

	while (!ret) {
		if (perf->item_is_used) {
			perf->item = NULL;
			perf->item_is_used = false;
			ret = wl_perf_order_next(&perf->order, &perf->item);
			if (ret < 0)
				break;
		}
		if (unlikely(gap_is_due(perf))) {
			make_lost(perf, &perf->file.loss.gaps.items[perf->next_gap++]);
			return 1;
		}
		if (!perf->item)
			return 0;
		ret = use_item(perf);
	}
	return ret;
}

static int next(struct wl_source *source, const struct wl_event **event, struct wl_error *error)
{
	struct wl_perf_source *perf = perf_of(source);
	const char *name = perf->file.input.name;
	int ret = step(perf);

	*event = &perf->event;
	source->events = perf->samples + perf->order.skipped;
	source->bytes_done = perf->order.bytes_done;
	if (likely(ret >= 0))
		return ret;
	if (ret == -E2BIG)
		return wl_fail(
			error, E2BIG,
			"%s: its records are so far out of order that sorting them takes over "
			"%" PRIu64 " MiB; sort it with `perf inject -b`",
			name, WL_PERF_MAX_WINDOW_BYTES >> 20);
	if (ret == -EIO)
		return wl_fail(error, EIO, "%s: changed while being read; try again", name);
	return wl_fail_memory(error);
}

static void emit_number(const char *name, uint64_t number, wl_field_fn emit, void *context)
{
	emit(&(struct wl_field){ .name = name, .type = WL_FIELD_UNSIGNED, .number = number },
	     context);
}

static void fields(struct wl_source *source, const struct wl_event *event, wl_field_fn emit,
		   void *context)
{
	struct wl_perf_source *perf = perf_of(source);
	const struct wl_perf_sample *sample;

	if (event->kind == WL_LOST)
		return;
	sample = &perf->item->sample;
	if (sample->attr->decodes) {
		wl_decode_fields(perf->file.decoder, emit, context);
		return;
	}
	/* The address and period of a trace event say nothing. */
	if (sample->attr->type == PERF_TYPE_TRACEPOINT)
		return;
	if (sample->attr->sample_type & PERF_SAMPLE_IP)
		emit_number("ip", sample->ip, emit, context);
	if (sample->attr->sample_type & PERF_SAMPLE_PERIOD)
		emit_number("period", sample->period, emit, context);
}

static void close_source(struct wl_source *source)
{
	struct wl_perf_source *perf = perf_of(source);
	struct wl_perf_file *file = &perf->file;

	wl_perf_order_reset(&perf->order);
	wl_map_free(&perf->woken);
	wl_perf_tasks_free(&file->tasks);
	wl_map_free(&file->deferred);
	wl_unwinder_free(&file->unwinder);
	wl_perf_loss_free(&file->loss);
	wl_vec_free(&file->runs);
	wl_perf_attrs_free(&file->attrs);
	wl_decoder_free(file->decoder);
	wl_input_close_spool(&file->spool);
	wl_input_close(&file->input);
	free(perf);
}

const struct wl_source_ops wl_perf_source_ops = {
	.start = start,
	.next = next,
	.fields = fields,
	.close = close_source,
};
