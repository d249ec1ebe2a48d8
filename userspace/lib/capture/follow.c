// SPDX-License-Identifier: LGPL-2.1-or-later
#include "capture/follow.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "capture/watch_filter.h"

#define FORK_EVENT "sched/sched_process_fork"

/*
 * Either list follows forks. That of the function tracer, which is not even run here, is looked up
 * once per switch; that of the events, at several points of each switch and wake-up.
 */
static int open_instance(struct wl_follow *follow, struct wl_error *error)
{
	struct wl_instance *instance = &follow->instance;
	int ret = wl_instance_create(instance, error);
	bool cheap = !ret && wl_instance_has(instance, "set_ftrace_pid");
	const char *const settings[][2] = {
		{ "buffer_size_kb", "8" },
		{ cheap ? "options/function-fork" : "options/event-fork", "1" },
		{ "events/" FORK_EVENT "/enable", "1" },
		{ "tracing_on", "1" },
	};

	follow->fork_fd = -1;
	follow->list = cheap ? "set_ftrace_pid" : "set_event_pid";
	if (!ret && wl_instance_has(instance, "buffer_percent"))
		ret = wl_instance_write(instance, "buffer_percent", error, "0");
	for (size_t i = 0; !ret && i < ARRAY_SIZE(settings); i++)
		ret = wl_instance_write(instance, settings[i][0], error, "%s", settings[i][1]);
	if (ret)
		return ret;
	follow->fork_fd = wl_instance_open(instance, "trace_pipe", O_RDONLY | O_NONBLOCK, error);
	return WL_MIN(follow->fork_fd, 0);
}

int wl_follow_add(struct wl_follow *follow, int tid, struct wl_error *error)
{
	int ret = follow->instance.tracefs ? 0 : open_instance(follow, error);

	return ret ? ret : wl_instance_write(&follow->instance, follow->list, error, "%d", tid);
}

/* If this fails, the reader is woken for the wrong forks, and finds the others at its next look. */
void wl_follow_aim(const struct wl_follow *follow)
{
	const struct wl_watched parents = { .tids = follow->tids.items,
					    .tid_count = follow->tids.count };
	char *filter = wl_watch_filter(&parents, "parent_pid", "parent_comm");
	struct wl_error ignored;

	if (filter && follow->instance.tracefs)
		wl_event_write(&follow->instance, FORK_EVENT, "filter", &ignored, "%s", filter);
	free(filter);
}

/* The events only serve to wake the reader. A storm of forks must not keep it here. */
static void drop_fork_events(const struct wl_follow *follow)
{
	char text[4096];

	for (int i = 0; i < 64 && read(follow->fork_fd, text, sizeof(text)) > 0; i++)
		continue;
}

int wl_follow_refresh(struct wl_follow *follow)
{
	size_t count = 0;
	char *text, *end;
	int changed = 0;

	if (!follow->instance.tracefs)
		return 0;
	drop_fork_events(follow);
	text = wl_instance_read(&follow->instance, follow->list);
	for (const char *at = text; at; at = end) {
		int tid = (int)strtol(at, &end, 10);

		if (end == at)
			break;
		if (count == follow->tids.count && !wl_vec_add(&follow->tids)) {
			changed = -ENOMEM;
			break;
		}
		changed |= follow->tids.items[count] != tid;
		follow->tids.items[count++] = tid;
	}
	changed |= count != follow->tids.count;
	follow->tids.count = count;
	free(text);
	return changed;
}

int wl_follow_close(struct wl_follow *follow, struct wl_error *error)
{
	if (follow->instance.tracefs && follow->fork_fd >= 0)
		close(follow->fork_fd);
	wl_vec_free(&follow->tids);
	return wl_instance_destroy(&follow->instance, error);
}
