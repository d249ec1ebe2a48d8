// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/shortlist.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"

void wl_candidate_set(struct wl_candidate *candidate, const struct wl_task *task,
		      const struct wl_bounds *bounds)
{
	candidate->task = task;
	candidate->bounds = *bounds;
	candidate->bounds.wait = NULL;
	candidate->bounds.name = NULL;
	candidate->has_wait = bounds->wait;
	candidate->reported = false;
	if (bounds->wait)
		candidate->wait = *bounds->wait;
	wl_copy_text(candidate->name, sizeof(candidate->name), bounds->name ?: "",
		     bounds->name ? strlen(bounds->name) : 0);
}

struct wl_window wl_candidate_window(const struct wl_candidate *candidate)
{
	const struct wl_bounds *bounds = &candidate->bounds;
	struct wl_window window = { .kind = bounds->kind,
				    .task = candidate->task->id,
				    .start_ns = bounds->start_ns,
				    .end_ns = bounds->end_ns,
				    .duration_ns = wl_bounds_ns(bounds),
				    .runnable_ns = bounds->runnable_ns,
				    .cpu = bounds->cpu,
				    .prio = bounds->prio,
				    .base_prio = bounds->base_prio,
				    .open = bounds->open,
				    .reported = candidate->reported,
				    .has_wait = candidate->has_wait };

	if (candidate->has_wait)
		window.wait = candidate->wait;
	memcpy(window.name, candidate->name, sizeof(window.name));
	return window;
}

int wl_shortlist_offer(struct wl_shortlist *list, const struct wl_task *task,
		       const struct wl_bounds *bounds, unsigned int rank,
		       struct wl_candidate **added)
{
	size_t place = list->best.count;

	for (; place; place--) {
		const struct wl_candidate *above = &list->best.items[place - 1];

		if (above->rank > rank ||
		    (above->rank == rank && wl_bounds_ns(&above->bounds) >= wl_bounds_ns(bounds)))
			break;
	}
	if (place == list->limit)
		return 0;
	if (list->best.count < list->limit && !wl_vec_add(&list->best))
		return -ENOMEM;
	memmove(&list->best.items[place + 1], &list->best.items[place],
		(list->best.count - 1 - place) * sizeof(struct wl_candidate));
	wl_candidate_set(&list->best.items[place], task, bounds);
	list->best.items[place].rank = rank;
	if (added)
		*added = &list->best.items[place];
	return 0;
}

void wl_shortlist_remove(struct wl_shortlist *list, const struct wl_task *task, uint64_t running_ns)
{
	wl_vec_for_each(candidate, &list->best) {
		if (candidate->task != task || candidate->bounds.running_ns != running_ns)
			continue;
		list->best.count--;
		memmove(candidate, candidate + 1,
			(list->best.items + list->best.count - candidate) * sizeof(*candidate));
		return;
	}
}
