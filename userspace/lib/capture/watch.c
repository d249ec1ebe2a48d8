// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Histogram triggers make a small state machine. A variable is set under a key, and is cleared by
 * the trigger that uses it in a sum; a trigger that finds a variable unset does nothing.
 *
 * The taps on the kernel's events pass the chosen tasks on to synthetic events, and hold no state,
 * so they can be replaced as threads come and go. The rules hang on those, and stay.
 *
 * A synthetic event or a rule that applies costs about 1,000 instructions, and a rule that finds
 * its first variable unset a third of that. So a choice is two rules, not one more event.
 */
#include "capture/watch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "capture/names.h"
#include "capture/remove.h"

#define TASK_TABLE_SIZE 4096
#define MIN_TABLE_SIZE 128
/* Times are unsigned, so a negative difference is a huge one. */
#define POSITIVE "< 0x4000000000000000"
#define NEGATIVE ">= 0x4000000000000000"
/* A timer whose clock is this near the trace's is on CLOCK_MONOTONIC. */
#define SAME_CLOCK_NS "100000000"
#define NOW "common_timestamp"

/* Where an event's name starts with '@', the instance's own name stands in for that. */
static const char *const synthetic_events[] = {
	"arm unsigned long timer; s64 expires",
	"expiry u64 skew; u64 late; s64 own_late",
	"waking pid_t pid",
	"due pid_t pid; u64 due",
	"sleep pid_t pid",
	"futex int pid",
	"ready pid_t pid",
	"run pid_t pid",
	"wait pid_t pid; u64 delay; u64 off; u64 excess",
};

struct rule {
	const char *event, *key, *variables;
	const char *emit; /* a synthetic event, with its arguments */
	const char *condition;
};

static const struct rule rules[] = {
	/* How late is a timer that a chosen task armed? `now` is stale late in a batch. */
	{ "@arm", "timer", "wl_expires=expires", NULL, NULL },
	{ "timer/hrtimer_expire_entry", "hrtimer",
	  "wl_skew=" NOW "-now,wl_late=" NOW "-$wl_expires,wl_own_late=now-$wl_expires",
	  "expiry,$wl_skew,$wl_late,$wl_own_late", NULL },
	{ "@expiry", "common_cpu", "wl_mono=" NOW "-late", NULL,
	  "skew < " SAME_CLOCK_NS " && late " POSITIVE },
	{ "@expiry", "common_cpu", "wl_other=" NOW "-own_late", NULL,
	  "skew >= " SAME_CLOCK_NS " && own_late >= 0" },
	{ "timer/hrtimer_expire_exit", "common_cpu", "wl_end_mono=" NOW "-$wl_mono", NULL, NULL },
	{ "timer/hrtimer_expire_exit", "common_cpu", "wl_end_other=" NOW "-$wl_other", NULL, NULL },

	/* A task is due when it is woken; or, if that timer wakes it, when the timer was. */
	{ "@waking", "pid", "wl_woken=" NOW, NULL, NULL },
	{ "@waking", "common_cpu", "wl_by_mono=$wl_mono", "due,pid,$wl_by_mono", NULL },
	{ "@waking", "common_cpu", "wl_by_other=$wl_other", "due,pid,$wl_by_other", NULL },
	{ "@due", "pid", "wl_due=due", NULL, NULL },
	{ "@sleep", "pid", "wl_was_awake=" NOW "-$wl_due", NULL, NULL },

	/*
	 * Its delay is the lesser of the time since then and the time that it was off the CPU.
	 * Where the timer's rule applies, it uses up wl_slept, and the next does nothing.
	 */
	{ "@sleep", "pid", "wl_slept=" NOW ",wl_left=" NOW, NULL, NULL },
	{ "@run", "pid",
	  "wl_delay=" NOW "-$wl_due,wl_off=" NOW "-$wl_slept,wl_excess=$wl_slept-$wl_due",
	  "wait,pid,$wl_delay,$wl_off,$wl_excess", NULL },
	{ "@run", "pid",
	  "wl_wait=" NOW "-$wl_woken,wl_away=" NOW "-$wl_slept,wl_early=$wl_slept-$wl_woken",
	  "wait,pid,$wl_wait,$wl_away,$wl_early", NULL },

	/* For a task that was new, preempted or blocked, all of that time is delay. */
	{ "@ready", "pid", "wl_ready=" NOW, NULL, NULL },
	{ "@run", "pid", "wl_queued=" NOW "-$wl_ready", "wait,pid,$wl_queued,$wl_queued,$wl_queued",
	  NULL },
};

static const struct rule futex_rules[] = {
	{ "@futex", "pid", "wl_futex=" NOW, NULL, NULL },
	{ "@run", "pid", "wl_blocked=" NOW "-$wl_left,wl_in_futex=" NOW "-$wl_futex",
	  "wait,pid,$wl_blocked,$wl_blocked,$wl_blocked", NULL },
};

/* What a futex wait sleeps in, over the kernel's versions; the last, with priority inheritance. */
static const char *const futex_functions[] = { "futex_wait_queue_me", "futex_wait_queue",
					       "futex_do_wait", "futex_sleep_multiple",
					       "rt_mutex_wait_proxy_lock" };

struct tap {
	const char *event, *tid_field, *comm_field;
	const char *emit;
	const char *condition, *blocked_condition; /* the second, if any, with blocks counted */
};

/* The low byte of prev_state is 0 for R and R+, and 2 for D. Flags 0x18 mean an interrupt. */
static const struct tap taps[] = {
	{ "timer/hrtimer_start", "common_pid", "comm", "arm,hrtimer,expires",
	  "!(common_flags & 0x18) && ", NULL },
	{ "sched/sched_waking", "pid", "comm", "waking,pid", "", NULL },
	{ "sched/sched_wakeup_new", "pid", "comm", "ready,pid", "", NULL },
	{ "sched/sched_switch", "prev_pid", "prev_comm", "sleep,prev_pid", "prev_state & 0xff && ",
	  "prev_state & 0xfd && " },
	{ "sched/sched_switch", "prev_pid", "prev_comm", "ready,prev_pid",
	  "!(prev_state & 0xff) && ", "!(prev_state & 0xfd) && " },
	{ "sched/sched_switch", "next_pid", "next_comm", "run,next_pid", "", NULL },
	{ "kprobes/@futex_wait", "common_pid", "comm", "futex,common_pid", "", NULL },
};

struct name {
	char text[96];
};

static struct name event_name(const struct wl_watch *watch, const char *event)
{
	const char *at = strchr(event, '@');
	struct name name;

	if (at)
		snprintf(name.text, sizeof(name.text), "%s%.*s%s_%s",
			 at == event ? "synthetic/" : "", (int)(at - event), event,
			 watch->session->instance.name, at + 1);
	else
		snprintf(name.text, sizeof(name.text), "%s", event);
	return name;
}

static size_t table_size(const char *key)
{
	size_t cpus = (size_t)sysconf(_SC_NPROCESSORS_CONF);

	return strcmp(key, "common_cpu") ? TASK_TABLE_SIZE : WL_MAX(cpus, MIN_TABLE_SIZE);
}

/* Without clock=mono, a histogram that reads the time would change the instance's clock. */
static int add_rule(const struct wl_watch *watch, const struct rule *rule, struct wl_error *error)
{
	const struct wl_instance *instance = &watch->session->instance;
	struct name event = event_name(watch, rule->event), dotted = event;
	char action[256] = "";

	*strchr(dotted.text, '/') = '.';
	if (rule->emit)
		snprintf(action, sizeof(action), ":onmatch(%s).trace(%s_%s)", dotted.text,
			 instance->name, rule->emit);
	return wl_event_write(
		instance, event.text, "trigger", error, "hist:keys=%s:%s:size=%zu:clock=mono%s%s%s",
		rule->key, rule->variables, table_size(rule->key), action,
		rule->condition ? " if " : "", rule->condition ? rule->condition : "");
}

static int add_rules(const struct wl_watch *watch, const struct rule *list, size_t count,
		     struct wl_error *error)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < count; i++)
		ret = add_rule(watch, &list[i], error);
	return ret;
}

static int add_verdict(const struct wl_watch *watch, struct wl_error *error)
{
	static const struct rule worst[] = {
		{ "@wait", "common_cpu", "wl_most=delay:onmax($wl_most).save(pid)", NULL,
		  "excess " NEGATIVE " && delay " POSITIVE },
		{ "@wait", "common_cpu", "wl_most_off=off:onmax($wl_most_off).save(pid)", NULL,
		  "excess " POSITIVE " && off " POSITIVE },
	};
	int ret = add_rules(watch, worst, ARRAY_SIZE(worst), error);

	if (ret)
		return ret;
	return wl_event_write(&watch->session->instance, event_name(watch, "@wait").text, "trigger",
			      error,
			      "traceoff:1 if delay > %" PRIu64 " && off > %" PRIu64
			      " && delay " POSITIVE " && off " POSITIVE,
			      watch->threshold_ns, watch->threshold_ns);
}

/* Only functions that exist are tried, since a refusal would stay in the top-level error_log. */
static void probe_futexes(struct wl_watch *watch)
{
	char *functions = wl_instance_has(NULL, "kprobe_events") ? wl_function_names() : NULL;
	struct wl_error ignored;

	for (size_t i = 0; functions && i < ARRAY_SIZE(futex_functions); i++)
		if (wl_function_address(functions, futex_functions[i]) &&
		    !wl_instance_write(NULL, "dynamic_events", &ignored,
				       "p:kprobes/%s_futex_wait %s", watch->session->instance.name,
				       futex_functions[i]))
			watch->sees_futexes = true;
	free(functions);
	if (!watch->sees_futexes)
		wl_note(&watch->session->warnings,
			"this kernel allows no kprobe, so a futex wait cannot trip --threshold");
}

static int create_events(struct wl_watch *watch, struct wl_error *error)
{
	const char *name = watch->session->instance.name;
	int ret = 0;

	if (!wl_instance_has(NULL, "events/sched/sched_switch/hist"))
		return wl_fail(error, ENOTSUP,
			       "--threshold needs a kernel with CONFIG_HIST_TRIGGERS; record with "
			       "--duration instead");
	for (size_t i = 0; !ret && i < ARRAY_SIZE(synthetic_events); i++)
		ret = wl_instance_write(NULL, "dynamic_events", error, "s:%s_%s", name,
					synthetic_events[i]);
	if (!ret && watch->blocked)
		probe_futexes(watch);
	return ret;
}

int wl_watch_arm(struct wl_watch *watch, struct wl_error *error)
{
	const struct wl_instance *instance = &watch->session->instance;
	struct name wait = event_name(watch, "@wait");
	int ret = 0;

	if (wl_event_exists(instance, wait.text)) {
		wl_remove_histograms(instance);
		wl_remove_triggers(instance, wait.text, "traceoff");
	} else {
		ret = create_events(watch, error);
	}
	watch->generation = 0;
	if (!ret)
		ret = add_rules(watch, rules, ARRAY_SIZE(rules), error);
	if (!ret && watch->sees_futexes)
		ret = add_rules(watch, futex_rules, ARRAY_SIZE(futex_rules), error);
	return ret ? ret : add_verdict(watch, error);
}

static bool is_in_use(const struct wl_watch *watch, const struct tap *tap)
{
	return watch->sees_futexes || !strchr(tap->event, '@');
}

/* The variable's name tells this tap from the one that it replaces. */
static int add_tap(const struct wl_watch *watch, size_t index, const struct wl_watched *watched,
		   struct wl_error *error)
{
	const struct tap *tap = &taps[index];
	const char *state =
		watch->blocked && tap->blocked_condition ? tap->blocked_condition : tap->condition;
	char *tasks = wl_watch_filter(watched, tap->tid_field, tap->comm_field), *condition;
	char tag[64];
	int ret;

	if (!tasks || asprintf(&condition, "%s(%s)", state, tasks) < 0) {
		free(tasks);
		return wl_fail_memory(error);
	}
	snprintf(tag, sizeof(tag), "wl_tap%u_%zu=common_pid", watch->generation, index);
	ret = add_rule(watch, &(struct rule){ tap->event, "common_cpu", tag, tap->emit, condition },
		       error);
	free(condition);
	free(tasks);
	return ret;
}

int wl_watch_choose(struct wl_watch *watch, const struct wl_watched *watched,
		    struct wl_error *error)
{
	char old_tag[32];
	int ret = 0;

	if (watched->name_count > WL_MAX_WATCHED_NAMES)
		return wl_fail(error, E2BIG, "--threshold watches at most %d names; use a glob",
			       WL_MAX_WATCHED_NAMES);
	snprintf(old_tag, sizeof(old_tag), "wl_tap%u_", watch->generation++);
	for (size_t i = 0; !ret && i < ARRAY_SIZE(taps); i++)
		if (is_in_use(watch, &taps[i]))
			ret = add_tap(watch, i, watched, error);
	for (size_t i = 0; i < ARRAY_SIZE(taps); i++)
		if (is_in_use(watch, &taps[i]))
			wl_remove_triggers(&watch->session->instance,
					   event_name(watch, taps[i].event).text, old_tag);
	return ret;
}

/* The largest number that follows @label in a file of @event. */
static uint64_t largest(const struct wl_watch *watch, const char *event, const char *file,
			const char *label)
{
	char *text = wl_event_read(&watch->session->instance, event_name(watch, event).text, file);
	uint64_t most = 0;

	for (char *at = text; at && (at = strstr(at, label));) {
		uint64_t number = strtoull(at + strlen(label), &at, 10);

		most = WL_MAX(most, number);
	}
	free(text);
	return most;
}

bool wl_watch_has_fired(const struct wl_watch *watch)
{
	return !largest(watch, "@wait", "trigger", "traceoff:count=");
}

bool wl_watch_is_full(const struct wl_watch *watch)
{
	static const char *const tables[] = { "@arm", "@waking", "@ready" };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		if (largest(watch, tables[i], "hist", "Dropped:"))
			return true;
	return false;
}

struct wl_watch_figures wl_watch_figures(const struct wl_watch *watch)
{
	return (struct wl_watch_figures){ .wakeups = largest(watch, "@waking", "hist", "Hits:"),
					  .worst_ns = largest(watch, "@wait", "hist", "\tmax:") };
}
