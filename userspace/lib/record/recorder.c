// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/recorder.h"

#include <errno.h>
#include <unistd.h>

#include "proc/resources.h"
#include "proc/system.h"
#include "tracefs/late_timer.h"

#define RECORDING_VERSION "1"
/* Each new task may bring a timer at a new address. Renewing takes a grace period of the kernel. */
#define BIRTHS_TO_RENEW 128
#define SOONEST_RENEWAL_NS (10 * NS_PER_S)
#define LATEST_RENEWAL_NS (300 * NS_PER_S)
/* A file's tables have limits. Past this many, the tasks that have ended are left out. */
#define MOST_TASKS_GONE 250000

static bool has_second_feed(const struct wl_recorder *recorder)
{
	return recorder->options.watches && wl_has_every_call(recorder->options.trace.detail);
}

static int open_feed(struct wl_recorder *recorder, struct wl_feed *feed,
		     const struct wl_trace_options *options, struct wl_error *error)
{
	int ret = wl_feed_open(feed, options, error);

	for (size_t i = 0; i < feed->session.warnings.count; i++)
		wl_note(&recorder->warnings, "%s", feed->session.warnings.texts[i]);
	if (!ret && recorder->options.watches)
		ret = wl_feed_add_rings(feed, feed->session.buffer_bytes, error);
	return ret;
}

static int open_feeds(struct wl_recorder *recorder, struct wl_error *error)
{
	const struct wl_ranking *ranking = &recorder->options.ranking;
	struct wl_trace_options options = recorder->options.trace;
	int ret = 0;

	options.work = ranking->cycles || ranking->span || ranking->chain;
	options.rests = options.work || ranking->blocked;
	options.sleep_stacks |= options.rests;
	options.rt_only = recorder->options.selection->rt;
	options.needs_history = options.rests || ranking->span || options.sleep_stacks;
	if (has_second_feed(recorder)) {
		ret = open_feed(recorder, &recorder->calls, &options, error);
		options.detail = WL_DETAIL_EVENTS;
		options.function_count = 0;
	}
	return ret ?: open_feed(recorder, &recorder->feed, &options, error);
}

static int identify(struct wl_recorder *recorder, struct wl_task_pattern *pattern,
		    struct wl_error *error)
{
	const struct wl_census_task *task;

	if (pattern->kind == WL_BY_CGROUP || wl_parse_tid(pattern->text) <= 0)
		return 0;
	pattern->tid = wl_pidns_root_tid(&recorder->census.pidns, pattern->tid, error);
	if (pattern->tid < 0)
		return pattern->tid;
	task = wl_census_find(&recorder->census, pattern->tid);
	if (pattern->kind == WL_BY_TASK && !task && recorder->options.watches)
		return wl_fail(error, ESRCH,
			       "no thread has the id %s; `ps -eLo tid,comm` lists them",
			       pattern->text);
	if (pattern->kind == WL_BY_PROCESS && (!task || task->pid != task->tid))
		return wl_fail(error, ESRCH, "no process has the id %s; %s", pattern->text,
			       task ? "that is a thread, so give it to --task" :
				      "`ps -e` lists them");
	return 0;
}

static int choose_tasks(struct wl_recorder *recorder, struct wl_error *error)
{
	static const char *const keys[] = { [WL_BY_TASK] = WL_FACT_TASK,
					    [WL_BY_PROCESS] = WL_FACT_PID,
					    [WL_BY_CGROUP] = WL_FACT_CGROUP };
	struct wl_selection *selection = recorder->options.selection;
	int command = recorder->options.command_pid;

	wl_vec_for_each(pattern, &selection->patterns) {
		int ret = identify(recorder, pattern, error);

		if (ret)
			return ret;
		if (pattern->tid == WL_NO_TID)
			wl_facts_add(&recorder->facts, keys[pattern->kind], "%s", pattern->text);
		else
			wl_facts_add(&recorder->facts, keys[pattern->kind], "%d", pattern->tid);
	}
	if (!command || selection->patterns.count)
		return 0;
	command = wl_pidns_root_tid(&recorder->census.pidns, command, error);
	if (command < 0)
		return command;
	wl_facts_add(&recorder->facts, WL_FACT_TID, "%d", command);
	return wl_map_put(&selection->recorded_tids, command, selection) ? wl_fail_memory(error) :
									   0;
}

static void add_option_facts(struct wl_recorder *recorder)
{
	const struct wl_recorder_options *options = &recorder->options;
	struct wl_facts *facts = &recorder->facts;

	wl_facts_add_flag(facts, WL_FACT_RT, options->selection->rt);
	wl_facts_add_flag(facts, WL_FACT_ANY_PRIORITY, options->selection->any_priority);
	wl_facts_add_flag(facts, WL_FACT_BLOCKED, options->ranking.blocked);
	wl_facts_add_flag(facts, WL_FACT_CYCLES, options->ranking.cycles);
	wl_facts_add_flag(facts, WL_FACT_CHAIN, options->ranking.chain);
	if (options->ranking.span)
		wl_facts_add(facts, WL_FACT_SPAN, "%s", options->ranking.span);
	wl_facts_add_flag(facts, WL_FACT_PID_NAMESPACE, recorder->census.contained);
}

/* A plain recording reads the names at its end, so at its start it needs only those that may go. */
static bool needs_names_now(const struct wl_recorder *recorder)
{
	char line[8];

	return recorder->options.watches || wl_read_line("/proc/modules", line, sizeof(line));
}

static int read_names(struct wl_recorder *recorder, struct wl_error *error)
{
	if (wl_kallsyms_read(&recorder->kallsyms, wl_trace_now_ns()))
		return wl_fail_memory(error);
	recorder->feed.markers.ip = recorder->calls.markers.ip =
		wl_kallsyms_address(&recorder->kallsyms, "tracing_mark_write");
	return 0;
}

int wl_recorder_open(struct wl_recorder *recorder, const struct wl_recorder_options *options,
		     struct wl_error *error)
{
	int ret;

	*recorder =
		(struct wl_recorder){ .options = *options, .census.kallsyms = &recorder->kallsyms };
	wl_facts_add(&recorder->facts, WL_FACT_VERSION, RECORDING_VERSION);
	wl_leave_studied_cpus(options->trace.cpu_bits);
	ret = open_feeds(recorder, error);
	if (!ret && wl_describe(&recorder->description, &recorder->feed.session,
				options->user_stacks ? &wl_user_stack_format : NULL))
		ret = wl_fail_memory(error);
	if (!ret)
		ret = wl_census_open(&recorder->census, error);
	if (!ret)
		ret = choose_tasks(recorder, error);
	if (!ret && needs_names_now(recorder))
		ret = read_names(recorder, error);
	add_option_facts(recorder);
	wl_stolen_open(&recorder->stolen);
	return ret ?: wl_recorder_add_thread(recorder, gettid(), error);
}

int wl_recorder_add_thread(struct wl_recorder *recorder, int tid, struct wl_error *error)
{
	tid = wl_pidns_root_tid(&recorder->census.pidns, tid, error);
	if (tid < 0)
		return tid;
	if (!wl_vec_add(&recorder->own_tids))
		return wl_fail_memory(error);
	recorder->own_tids.items[recorder->own_tids.count - 1] = tid;
	wl_facts_add(&recorder->facts, WL_FACT_RECORDER_TID, "%d", tid);
	return 0;
}

static int start_feed(struct wl_recorder *recorder, struct wl_feed *feed, struct wl_error *error)
{
	int ret = wl_session_start(&feed->session, recorder->own_tids.items,
				   recorder->own_tids.count, error);

	if (!ret && recorder->options.markers != WL_MARKERS_OF_INSTANCE &&
	    !wl_markers_start(&feed->markers, &feed->session,
			      recorder->options.markers == WL_MARKERS_ALL) &&
	    recorder->options.watches)
		wl_note(&recorder->warnings,
			"this kernel cannot pass on the top-level trace_marker; write to that of "
			"instances/%s",
			recorder->feed.session.instance.name);
	return ret;
}

int wl_recorder_start(struct wl_recorder *recorder, struct wl_error *error)
{
	const struct wl_recorder_options *options = &recorder->options;
	int ret = 0;

	if (options->user_stacks)
		ret = wl_user_stacks_start(&recorder->user_stacks, &recorder->feed.session, options->watches, error) ?:
			      wl_recorder_add_thread(recorder, recorder->user_stacks.watch.tid,
						     error);
	if (!ret && has_second_feed(recorder))
		ret = start_feed(recorder, &recorder->calls, error);
	if (!ret)
		ret = start_feed(recorder, &recorder->feed, error);
	if (!ret)
		ret = wl_watched_start(&recorder->watched, &recorder->feed.session,
				       &recorder->census, options->selection, error);
	recorder->start_ns = recorder->renewed_ns = wl_trace_now_ns();
	return ret;
}

static void keep_timer_tables_usable(struct wl_recorder *recorder, uint64_t now_ns)
{
	bool crowded = recorder->census.births - recorder->renewed_births >= BIRTHS_TO_RENEW;

	if (now_ns - recorder->renewed_ns < (crowded ? SOONEST_RENEWAL_NS : LATEST_RENEWAL_NS))
		return;
	recorder->renewed_ns = now_ns;
	recorder->renewed_births = recorder->census.births;
	wl_late_timer_renew(&recorder->feed.session.instance);
	if (has_second_feed(recorder))
		wl_late_timer_renew(&recorder->calls.session.instance);
}

int wl_recorder_update(struct wl_recorder *recorder, struct wl_error *error)
{
	int ret = wl_census_update(&recorder->census, error);

	if (!ret && recorder->kallsyms.stale)
		ret = read_names(recorder, error);
	if (!ret && recorder->census.gone > MOST_TASKS_GONE &&
	    wl_census_forget(&recorder->census, UINT64_MAX))
		ret = wl_fail_memory(error);
	keep_timer_tables_usable(recorder, wl_trace_now_ns());
	wl_settings_update(&recorder->settings, recorder->census.moves);
	if (recorder->options.watches)
		wl_stolen_forget(&recorder->stolen);
	return ret ?: wl_watched_update(&recorder->watched, error);
}

void wl_recorder_stop(struct wl_recorder *recorder)
{
	if (recorder->stop_ns)
		return;
	recorder->stop_ns = wl_trace_now_ns();
	wl_feed_stop(&recorder->feed);
	wl_feed_stop(&recorder->calls);
	if (recorder->user_stacks.watch.running)
		wl_user_stacks_stop(&recorder->user_stacks, &recorder->warnings);
}

int wl_recorder_catch_up(struct wl_recorder *recorder, struct wl_error *error)
{
	return wl_census_update(&recorder->census, error)	 ?:
		       wl_census_count(&recorder->census, error) ?:
								   read_names(recorder, error);
}

void wl_recorder_release(struct wl_recorder *recorder)
{
	wl_feed_close(&recorder->calls, &recorder->warnings);
	wl_feed_close(&recorder->feed, &recorder->warnings);
	wl_user_stacks_free(&recorder->user_stacks);
	wl_census_close(&recorder->census);
}

void wl_recorder_close(struct wl_recorder *recorder)
{
	wl_recorder_release(recorder);
	wl_settings_free(&recorder->settings);
	wl_stolen_close(&recorder->stolen);
	wl_kallsyms_free(&recorder->kallsyms);
	wl_description_free(&recorder->description);
	wl_facts_free(&recorder->facts);
	wl_vec_free(&recorder->own_tids);
}

static const struct wl_session *fullest_session(const struct wl_recorder *recorder)
{
	return has_second_feed(recorder) ? &recorder->calls.session : &recorder->feed.session;
}

uint64_t wl_recorder_period_ns(const struct wl_recorder *recorder)
{
	return wl_session_period_ns(fullest_session(recorder));
}

const char *wl_recorder_mechanism(const struct wl_recorder *recorder)
{
	return fullest_session(recorder)->calls.mechanism;
}

int wl_recorder_dictionary(struct wl_recorder *recorder, struct wl_dictionary *dictionary,
			   struct wl_error *error)
{
	int ret = recorder->kallsyms.read_ns ? 0 : read_names(recorder, error);
	uint64_t now_ns = recorder->kallsyms.read_ns;
	struct wl_symbol_text *names;

	if (ret)
		return ret;
	names = wl_kallsyms_names(&recorder->kallsyms, now_ns, now_ns, &recorder->warnings);
	if (!names)
		return wl_fail_memory(error);
	ret = wl_dictionary_init(dictionary, &recorder->description, names->text, error);
	wl_symbol_text_release(names);
	/* Once events come, this would delay a watched task on our CPU, and be caught. */
	if (!ret && wl_decoder_parse_all(dictionary->decoder))
		return wl_fail_memory(error);
	return ret;
}

static void add_session_facts(struct wl_facts *facts, const struct wl_session *session)
{
	static const char *const details[] = { "events", "calls", "graph", "late" };

	wl_facts_add(facts, WL_FACT_DETAIL, "%s", details[session->options.detail]);
	if (session->calls.mechanism)
		wl_facts_add(facts, WL_FACT_MECHANISM, "%s", session->calls.mechanism);
	for (size_t i = 0; i < session->options.function_count; i++)
		wl_facts_add(facts, WL_FACT_FUNCTIONS, "%s", session->options.functions[i]);
	wl_facts_add_machine(facts, session->preemption, session->cpus.items[0]);
}

int wl_recorder_take(struct wl_recorder *recorder, const struct wl_feed *feed,
		     struct wl_range range, struct wl_recording *recording, struct wl_error *error)
{
	uint64_t held_ns = wl_feed_time_within(feed, SIZE_MAX);
	uint64_t from_ns = WL_MAX(range.from, held_ns);

	*recording = (struct wl_recording){ .description = &recorder->description };
	wl_facts_add_all(&recording->facts, &recorder->facts);
	add_session_facts(&recording->facts, &feed->session);
	wl_facts_add_settings(&recording->facts, &recorder->settings, feed->session.cpus.items,
			      feed->session.cpus.count);
	wl_facts_add_stolen(&recording->facts, &recorder->stolen);
	wl_watched_add_facts(&recorder->watched, &recording->facts, &recorder->warnings);
	recording->names =
		wl_kallsyms_names(&recorder->kallsyms, from_ns, range.to, &recorder->warnings);
	if (!recording->names || recording->facts.out_of_memory ||
	    wl_recording_add_tasks(recording, &recorder->census, from_ns) ||
	    wl_recording_add_rings(recording, feed, range))
		return wl_fail_memory(error);
	return 0;
}
