/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef PLANT_H
#define PLANT_H

#include "system.h"

#define VICTIM_PRIORITY 80
#define MAX_ACTORS 2

enum wait_method {
	WAIT_NANOSLEEP,
	WAIT_TIMERFD,
	WAIT_POSIX,
	WAIT_WALL,
	WAIT_WAKEUP
};

/* A thread that sleeps until shortly before the victim's fateful cycle, then acts once. */
struct actor {
	const char *name;
	int policy;
	int priority;
	bool on_other_cpu;
	int lead_percent; /* of a period: how long before the victim is due it starts */
	void (*act)(void);
};

struct kind {
	const char *name;
	const char *summary;
	const char *action; /* of the kernel module, if it takes part */
	int victim_policy;
	bool remote_wakeup;
	void (*set_up)(void);
	void (*tear_down)(void);
	void (*victim_blocks)(void); /* if set, this is timed instead of the wake-up */
	struct actor actors[MAX_ACTORS];
};

/* Settled before the threads start, but for the atomic members. */
struct plan {
	const struct kind *kind;
	const char *victim_name;
	enum wait_method wait;
	int cpu;
	int other_cpu;
	int64_t cycles_before;
	int64_t cycles_after;
	int64_t period_ns;
	int64_t length_ns;
	int64_t first_due_ns;
	int64_t planted_due_ns;
	_Atomic pid_t victim_tid;
	_Atomic int actors_at_work;
};

struct lateness {
	int64_t from_ns;
	int64_t late_ns;
	int64_t first_late_ns; /* the first that was over a period: a quota throttles more than once
				*/
};

extern struct plan plan;
extern const struct kind kinds[];

/* kinds.c */
void open_module(void);

/* victim.c */
struct lateness run_victim(void);
void *run_waker(void *unused);

#endif
