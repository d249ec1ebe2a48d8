// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/json.h"
#include "render/sleep.h"

static void put_functions(struct json *json, const char *key, const struct wl_sleep_stack *stack)
{
	json_array(json, key);
	for (unsigned int i = 0; i < stack->depth; i++)
		json_string(json, NULL, stack->frames[i].function);
	json_array_end(json);
}

static void put_place(struct json *json, const struct wl_task_id *task,
		      const struct wl_wake_link *sleep)
{
	json_task(json, "task", task);
	json_string(json, "state", (char[]){ sleep->state, '\0' });
	put_functions(json, "stack", sleep->stack);
	put_functions(json, "user_stack", sleep->user_stack);
	json_array(json, "user_lines");
	for (unsigned int i = 0; i < sleep->user_stack->depth; i++)
		json_string(json, NULL, sleep->user_stack->frames[i].location);
	json_array_end(json);
}

static void put_waker(struct json *json, const struct wl_waker *waker)
{
	json_task(json, "task", &waker->task);
	json_string(json, "kind", wl_waker_kind_name(waker->kind));
	json_string(json, "what", waker->what);
	put_functions(json, "stack", waker->stack);
}

static void put_chain(struct json *json, const struct wl_sleep_row *row)
{
	json_array(json, "chain");
	for (unsigned int i = 0; i < row->chain_length; i++) {
		const struct wl_wake_link *link = &row->chain[i];

		json_object(json, NULL);
		put_place(json, i ? &link[-1].waker.task : &row->task, link);
		json_uint(json, "start_ns", link->start_ns);
		json_uint(json, "end_ns", link->end_ns);
		json_object(json, "waker");
		put_waker(json, &link->waker);
		json_object_end(json);
		json_object_end(json);
	}
	json_array_end(json);
}

static void put_row(struct json *json, const struct wl_sleep_row *row)
{
	json_object(json, NULL);
	put_place(json, &row->task, &row->chain[0]);
	json_uint(json, "count", row->count);
	json_uint(json, "total_ns", row->total_ns);
	json_uint(json, "max_ns", row->max_ns);
	json_uint(json, "iowait_ns", row->iowait_ns);
	json_array(json, "wakers");
	wl_vec_for_each(share, &row->wakers) {
		json_object(json, NULL);
		put_waker(json, &share->waker);
		json_uint(json, "count", share->count);
		json_uint(json, "ns", share->total_ns);
		json_object_end(json);
	}
	json_array_end(json);
	put_chain(json, row);
	json_object_end(json);
}

void sleep_print_json(const struct wl_trace *trace, const struct wl_sleeps *sleeps, size_t rows)
{
	struct json json = { .out = stdout };

	json_document(&json, trace, &trace->warnings);
	json_array(&json, "sleeps");
	for (size_t i = 0; i < rows; i++)
		put_row(&json, &sleeps->rows.items[i]);
	json_array_end(&json);
	json_array(&json, "still_asleep");
	wl_vec_for_each(open, &sleeps->open) {
		json_object(&json, NULL);
		put_place(&json, &open->task, &open->sleep);
		json_uint(&json, "start_ns", open->sleep.start_ns);
		json_uint(&json, "open_ns", open->sleep.end_ns - open->sleep.start_ns);
		json_object_end(&json);
	}
	json_array_end(&json);
	json_object_end(&json);
}
