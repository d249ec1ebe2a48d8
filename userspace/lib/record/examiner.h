/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A thread that explains catches and shelves them, so that the reader never has to stop for that.
 * In a storm it takes a tenth of a CPU, and the worst catches go before the others.
 */
#ifndef WL_RECORD_EXAMINER_H
#define WL_RECORD_EXAMINER_H

#include <pthread.h>

#include "record/lookout.h"
#include "record/shelf.h"

/* What became of a catch. It lasts for the call that it is given to. */
struct wl_outcome {
	const struct wl_catch *catch;
	const struct wl_trace *trace;
	const struct wl_window *window; /* NULL if the recording does not hold one */
	const char *file;		/* or NULL */
	const char *failure;		/* or NULL */
};

struct wl_examiner_options {
	struct wl_shelf *shelf; /* it is the thread's until wl_examiner_finish() */
	bool rt_first;
	/* Both are called by that thread. The second comes after each catch, and every second. */
	void (*on_outcome)(const struct wl_outcome *outcome, void *context);
	void (*on_tick)(void *context);
	void *context;
};

#define WL_MOST_WAITING 32
#define WL_RECENT_WINDOWS 64

struct wl_case {
	struct wl_catch catch;
	struct wl_recording recording;
};

/* Zeroed memory can be finished. */
struct wl_examiner {
	struct wl_examiner_options options;
	_Atomic uint64_t unexplained; /* catches that were only counted */
	int tid;

	pthread_t thread;
	bool running;
	pthread_mutex_t lock; /* for the following four */
	pthread_cond_t changed;
	struct wl_case waiting[WL_MOST_WAITING]; /* the oldest first */
	size_t waiting_count, waiting_bytes;
	bool finishing;

	/* The thread's own. */
	struct wl_dictionary dictionary;
	struct wl_symbol_text *names; /* that it was made from */
	struct {
		int tid;
		uint64_t start_ns;
	} recent[WL_RECENT_WINDOWS];
	size_t recent_count;
};

int wl_examiner_start(struct wl_examiner *examiner, const struct wl_examiner_options *options,
		      struct wl_error *error);
/* Whether there is room for @catch, or it is worse than one that waits. If not, it is counted. */
bool wl_examiner_admits(struct wl_examiner *examiner, const struct wl_catch *catch);
/* Takes over @recording. */
void wl_examiner_add(struct wl_examiner *examiner, const struct wl_catch *catch,
		     struct wl_recording *recording);
/* Examines all that waits, and ends the thread. */
void wl_examiner_finish(struct wl_examiner *examiner);

#endif
