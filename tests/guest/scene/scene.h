/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef SCENE_H
#define SCENE_H

#include <sched.h>

#include "../plant/system.h"

#define MAX_ACTORS 3

#define FIFO(priority_) .policy = SCHED_FIFO, .priority = (priority_)
#define RT_VICTIM FIFO(80)

/* How the victim waits for its next cycle. */
enum rest {
	REST_NANOSLEEP,
	REST_TIMERFD,
	REST_CONDITION,
	REST_PIPE,
	REST_YIELD
};

/* A process that prepares, sleeps until shortly before the fateful cycle, and then acts once. */
struct actor {
	const char *name;
	int policy;
	int priority;
	const char *cgroup;
	bool sibling; /* a thread of the victim's process instead */
	bool on_other_cpu;
	bool throughout; /* acts from the first cycle until the victim has finished */
	int64_t lead_us; /* before the fateful cycle is due */
	void (*prepare)(void);
	void (*act)(void);
};

struct scene {
	const char *name;
	const char *summary;
	/* The victim: */
	int policy;
	int priority;
	const char *cgroup;
	enum rest rest;
	int64_t period_us; /* 2000 unless given */
	void (*prepare)(void);
	void (*fateful_work)(void); /* beside the usual work, in one cycle */
	struct actor actors[MAX_ACTORS];
};

/* In memory that all the processes share. */
struct stage {
	const struct scene *scene;
	const char *module;
	bool mark_underruns;
	bool mark_spans;
	int pipe[2];
	int64_t period_ns;
	int64_t first_due_ns;
	int64_t fateful_due_ns;
	pid_t actor_tids[MAX_ACTORS];
	_Atomic int actors_at_work;
	_Atomic bool finished;
};

struct stretch {
	int64_t from_ns;
	int64_t ns;
};

/* What the victim measured for itself. */
struct measurements {
	pid_t tid;
	int cycles;
	struct stretch worst_delay; /* a late start, or a halt in its computing */
	struct stretch worst_cycle; /* from due to done */
	struct stretch worst_span;  /* from started to done */
	int64_t typical_cycle_ns;
};

extern struct stage *stage;
extern const struct scene late_scenes[], slow_scenes[];

/* victim.c */
const struct measurements *run_victim(void);
void compute(int64_t instructions);
int64_t next_due(int64_t due_ns);

/* props.c: what several scenes use. */
void *map_memory(size_t size, int flags);
void arm_timers(int count, int64_t expiry_ns);
void open_raw_sockets(void);
void send_packet(void);

#endif
