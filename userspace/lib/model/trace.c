// SPDX-License-Identifier: LGPL-2.1-or-later
#include "model/trace.h"

#include <errno.h>
#include <string.h>

#define EVENTS_PER_PROGRESS 4096

struct wl_trace *wl_trace_beside(const struct wl_trace *lender)
{
	struct wl_trace *trace = calloc(1, sizeof(*trace));

	if (!trace)
		return NULL;
	trace->first_ns = WL_UNKNOWN;
	trace->borrows_symbols = lender;
	trace->symbols = lender ? lender->symbols : wl_symbols_new();
	if (trace->symbols)
		return trace;
	free(trace);
	return NULL;
}

struct wl_trace *wl_trace_new(void)
{
	return wl_trace_beside(NULL);
}

void wl_trace_close(struct wl_trace *trace)
{
	if (!trace)
		return;
	if (trace->source)
		trace->source->ops->close(trace->source);
	if (!trace->borrows_symbols)
		wl_symbols_free(trace->symbols);
	wl_pool_free(&trace->strings);
	wl_notes_free(&trace->warnings);
	wl_notes_free(&trace->damage);
	wl_vec_free(&trace->facts);
	wl_map_free(&trace->comms);
	wl_map_free(&trace->ns_tids);
	wl_map_free(&trace->pids);
	wl_map_free(&trace->cgroups);
	free(trace);
}

static void take_count(struct wl_trace *trace, const struct wl_event *event)
{
	trace->kinds |= WL_KIND(event->kind);
	trace->first_ns = WL_MIN(trace->first_ns, event->ts_ns);
	trace->last_ns = WL_MAX(trace->last_ns, event->ts_ns);
	if (unlikely(event->kind == WL_LOST)) {
		trace->loss = true;
		if (event->lost.count != WL_UNKNOWN)
			trace->lost_in_pass += event->lost.count;
	}
	if (unlikely(++trace->yielded % EVENTS_PER_PROGRESS == 0) && trace->progress)
		trace->progress(trace);
}

int wl_trace_walk(struct wl_trace *trace, const struct wl_query *query, wl_event_fn visit,
		  void *context, struct wl_error *error)
{
	struct wl_source *source = trace->source;
	const struct wl_event *event;
	int ret;

	trace->passes++;
	trace->lost_in_pass = 0;
	ret = source->ops->start(source, query, error);
	while (!ret && (ret = source->ops->next(source, &event, error)) > 0) {
		take_count(trace, event);
		ret = visit(event, context);
	}
	if (wl_symbols_were_missed(trace->symbols))
		wl_note(&trace->warnings, "the trace has no kernel symbols; give the traced "
					  "machine's /proc/kallsyms with --kallsyms");
	trace->events = WL_MAX(trace->events, source->events);
	trace->lost_events = WL_MAX(trace->lost_events, trace->lost_in_pass);
	return ret == -ENOMEM ? wl_fail_memory(error) : WL_MIN(ret, 0);
}

int wl_trace_add_fact(struct wl_trace *trace, const char *key, const char *value)
{
	struct wl_fact fact = { wl_intern_string(&trace->strings, key),
				wl_intern_string(&trace->strings, value) };
	struct wl_fact *slot = fact.key && fact.value ? wl_vec_add(&trace->facts) : NULL;

	if (!slot)
		return -ENOMEM;
	*slot = fact;
	return 0;
}

const char *wl_trace_fact(const struct wl_trace *trace, const char *key)
{
	wl_vec_for_each(fact, &trace->facts)
		if (!strcmp(fact->key, key))
			return fact->value;
	return NULL;
}

int wl_trace_set_comm(struct wl_trace *trace, int tid, const char *comm, size_t length)
{
	const void *copy =
		wl_intern(&trace->strings, comm, strnlen(comm, WL_MIN(length, WL_COMM_SIZE - 1)));

	return copy ? wl_map_put(&trace->comms, tid, (void *)copy) : -ENOMEM;
}

bool wl_trace_has_flag(const struct wl_trace *trace, const char *key)
{
	const char *value = wl_trace_fact(trace, key);

	return value && !strcmp(value, "1");
}

bool wl_trace_is_gated(const struct wl_trace *trace)
{
	const char *gate = wl_trace_fact(trace, WL_FACT_GATE);

	return gate && !strcmp(gate, "all");
}

bool wl_trace_is_about_block(const struct wl_trace *trace)
{
	return wl_trace_has_flag(trace, WL_FACT_BLOCKED) && wl_trace_fact(trace, WL_FACT_FROZEN_BY);
}

const char *wl_trace_comm(const struct wl_trace *trace, int tid)
{
	return wl_map_get(&trace->comms, tid);
}

/* An id stands in a map as the value itself, so that forgetting it leaves nothing behind. */
static int put_id(struct wl_map *map, int tid, int id)
{
	return id > 0 ? wl_map_put(map, tid, (void *)(uintptr_t)id) : 0;
}

static int get_id(const struct wl_map *map, int tid)
{
	return (int)(uintptr_t)wl_map_get(map, tid);
}

int wl_trace_set_ns_tid(struct wl_trace *trace, int tid, int ns_tid)
{
	return put_id(&trace->ns_tids, tid, ns_tid);
}

int wl_trace_ns_tid(const struct wl_trace *trace, int tid)
{
	int ns_tid = get_id(&trace->ns_tids, tid);

	return ns_tid != tid ? ns_tid : 0;
}

int wl_trace_set_process(struct wl_trace *trace, int tid, int pid)
{
	return put_id(&trace->pids, tid, pid);
}

int wl_trace_set_cgroup(struct wl_trace *trace, int tid, const char *path)
{
	const char *copy = wl_intern_string(&trace->strings, path);

	return copy ? wl_map_put(&trace->cgroups, tid, (void *)copy) : -ENOMEM;
}

void wl_trace_forget_task(struct wl_trace *trace, int tid)
{
	wl_map_remove(&trace->comms, tid);
	wl_map_remove(&trace->ns_tids, tid);
	wl_map_remove(&trace->pids, tid);
	wl_map_remove(&trace->cgroups, tid);
}

void wl_trace_describe(const struct wl_trace *trace, struct wl_task_id *task)
{
	if (task->tid <= 0)
		return;
	task->ns_tid = wl_trace_ns_tid(trace, task->tid);
	task->pid = get_id(&trace->pids, task->tid);
	task->cgroup = wl_map_get(&trace->cgroups, task->tid);
	task->process = NULL;
	if (!task->pid)
		return;
	if (!task->cgroup)
		task->cgroup = wl_map_get(&trace->cgroups, task->pid);
	task->process =
		task->pid == task->tid && task->comm ? task->comm : wl_trace_comm(trace, task->pid);
}
