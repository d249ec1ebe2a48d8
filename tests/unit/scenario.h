/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds a small text trace from a few events, and analyses it. Times are microseconds. */
#ifndef TESTS_SCENARIO_H
#define TESTS_SCENARIO_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "explain/explain.h"
#include "summary/latency.h"

#define US(count) (NS_PER_US * (uint64_t)(count))
/* Where a scenario's time 0 lies on the trace's clock. */
#define ORIGIN_NS (100 * NS_PER_S)

struct actor {
	const char *comm;
	int tid, prio;
};

extern const struct actor idle, servo, hog, urgent, peer;

/* cmocka fixtures. */
int scenario_begin(void **state);
int scenario_end(void **state);
#define SCENARIO(test) cmocka_unit_test_setup_teardown(test, scenario_begin, scenario_end)

/* @flags is ftrace's column, such as "dNh1.". Events may be given in any order. */
void event(uint64_t us, int cpu, struct actor current, const char *flags, const char *format, ...)
	WL_PRINTF(5, 6);
void switches(uint64_t us, int cpu, struct actor prev, const char *state, struct actor next);
/* @name is "sched_waking", "sched_wakeup" or "sched_wakeup_new". */
void wakes(uint64_t us, int cpu, struct actor current, const char *flags, const char *name,
	   struct actor woken, int target);
void calls(uint64_t us, int cpu, struct actor current, const char *flags, const char *function,
	   const char *parent);
/* @frames are apart by spaces, innermost first. */
void stack(uint64_t us, int cpu, struct actor current, const char *flags, const char *frames);
void arms(uint64_t us, int cpu, struct actor owner, int timer, const char *function,
	  uint64_t expires_ns);
/* A timer interrupt from @us to @us + 5, whose callback wakes @woken at @us + 2 and + 3. */
void fires(uint64_t us, int cpu, struct actor current, int timer, const char *function,
	   struct actor woken);
/* A timer interrupt from @us to @us + 3 that wakes nobody. */
void expires(uint64_t us, int cpu, struct actor current, int timer, const char *function);
void marks(uint64_t us, int cpu, struct actor writer, const char *text);
/* Takes out the CPU's events in a span, and leaves the mark that ftrace would. */
void drops(int cpu, uint64_t from_us, uint64_t to_us);

/* Gives it a fact, as a recording has them. */
void recorded_with(const char *key, const char *value);
/* Gives it the process and cgroup of @task. */
void belongs(struct actor task, int pid, const char *cgroup);

/* The results last until the next of these calls, or the end of the test. */
const struct wl_latency *measure(bool blocked);
/* The row of the first task of that name, or NULL. */
const struct wl_task_latency *latency_of(const char *comm, bool blocked);
/* These take every task for idle. */
const struct wl_explanation *explain_with(struct actor task, struct wl_explain_options options);
const struct wl_window *worst_ranked(struct actor task, struct wl_ranking ranking);
const struct wl_explanation *explain_top(struct actor task, size_t top, bool blocked);
const struct wl_window *worst_window(struct actor task, bool blocked);
bool warned_of(const char *text);

/* The first share of @window, which must have this cause and task, and @percent of the time. */
const struct wl_share *assert_largest(const struct wl_window *window, enum wl_cause cause, int tid,
				      unsigned int percent);
/* "" for none. */
const char *reason_of(const struct wl_share *share);
const char *function_of(const struct wl_share *share);

#endif
