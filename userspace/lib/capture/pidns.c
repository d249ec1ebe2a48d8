// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * From outside a container, /proc gives both ids. From inside, no file does; but a perf sample of
 * a tracepoint holds the recorder's id of the current task beside the initial one. A running task
 * soon meets a switch or a timer. For a sleeping one, reading /proc/TID/syscall fires
 * sched_wait_task, which names it, and leaves it asleep.
 */
#include "capture/pidns.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "capture/names.h"
#include "capture/proc_tasks.h"
#include "unwind/spaces.h"

#define RING_BYTES ((size_t)128 * 1024)
#define ROUND_US 2000
/* How many rounds to wait for the task that was asked for, and for any other. */
#define PATIENT_ROUNDS 1000
#define BRIEF_ROUNDS 5
#define WAIT_TASK_PID_OFFSET 24 /* after the common fields and comm[16] */

struct pair {
	int root, seen;
};

struct survey {
	struct wl_pidns *pidns;
	struct wl_perf_watch watch;
	unsigned int wait_task_type;
	int wanted;
	int poked;
	bool wanted_exists, all_known;
};

static int put_pair(struct wl_map *map, int key, struct pair pair)
{
	struct pair *kept = wl_map_get(map, key);

	if (!kept) {
		kept = malloc(sizeof(*kept));
		if (!kept || wl_map_put(map, key, kept)) {
			free(kept);
			return -ENOMEM;
		}
	}
	*kept = pair;
	return 0;
}

static void free_pairs(struct wl_map *map)
{
	wl_map_for_each(slot, map)
		free(slot->value);
	wl_map_free(map);
}

static const struct wl_perf_sample *sample_of_own_task(const struct wl_perf_record *record)
{
	const struct wl_perf_sample *sample = (const void *)record->header;

	return record->header->type == PERF_RECORD_SAMPLE && sample->tid > 0 ? sample : NULL;
}

static int take_survey_sample(const struct wl_perf_record *record, void *context)
{
	const struct wl_perf_sample *sample = sample_of_own_task(record);
	struct survey *survey = context;
	struct pair pair;

	if (!sample)
		return 0;
	pair = (struct pair){ sample->common_pid, sample->tid };
	if (sample->common_type == survey->wait_task_type && sample->tid == gettid() &&
	    survey->poked) {
		memcpy(&pair.root, (const char *)&sample->common_type + WAIT_TASK_PID_OFFSET,
		       sizeof(pair.root));
		pair.seen = survey->poked;
	}
	return put_pair(&survey->pidns->by_own, pair.seen, pair);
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
				 .watch = { .take = take_survey_sample, .context = &survey },
				 .wait_task_type = wl_tracepoint_id("sched/sched_wait_task"),
				 .wanted = wanted };
	int ret = watch_event(&survey.watch, "sched/sched_wait_task");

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

static int fail_in_container(struct wl_error *error, int code)
{
	return wl_fail(error, code,
		       "cannot tell the kernel's ids for the tasks of this pid namespace: "
		       "perf_event_open: %s; allow it (CAP_PERFMON), or record from the host",
		       strerror(code));
}

int wl_pidns_root_tid(struct wl_pidns *pidns, int tid, struct wl_error *error)
{
	const struct pair *pair;
	int ret;

	if (wl_in_initial_pid_namespace())
		return tid;
	ret = wl_map_get(&pidns->by_own, tid) ? 0 : survey_tasks(pidns, tid);
	pair = wl_map_get(&pidns->by_own, tid);
	if (pair)
		return pair->root;
	if (!ret || ret == -ESRCH)
		return wl_fail(error, ESRCH,
			       "no thread %d in this pid namespace; `ps -eL` lists them", tid);
	if (ret == -ETIMEDOUT)
		return wl_fail(
			error, ETIMEDOUT,
			"cannot tell the kernel's id for thread %d of this pid namespace; give "
			"its name, or record from the host",
			tid);
	return fail_in_container(error, -ret);
}

/* In a container: those that end before the last survey. */
static int take_exit(const struct wl_perf_record *record, void *context)
{
	const struct wl_perf_sample *sample = sample_of_own_task(record);
	struct wl_pidns *pidns = context;

	return sample ? put_pair(&pidns->by_root, sample->common_pid,
				 (struct pair){ sample->common_pid, sample->tid }) :
			0;
}

static int note_thread(const struct wl_proc_task *task, void *context)
{
	struct wl_pidns *pidns = context;

	if (task->inner_tid)
		return put_pair(&pidns->by_root, task->tid,
				(struct pair){ task->tid, task->inner_tid });
	free(wl_map_remove(&pidns->by_root, task->tid));
	return 0;
}

static int note_process(const struct wl_proc_task *process, void *pidns)
{
	return process->inner_tid ? wl_proc_for_each_thread(process, note_thread, pidns) : 0;
}

/* On the host: those that begin after the first look at /proc. */
static int take_fork(const struct wl_perf_record *record, void *pidns)
{
	const struct wl_task_record *fork = (const void *)(record->header + 1);
	struct wl_proc_task task;

	if (record->header->type != PERF_RECORD_FORK || !wl_proc_find_task(fork->tid, &task))
		return 0;
	return note_thread(&task, pidns);
}

int wl_pidns_start(struct wl_pidns *pidns, struct wl_error *error)
{
	struct wl_perf_watch *watch = &pidns->watch;
	int ret;

	pidns->contained = !wl_in_initial_pid_namespace();
	watch->context = pidns;
	if (pidns->contained) {
		watch->take = take_exit;
		ret = watch_event(watch, "sched/sched_process_exit") ?: wl_perf_watch_start(watch);
		return ret ? fail_in_container(error, -ret) : 0;
	}
	watch->take = take_fork;
	watch->yields = true;
	/* Without perf, only a task that both begins and ends meanwhile lacks its second id. */
	ret = wl_perf_watch_tasks(watch, false, RING_BYTES);
	if (wl_proc_for_each_process(note_process, pidns))
		return wl_fail_memory(error);
	if (ret || wl_perf_watch_start(watch))
		wl_perf_watch_close(watch);
	return 0;
}

static int keep_survey(struct wl_pidns *pidns)
{
	wl_map_for_each(slot, &pidns->by_own) {
		const struct pair *pair = slot->value;

		if (put_pair(&pidns->by_root, pair->root, *pair))
			return -ENOMEM;
	}
	return 0;
}

void wl_pidns_stop(struct wl_pidns *pidns, struct wl_facts *facts)
{
	int ret;

	if (pidns->contained) {
		wl_facts_add(facts, WL_FACT_PID_NAMESPACE, "1");
		/* Ids are reused, so the survey starts afresh. Exits are watched until it is done.
		 */
		free_pairs(&pidns->by_own);
		survey_tasks(pidns, 0);
	}
	ret = wl_perf_watch_stop(&pidns->watch);
	if (ret != -ENOMEM)
		ret = pidns->contained ? keep_survey(pidns) :
					 wl_proc_for_each_process(note_process, pidns);
	facts->out_of_memory |= ret == -ENOMEM;
	wl_map_for_each(slot, &pidns->by_root) {
		const struct pair *pair = slot->value;

		wl_facts_add(facts, WL_FACT_NS_TID, "%d:%d", pair->root, pair->seen);
	}
}

int wl_pidns_list(struct wl_pidns *pidns, struct wl_trace *trace, struct wl_error *error)
{
	int ret;

	if (wl_in_initial_pid_namespace())
		ret = wl_proc_for_each_process(note_process, pidns);
	else
		ret = survey_tasks(pidns, 0);
	if (ret && ret != -ENOMEM)
		return fail_in_container(error, -ret);
	if (ret || keep_survey(pidns))
		return wl_fail_memory(error);
	wl_map_for_each(slot, &pidns->by_root) {
		const struct pair *pair = slot->value;

		if (wl_trace_set_ns_tid(trace, pair->root, pair->seen))
			return wl_fail_memory(error);
	}
	return 0;
}

void wl_pidns_free(struct wl_pidns *pidns)
{
	wl_perf_watch_close(&pidns->watch);
	free_pairs(&pidns->by_own);
	free_pairs(&pidns->by_root);
	*pidns = (struct wl_pidns){ 0 };
}
