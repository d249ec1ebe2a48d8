// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/examiner.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "proc/system.h"

#define MOST_WAITING_BYTES ((size_t)64 << 20)
/* It earns a share of the time that passes, and may save up for a burst. */
#define SHARE 10
#define MOST_CREDIT_NS ((int64_t)(3 * NS_PER_S))
#define TICK_NS NS_PER_S
#define NICE 5

/* What the user asked for is never dropped. A marker may come from a program that writes many. */
static uint64_t weight(const struct wl_catch *catch)
{
	if (catch->kind == WL_CAUGHT_REQUEST)
		return UINT64_MAX;
	return catch->end_ns - catch->start_ns;
}

static size_t lightest(const struct wl_examiner *examiner)
{
	size_t least = 0;

	for (size_t i = 1; i < examiner->waiting_count; i++)
		if (weight(&examiner->waiting[i].catch) <= weight(&examiner->waiting[least].catch))
			least = i;
	return least;
}

static struct wl_case take_out(struct wl_examiner *examiner, size_t index)
{
	struct wl_case taken = examiner->waiting[index];

	memmove(&examiner->waiting[index], &examiner->waiting[index + 1],
		(--examiner->waiting_count - index) * sizeof(taken));
	examiner->waiting_bytes -= taken.recording.bytes;
	return taken;
}

static bool is_full(const struct wl_examiner *examiner)
{
	return examiner->waiting_count == WL_MOST_WAITING ||
	       examiner->waiting_bytes > MOST_WAITING_BYTES;
}

bool wl_examiner_admits(struct wl_examiner *examiner, const struct wl_catch *catch)
{
	uint64_t least;
	bool admits;

	pthread_mutex_lock(&examiner->lock);
	least = weight(&examiner->waiting[lightest(examiner)].catch);
	/* Copying takes the reader's time, so a newcomer must be clearly worse. */
	admits = !is_full(examiner) || weight(catch) - weight(catch) / 16 > least;
	pthread_mutex_unlock(&examiner->lock);
	examiner->unexplained += !admits && !catch->again;
	return admits;
}

void wl_examiner_add(struct wl_examiner *examiner, const struct wl_catch *catch,
		     struct wl_recording *recording)
{
	pthread_mutex_lock(&examiner->lock);
	while (is_full(examiner)) {
		struct wl_case dropped = take_out(examiner, lightest(examiner));

		examiner->unexplained += !dropped.catch.again;
		wl_recording_free(&dropped.recording);
	}
	examiner->waiting[examiner->waiting_count++] = (struct wl_case){ *catch, *recording };
	examiner->waiting_bytes += recording->bytes;
	pthread_cond_broadcast(&examiner->changed);
	pthread_mutex_unlock(&examiner->lock);
	*recording = (struct wl_recording){ 0 };
}

static int use_names(struct wl_examiner *examiner, const struct wl_recording *recording,
		     struct wl_error *error)
{
	int ret;

	if (examiner->names == recording->names)
		return 0;
	wl_dictionary_free(&examiner->dictionary);
	wl_symbol_text_release(examiner->names);
	ret = wl_dictionary_init(&examiner->dictionary, recording->description,
				 recording->names->text, error);
	examiner->names = ret ? NULL : wl_symbol_text_share(recording->names);
	return ret;
}

/* A marker may report a window that was a catch already. */
static bool is_new(struct wl_examiner *examiner, const struct wl_window *window)
{
	size_t slot = examiner->recent_count % WL_RECENT_WINDOWS;

	for (size_t i = 0; i < WL_RECENT_WINDOWS; i++)
		if (examiner->recent[i].tid == window->task.tid &&
		    examiner->recent[i].start_ns == window->start_ns)
			return false;
	examiner->recent[slot].tid = window->task.tid;
	examiner->recent[slot].start_ns = window->start_ns;
	examiner->recent_count++;
	return true;
}

static int shelve(struct wl_examiner *examiner, const struct wl_case *subject,
		  struct wl_outcome *outcome, char *path, struct wl_error *error)
{
	const struct wl_window *window = outcome->window;
	struct wl_shelf *shelf = examiner->options.shelf;
	struct wl_finding finding;
	int ret;

	if (subject->catch.kind == WL_CAUGHT_REQUEST) {
		ret = wl_shelf_save(shelf, "signal", &subject->recording, path, error);
		outcome->file = ret ? NULL : path;
		return ret;
	}
	if (!window) {
		examiner->unexplained += !subject->catch.again;
		return 0;
	}
	finding = wl_finding_of(window);
	finding.count = is_new(examiner, window) && !subject->catch.again;
	return wl_shelf_add(shelf, &finding,
			    examiner->options.rt_first && wl_is_real_time(window->base_prio),
			    &subject->recording, &outcome->file, error);
}

/* Just as `whylate explain` would with its file. */
static int explain(struct wl_trace *trace, struct wl_selection *selection,
		   struct wl_explanation *explanation, struct wl_error *error)
{
	struct wl_explain_options options = {
		.selection = selection, .top = 1, .at_ns = WL_UNKNOWN, .no_runners_up = true
	};

	if (!trace || wl_selection_add_recorded(selection, trace))
		return wl_fail_memory(error);
	wl_ranking_add_recorded(&options.ranking, trace);
	return wl_explain(trace, &options, explanation, error);
}

static const struct wl_window *window_of(const struct wl_catch *catch,
					 const struct wl_explanation *explanation)
{
	const struct wl_window *window = explanation->windows.items;

	if (!explanation->windows.count)
		return NULL;
	if (catch->kind != WL_CAUGHT_WINDOW)
		return window;
	return window->task.tid == catch->tid && window->start_ns < catch->end_ns &&
			       window->end_ns > catch->start_ns ?
		       window :
		       NULL;
}

static void examine(struct wl_examiner *examiner, struct wl_case *subject)
{
	struct wl_outcome outcome = { .catch = &subject->catch };
	struct wl_explanation explanation = { 0 };
	struct wl_selection selection = { 0 };
	struct wl_trace *trace = NULL;
	struct wl_error error;
	char path[PATH_MAX];
	int ret = use_names(examiner, &subject->recording, &error);

	if (!ret) {
		outcome.trace = trace =
			wl_recording_trace(&subject->recording, &examiner->dictionary);
		ret = explain(trace, &selection, &explanation, &error);
	}
	if (!ret)
		outcome.window = window_of(&subject->catch, &explanation);
	/* A recording so short that it has no switch is no failure. */
	if (shelve(examiner, subject, &outcome, path, &error) || (ret && ret != -ENODATA))
		outcome.failure = error.text;
	examiner->options.on_outcome(&outcome, examiner->options.context);
	wl_explanation_free(&explanation);
	wl_selection_free(&selection);
	wl_trace_close(trace);
	wl_recording_free(&subject->recording);
}

/* Returns whether it has a case. It waits for one until @until_ns; without @ready, in vain. */
static bool next_case(struct wl_examiner *examiner, bool ready, uint64_t until_ns,
		      struct wl_case *subject, bool *done)
{
	const struct timespec until = { (time_t)(until_ns / NS_PER_S),
					(long)(until_ns % NS_PER_S) };
	bool found;

	pthread_mutex_lock(&examiner->lock);
	while (!examiner->finishing && !(ready && examiner->waiting_count) &&
	       !pthread_cond_clockwait(&examiner->changed, &examiner->lock, CLOCK_MONOTONIC,
				       &until))
		continue;
	found = examiner->waiting_count && (ready || examiner->finishing);
	if (found) {
		size_t next = 0;

		/* In a storm the worst goes first, so that it is on the disk soonest. */
		for (size_t i = 1;
		     examiner->waiting_count > WL_MOST_WAITING / 2 && i < examiner->waiting_count;
		     i++)
			if (weight(&examiner->waiting[i].catch) >
			    weight(&examiner->waiting[next].catch))
				next = i;
		*subject = take_out(examiner, next);
	}
	*done = examiner->finishing && !found;
	pthread_mutex_unlock(&examiner->lock);
	return found;
}

static void announce(struct wl_examiner *examiner)
{
	setpriority(PRIO_PROCESS, (id_t)gettid(), NICE);
	pthread_mutex_lock(&examiner->lock);
	examiner->tid = gettid();
	pthread_cond_broadcast(&examiner->changed);
	pthread_mutex_unlock(&examiner->lock);
}

static void *work(void *context)
{
	uint64_t now_ns = wl_clock_ns(CLOCK_MONOTONIC), used_ns = 0;
	struct wl_examiner *examiner = context;
	int64_t credit_ns = MOST_CREDIT_NS;

	announce(examiner);
	for (bool done = false; !done;) {
		uint64_t before_ns = now_ns, used_before_ns = used_ns;
		struct wl_case subject;

		if (next_case(examiner, credit_ns > 0, now_ns + TICK_NS, &subject, &done))
			examine(examiner, &subject);
		examiner->options.on_tick(examiner->options.context);
		now_ns = wl_clock_ns(CLOCK_MONOTONIC);
		used_ns = wl_clock_ns(CLOCK_THREAD_CPUTIME_ID);
		credit_ns += (int64_t)((now_ns - before_ns) / SHARE) -
			     (int64_t)(used_ns - used_before_ns);
		credit_ns = WL_MIN(credit_ns, MOST_CREDIT_NS);
	}
	wl_dictionary_free(&examiner->dictionary);
	wl_symbol_text_release(examiner->names);
	return NULL;
}

int wl_examiner_start(struct wl_examiner *examiner, const struct wl_examiner_options *options,
		      struct wl_error *error)
{
	int code;

	*examiner = (struct wl_examiner){ .options = *options,
					  .lock = PTHREAD_MUTEX_INITIALIZER,
					  .changed = PTHREAD_COND_INITIALIZER };
	code = pthread_create(&examiner->thread, NULL, work, examiner);
	if (code)
		return wl_fail(error, code, "cannot start a thread: %s; see `ulimit -a`",
			       strerror(code));
	examiner->running = true;
	pthread_mutex_lock(&examiner->lock);
	while (!examiner->tid)
		pthread_cond_wait(&examiner->changed, &examiner->lock);
	pthread_mutex_unlock(&examiner->lock);
	return 0;
}

void wl_examiner_finish(struct wl_examiner *examiner)
{
	if (!examiner->running)
		return;
	pthread_mutex_lock(&examiner->lock);
	examiner->finishing = true;
	pthread_cond_broadcast(&examiner->changed);
	pthread_mutex_unlock(&examiner->lock);
	pthread_join(examiner->thread, NULL);
	examiner->running = false;
}
