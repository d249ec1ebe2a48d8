// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * From outside a container, /proc gives both ids. From inside, no file does; but a perf sample of
 * a tracepoint holds the recorder's id of the current task beside the initial one. A running task
 * soon meets a switch or a timer. For a sleeping one, reading /proc/TID/syscall fires
 * sched_wait_task, which names it, and leaves it asleep.
 */
#include "record/pidns.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "proc/system.h"
#include "proc/tasks.h"
#include "record/perf_watch.h"
#include "tracefs/files.h"

#define RING_BYTES ((size_t)256 * 1024)
#define ROUND_US 2000
/* How many rounds to wait for the task that was asked for, and for any other. */
#define PATIENT_ROUNDS 1000
#define BRIEF_ROUNDS 5
#define WAIT_TASK "sched/sched_wait_task"

struct survey {
	struct wl_pidns *pidns;
	struct wl_perf_watch watch;
	unsigned int wait_task_type;
	size_t waited_for_offset;
	int wanted;
	int poked;
	bool wanted_exists, all_known;
};

static int take_sample(const struct wl_watched_record *record, void *context)
{
	const struct wl_watched_sample *sample = (const void *)record->header;
	struct survey *survey = context;
	int root, own;

	if (record->header->type != PERF_RECORD_SAMPLE || sample->tid <= 0)
		return 0;
	root = sample->common_pid;
	own = sample->tid;
	if (sample->common_type == survey->wait_task_type && own == gettid() && survey->poked) {
		memcpy(&root, wl_watched_fields(sample) + survey->waited_for_offset, sizeof(root));
		own = survey->poked;
	}
	return root > 0 ? wl_map_put(&survey->pidns->by_own, own, (void *)(uintptr_t)root) : 0;
}

static int poke_thread(const struct wl_proc_task *task, void *context)
{
	struct survey *survey = context;
	char path[96], line[8];
	int ret;

	survey->wanted_exists |= task->tid == survey->wanted;
	if (wl_map_get(&survey->pidns->by_own, task->tid))
		return 0;
	snprintf(path, sizeof(path), "%s/syscall", task->directory);
	wl_read_line(path, line, sizeof(line));
	survey->poked = task->tid;
	ret = wl_perf_watch_drain(&survey->watch);
	survey->poked = 0;
	survey->all_known &= wl_map_get(&survey->pidns->by_own, task->tid) != NULL;
	return ret;
}

static int watch_event(struct wl_perf_watch *watch, const char *event)
{
	return wl_perf_watch_tracepoint(watch, event, NULL, (struct perf_event_attr){ 0 },
					RING_BYTES);
}

static bool is_done(const struct survey *survey, int round)
{
	if (survey->wanted_exists && !wl_map_get(&survey->pidns->by_own, survey->wanted))
		return round >= PATIENT_ROUNDS;
	return survey->all_known || round >= BRIEF_ROUNDS;
}

/* Adds the living tasks to @by_own. Returns 0, or -ESRCH if @wanted is not 0 and not among them. */
static int survey_tasks(struct wl_pidns *pidns, int wanted)
{
	struct survey survey = { .pidns = pidns,
				 .watch = { .take = take_sample, .context = &survey },
				 .wait_task_type = wl_event_id(NULL, WAIT_TASK),
				 .waited_for_offset = wl_event_field_offset(WAIT_TASK, "pid"),
				 .wanted = wanted };
	int ret = watch_event(&survey.watch, WAIT_TASK);

	if (!ret)
		ret = watch_event(&survey.watch, "sched/sched_switch");
	if (!ret)
		ret = watch_event(&survey.watch, "timer/hrtimer_expire_entry");
	for (int round = 0; !ret && !is_done(&survey, round); round++) {
		usleep(ROUND_US);
		survey.all_known = true;
		survey.wanted_exists = false;
		ret = wl_perf_watch_drain(&survey.watch);
		if (!ret)
			ret = wl_proc_for_all_threads(poke_thread, &survey);
	}
	wl_perf_watch_close(&survey.watch);
	if (ret || !wanted || wl_map_get(&pidns->by_own, wanted))
		return ret;
	return survey.wanted_exists ? -ETIMEDOUT : -ESRCH;
}

int wl_pidns_fail(struct wl_error *error, int code)
{
	return wl_fail(error, code,
		       "cannot tell the kernel's ids for the tasks of this pid namespace: "
		       "perf_event_open: %s; allow it (CAP_PERFMON), or record from the host",
		       strerror(code));
}

int wl_pidns_root_tid(struct wl_pidns *pidns, int tid, struct wl_error *error)
{
	int ret;

	if (wl_in_initial_pid_namespace())
		return tid;
	ret = wl_map_get(&pidns->by_own, tid) ? 0 : survey_tasks(pidns, tid);
	if (wl_pidns_known_tid(pidns, tid))
		return wl_pidns_known_tid(pidns, tid);
	if (!ret || ret == -ESRCH)
		return wl_fail(error, ESRCH,
			       "no thread %d in this pid namespace; `ps -eL` lists them", tid);
	if (ret == -ETIMEDOUT)
		return wl_fail(
			error, ETIMEDOUT,
			"cannot tell the kernel's id for thread %d of this pid namespace; give "
			"its name, or record from the host",
			tid);
	return wl_pidns_fail(error, -ret);
}

int wl_pidns_survey(struct wl_pidns *pidns, struct wl_error *error)
{
	int ret;

	/* Ids are reused, so it starts afresh. */
	wl_pidns_free(pidns);
	ret = survey_tasks(pidns, 0);
	return ret ? wl_pidns_fail(error, -ret) : 0;
}

int wl_pidns_known_tid(const struct wl_pidns *pidns, int tid)
{
	return (int)(uintptr_t)wl_map_get(&pidns->by_own, tid);
}

void wl_pidns_free(struct wl_pidns *pidns)
{
	wl_map_free(&pidns->by_own);
}
