// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/merge.h"

#include <errno.h>
#include <string.h>

#include "base/heap.h"

struct member {
	struct wl_source *source;
	const struct wl_event *head;
	struct wl_map gives; /* by the address of an event's name: those that it is first to have */
	uint64_t repeats;    /* how many of its events are of other types */
	uint64_t first_ns, last_ns;
};

struct merge {
	struct wl_source source;
	struct wl_heap heap;
	struct member *current; /* whose event was yielded last */
	size_t count;
	struct member members[];
};

static struct merge *merge_of(struct wl_source *source)
{
	return container_of(source, struct merge, source);
}

static int advance(struct member *member, struct wl_error *error)
{
	struct wl_source *source = member->source;
	int ret;

	/* Losses in a file that gives nothing take nothing away. */
	if (!member->gives.count)
		return 0;
	do
		ret = source->ops->next(source, &member->head, error);
	while (ret > 0 && member->head->kind != WL_LOST &&
	       !wl_map_get(&member->gives, (uintptr_t)member->head->name));
	return ret;
}

static int merge_start(struct wl_source *source, const struct wl_query *query,
		       struct wl_error *error)
{
	struct merge *merge = merge_of(source);
	int ret = 0;

	wl_heap_clear(&merge->heap);
	merge->current = NULL;
	for (size_t i = 0; i < merge->count && !ret; i++) {
		struct member *member = &merge->members[i];

		ret = member->source->ops->start(member->source, query, error);
		if (!ret)
			ret = advance(member, error);
		if (ret > 0)
			ret = wl_heap_push(&merge->heap, member->head->ts_ns, i, member);
	}
	return ret;
}

static void add_up_progress(struct merge *merge)
{
	merge->source.events = merge->source.bytes_done = 0;
	for (size_t i = 0; i < merge->count; i++) {
		const struct member *member = &merge->members[i];
		uint64_t events = member->source->events;

		merge->source.events += events - WL_MIN(events, member->repeats);
		merge->source.bytes_done += member->source->bytes_done;
	}
}

static int merge_next(struct wl_source *source, const struct wl_event **event,
		      struct wl_error *error)
{
	struct merge *merge = merge_of(source);
	const struct wl_heap_entry *top;

	if (merge->current) {
		int ret = advance(merge->current, error);

		if (ret < 0)
			return ret;
		if (ret)
			wl_heap_rekey(&merge->heap, merge->current->head->ts_ns);
		else
			wl_heap_pop(&merge->heap);
	}
	add_up_progress(merge);
	top = wl_heap_top(&merge->heap);
	merge->current = top ? top->value : NULL;
	if (top)
		*event = merge->current->head;
	return !!top;
}

static void merge_fields(struct wl_source *source, const struct wl_event *event, wl_field_fn emit,
			 void *context)
{
	struct wl_source *from = merge_of(source)->current->source;

	from->ops->fields(from, event, emit, context);
}

static void free_merge(struct merge *merge)
{
	for (size_t i = 0; i < merge->count; i++)
		wl_map_free(&merge->members[i].gives);
	wl_heap_free(&merge->heap);
	free(merge);
}

static void merge_close(struct wl_source *source)
{
	struct merge *merge = merge_of(source);

	for (size_t i = 0; i < merge->count; i++)
		merge->members[i].source->ops->close(merge->members[i].source);
	free_merge(merge);
}

static const struct wl_source_ops merge_ops = { merge_start, merge_next, merge_fields,
						merge_close };

struct survey {
	struct wl_trace *trace;
	struct wl_map owners;	/* members, by interned type */
	struct wl_map repeated; /* by the address of an event's name */
	struct member *has_calls;
};

/* Some text leaves out the system of an event. */
static const char *type_of(struct wl_trace *trace, const struct wl_event *event)
{
	const char *colon = strchr(event->name, ':');

	return wl_intern_string(&trace->strings, colon ? colon + 1 : event->name);
}

static int survey_event(struct survey *survey, struct member *member, const struct wl_event *event)
{
	uintptr_t name = (uintptr_t)event->name, type;
	struct member *owner;

	member->first_ns = WL_MIN(member->first_ns, event->ts_ns);
	member->last_ns = event->ts_ns;
	if (event->kind == WL_LOST || wl_map_get(&member->gives, name))
		return 0;
	if (wl_map_get(&survey->repeated, name)) {
		member->repeats++;
		return 0;
	}
	type = (uintptr_t)type_of(survey->trace, event);
	if (!type)
		return -ENOMEM;
	owner = wl_map_get(&survey->owners, type);
	/* Returns make sense only beside their own calls. */
	if (event->kind == WL_RETURN && survey->has_calls && survey->has_calls != member)
		owner = survey->has_calls;
	if (owner && owner != member) {
		member->repeats++;
		return wl_map_put(&survey->repeated, name, owner);
	}
	if (WL_KIND(event->kind) & WL_CALL_KINDS)
		survey->has_calls = member;
	if (wl_map_put(&survey->owners, type, member))
		return -ENOMEM;
	return wl_map_put(&member->gives, name, member);
}

static int survey_member(struct survey *survey, struct member *member, struct wl_error *error)
{
	static const struct wl_query everything = { .kinds = WL_ALL_KINDS };
	struct wl_source *source = member->source;
	int ret = source->ops->start(source, &everything, error);
	const struct wl_event *event;

	member->first_ns = WL_UNKNOWN;
	while (!ret && (ret = source->ops->next(source, &event, error)) > 0)
		ret = survey_event(survey, member, event);
	return ret == -ENOMEM ? wl_fail_memory(error) : ret;
}

static void join(struct merge *merge, struct wl_trace *trace, size_t index,
		 const char *const *names)
{
	const struct member *member = &merge->members[index], *first = &merge->members[0];
	const struct wl_source *from = member->source;
	struct wl_source *to = &merge->source;

	to->cpus = WL_MAX(to->cpus, from->cpus);
	if (!to->clock)
		to->clock = from->clock;
	if (!member->gives.count) {
		wl_note(&trace->warnings,
			"%s adds nothing: an event type comes from the first file that has it",
			names[index]);
		return;
	}
	to->bytes_total += from->bytes_total;
	to->covered_from_ns = WL_MAX(to->covered_from_ns, from->covered_from_ns);
	if (first->gives.count &&
	    (member->first_ns > first->last_ns || member->last_ns < first->first_ns))
		wl_note(&trace->warnings,
			"%s and %s have no time in common; are they from one run, on one clock?",
			names[0], names[index]);
}

int wl_merge_open(struct wl_trace *trace, struct wl_source *const *sources,
		  const char *const *names, size_t count, struct wl_source **merged,
		  struct wl_error *error)
{
	struct merge *merge = calloc(1, sizeof(*merge) + count * sizeof(merge->members[0]));
	struct survey survey = { .trace = trace };
	int ret = 0;

	if (!merge)
		return wl_fail_memory(error);
	merge->count = count;
	merge->source.ops = &merge_ops;
	merge->source.format = sources[0]->format;
	for (size_t i = 0; i < count && !ret; i++) {
		merge->members[i].source = sources[i];
		ret = survey_member(&survey, &merge->members[i], error);
		join(merge, trace, i, names);
	}
	wl_map_free(&survey.owners);
	wl_map_free(&survey.repeated);
	if (ret)
		free_merge(merge);
	else
		*merged = &merge->source;
	return ret;
}
