// SPDX-License-Identifier: LGPL-2.1-or-later
#include "summary/sleep_rows.h"

#include <errno.h>
#include <string.h>

struct share {
	struct wl_waker_share sum; /* with the waker's stack at the longest sleep that it ended */
	uint64_t max_ns;
	const struct wl_task *task;
	struct share *next;
};

struct row {
	struct wl_sleep_row sum; /* its chain is ours, and it has no wakers yet */
	const struct wl_task *task;
	struct share *shares;
};

struct key {
	const void *owner, *first, *second;
	uint64_t tag;
};

/* The entry under @key, which is zeroed if it is new. NULL when out of memory. */
static void *entry_for(struct wl_sleep_rows *rows, struct key key, size_t size)
{
	const void *interned = wl_intern(&rows->keys, &key, sizeof(key));
	void *entry = wl_map_get(&rows->by_key, (uintptr_t)interned);

	if (entry || !interned)
		return entry;
	entry = wl_arena_zalloc(&rows->keys.arena, size);
	return entry && !wl_map_put(&rows->by_key, (uintptr_t)interned, entry) ? entry : NULL;
}

static int add_share(struct wl_sleep_rows *rows, struct row *row, const struct wl_sleep *sleep,
		     uint64_t ns)
{
	const struct wl_waker *waker = &sleep->chain[0].waker;
	struct share *share = entry_for(
		rows, (struct key){ row, sleep->waker, waker->what, waker->kind }, sizeof(*share));

	if (!share)
		return -ENOMEM;
	if (!share->sum.count++) {
		share->task = sleep->waker;
		share->next = row->shares;
		row->shares = share;
	}
	share->sum.total_ns += ns;
	if (ns >= share->max_ns) {
		share->max_ns = ns;
		share->sum.waker = *waker;
	}
	return 0;
}

static int set_longest(struct wl_sleep_row *sum, const struct wl_sleep *sleep, uint64_t ns)
{
	size_t size = sleep->chain_length * sizeof(*sum->chain);
	struct wl_wake_link *chain = realloc(sum->chain, size);

	if (!chain)
		return -ENOMEM;
	sum->chain = memcpy(chain, sleep->chain, size);
	sum->chain_length = sleep->chain_length;
	sum->max_ns = ns;
	return 0;
}

int wl_sleep_rows_add(struct wl_sleep_rows *rows, const struct wl_sleep *sleep)
{
	const struct wl_wake_link *link = &sleep->chain[0];
	uint64_t ns = link->end_ns - link->start_ns;
	struct row *row = entry_for(
		rows, (struct key){ sleep->task, link->stack, link->user_stack, link->state },
		sizeof(*row));

	if (!row)
		return -ENOMEM;
	if (!row->task) {
		struct row **slot = wl_vec_add(&rows->rows);

		if (!slot)
			return -ENOMEM;
		*slot = row;
		row->task = sleep->task;
		row->sum.state = link->state;
		row->sum.stack = link->stack;
		row->sum.user_stack = link->user_stack;
	}
	if ((!row->sum.count++ || ns > row->sum.max_ns) && set_longest(&row->sum, sleep, ns))
		return -ENOMEM;
	row->sum.total_ns += ns;
	row->sum.iowait_ns += sleep->iowait ? ns : 0;
	return add_share(rows, row, sleep, ns);
}

static int by_share(const void *a, const void *b)
{
	const struct wl_waker_share *left = a, *right = b;

	if (left->total_ns != right->total_ns)
		return WL_ORDER(right->total_ns, left->total_ns);
	return WL_ORDER(left->waker.task.tid, right->waker.task.tid);
}

static int by_total(const void *a, const void *b)
{
	const struct wl_sleep_row *left = a, *right = b;

	if (left->total_ns != right->total_ns)
		return WL_ORDER(right->total_ns, left->total_ns);
	if (left->task.tid != right->task.tid)
		return WL_ORDER(left->task.tid, right->task.tid);
	return WL_ORDER(left->chain->start_ns, right->chain->start_ns);
}

/* A perf.data gives a task's id in its namespace only once the task has run. */
static void complete_id(const struct wl_trace *trace, struct wl_task_id *task)
{
	wl_trace_describe(trace, task);
}

static int collect_row(const struct row *row, const struct wl_trace *trace,
		       struct wl_sleeps *sleeps)
{
	struct wl_sleep_row *out = wl_vec_add(&sleeps->rows);

	if (!out)
		return -ENOMEM;
	*out = row->sum;
	out->task = row->task->id;
	complete_id(trace, &out->task);
	out->chain = wl_arena_copy(&sleeps->stacks.arena, out->chain,
				   out->chain_length * sizeof(*out->chain));
	if (!out->chain)
		return -ENOMEM;
	for (unsigned int i = 0; i < out->chain_length; i++)
		complete_id(trace, &out->chain[i].waker.task);
	for (const struct share *share = row->shares; share; share = share->next) {
		struct wl_waker_share *copy = wl_vec_add(&out->wakers);

		if (!copy)
			return -ENOMEM;
		*copy = share->sum;
		if (share->task)
			copy->waker.task = share->task->id;
		complete_id(trace, &copy->waker.task);
	}
	wl_vec_sort(&out->wakers, by_share);
	sleeps->has_stacks |= out->stack->depth > 0;
	sleeps->has_user_stacks |= out->user_stack->depth > 0;
	return 0;
}

int wl_sleep_rows_collect(const struct wl_sleep_rows *rows, const struct wl_trace *trace,
			  struct wl_sleeps *sleeps)
{
	wl_vec_for_each(row, &rows->rows)
		if ((*row)->task->selected && collect_row(*row, trace, sleeps))
			return -ENOMEM;
	wl_vec_sort(&sleeps->rows, by_total);
	return 0;
}

void wl_sleep_rows_free(struct wl_sleep_rows *rows)
{
	wl_vec_for_each(row, &rows->rows)
		free((*row)->sum.chain);
	wl_vec_free(&rows->rows);
	wl_map_free(&rows->by_key);
	wl_pool_free(&rows->keys);
}
