// SPDX-License-Identifier: GPL-2.0-or-later
#include "scenario.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "read/open.h"

const struct actor idle = { "swapper", 0, 120 }, servo = { "servo", 10, 19 },
		   hog = { "hog", 20, 120 }, urgent = { "urgent", 30, 9 },
		   peer = { "peer", 40, 120 };

struct line {
	uint64_t us;
	int cpu;
	size_t order;
	char *text;
};

static struct {
	WL_VEC(struct line) lines;
	struct wl_trace *trace;
	struct wl_selection selection;
	struct wl_latency latency;
	struct wl_explanation explanation;
	char tid[16];
	struct wl_fact facts[4];
	size_t fact_count;
	WL_VEC(struct wl_task_id) members;
} scene;

static void drop_results(void)
{
	wl_latency_free(&scene.latency);
	wl_explanation_free(&scene.explanation);
	wl_selection_free(&scene.selection);
	wl_trace_close(scene.trace);
	scene.trace = NULL;
}

int scenario_begin(void **state)
{
	(void)state;
	memset(&scene, 0, sizeof(scene));
	return 0;
}

int scenario_end(void **state)
{
	(void)state;
	drop_results();
	wl_vec_for_each(line, &scene.lines)
		free(line->text);
	wl_vec_free(&scene.lines);
	wl_vec_free(&scene.members);
	scene.fact_count = 0;
	return 0;
}

static void add_line(uint64_t us, int cpu, const char *text)
{
	struct line *line = wl_vec_add(&scene.lines);

	if (!line)
		abort();
	*line = (struct line){ us, cpu, scene.lines.count, strdup(text) };
}

void event(uint64_t us, int cpu, struct actor current, const char *flags, const char *format, ...)
{
	uint64_t stamp_us = ORIGIN_NS / NS_PER_US + us;
	va_list arguments;
	char text[2048];
	int length;

	length = snprintf(text, sizeof(text), "%16s-%-7d [%03d] %s %" PRIu64 ".%06" PRIu64 ": ",
			  current.tid ? current.comm : "<idle>", current.tid, cpu, flags,
			  stamp_us / 1000000, stamp_us % 1000000);
	va_start(arguments, format);
	vsnprintf(text + length, sizeof(text) - length, format, arguments);
	va_end(arguments);
	add_line(us, cpu, text);
}

void switches(uint64_t us, int cpu, struct actor prev, const char *state, struct actor next)
{
	event(us, cpu, prev, "d..2.",
	      "sched_switch: prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s ==> "
	      "next_comm=%s next_pid=%d next_prio=%d",
	      prev.comm, prev.tid, prev.prio, state, next.comm, next.tid, next.prio);
}

void wakes(uint64_t us, int cpu, struct actor current, const char *flags, const char *name,
	   struct actor woken, int target)
{
	event(us, cpu, current, flags, "%s: comm=%s pid=%d prio=%d target_cpu=%03d", name,
	      woken.comm, woken.tid, woken.prio, target);
}

void calls(uint64_t us, int cpu, struct actor current, const char *flags, const char *function,
	   const char *parent)
{
	event(us, cpu, current, flags, "%s <-%s", function, parent);
}

void stack(uint64_t us, int cpu, struct actor current, const char *flags, const char *frames)
{
	char text[1024] = "", *at = text;

	for (size_t length; *frames; frames += length + (frames[length] == ' ')) {
		length = strcspn(frames, " ");
		at += sprintf(at, "\n => %.*s", (int)length, frames);
	}
	event(us, cpu, current, flags, "<stack trace>%s", text);
}

void arms(uint64_t us, int cpu, struct actor owner, int timer, const char *function,
	  uint64_t expires_ns)
{
	event(us, cpu, owner, "d..1.",
	      "hrtimer_start: hrtimer=%016x function=%s expires=%" PRIu64 " softexpires=%" PRIu64
	      " mode=ABS",
	      timer, function, expires_ns, expires_ns - US(50));
}

void fires(uint64_t us, int cpu, struct actor current, int timer, const char *function,
	   struct actor woken)
{
	event(us, cpu, current, "d.h1.", "local_timer_entry: vector=236");
	event(us + 1, cpu, current, "d.h1.",
	      "hrtimer_expire_entry: hrtimer=%016x function=%s now=%" PRIu64, timer, function,
	      ORIGIN_NS + US(us + 1));
	wakes(us + 2, cpu, current, "d.h3.", "sched_waking", woken, cpu);
	wakes(us + 3, cpu, current, "dNh4.", "sched_wakeup", woken, cpu);
	event(us + 4, cpu, current, "dNh1.", "hrtimer_expire_exit: hrtimer=%016x", timer);
	event(us + 5, cpu, current, "dNh1.", "local_timer_exit: vector=236");
}

void expires(uint64_t us, int cpu, struct actor current, int timer, const char *function)
{
	event(us, cpu, current, "d.h1.", "local_timer_entry: vector=236");
	event(us + 1, cpu, current, "d.h1.",
	      "hrtimer_expire_entry: hrtimer=%016x function=%s now=%" PRIu64, timer, function,
	      ORIGIN_NS + US(us + 1));
	event(us + 2, cpu, current, "d.h1.", "hrtimer_expire_exit: hrtimer=%016x", timer);
	event(us + 3, cpu, current, "d.h1.", "local_timer_exit: vector=236");
}

void marks(uint64_t us, int cpu, struct actor writer, const char *text)
{
	event(us, cpu, writer, ".....", "tracing_mark_write: %s", text);
}

void drops(int cpu, uint64_t from_us, uint64_t to_us)
{
	uint64_t resumes_us = UINT64_MAX;
	char text[64];

	wl_vec_for_each(line, &scene.lines) {
		if (line->cpu == cpu && line->us > to_us)
			resumes_us = WL_MIN(resumes_us, line->us);
		else if (line->cpu == cpu && line->us >= from_us)
			line->text[0] = '\0';
	}
	snprintf(text, sizeof(text), "CPU:%d [LOST 7 EVENTS]", cpu);
	add_line(resumes_us, cpu, text);
	scene.lines.items[scene.lines.count - 1].order = 0;
}

void recorded_with(const char *key, const char *value)
{
	assert_true(scene.fact_count < ARRAY_SIZE(scene.facts));
	scene.facts[scene.fact_count++] = (struct wl_fact){ key, value };
}

void belongs(struct actor task, int pid, const char *cgroup)
{
	struct wl_task_id *member = wl_vec_add(&scene.members);

	if (!member)
		abort();
	*member = (struct wl_task_id){
		.tid = task.tid, .comm = task.comm, .pid = pid, .cgroup = cgroup
	};
}

static void add_tables(void)
{
	for (size_t i = 0; i < scene.fact_count; i++)
		assert_int_equal(
			wl_trace_add_fact(scene.trace, scene.facts[i].key, scene.facts[i].value),
			0);
	wl_vec_for_each(member, &scene.members) {
		assert_int_equal(
			wl_trace_set_comm(scene.trace, member->tid, member->comm, SIZE_MAX), 0);
		assert_int_equal(wl_trace_set_process(scene.trace, member->tid, member->pid), 0);
		assert_int_equal(wl_trace_set_cgroup(scene.trace, member->tid, member->cgroup), 0);
	}
}

static int by_time(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return a->us != b->us ? WL_ORDER(a->us, b->us) : WL_ORDER(a->order, b->order);
}

static void open_trace(void)
{
	FILE *file = fdopen(memfd_create("scenario", 0), "w");
	char path[64];
	struct wl_open_options options = { .paths = (const char *[]){ path }, .path_count = 1 };
	struct wl_error error;

	drop_results();
	if (!file)
		abort();
	wl_vec_sort(&scene.lines, by_time);
	fputs("# tracer: nop\n", file);
	wl_vec_for_each(line, &scene.lines)
		fprintf(file, "%s\n", line->text);
	fflush(file);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(file));
	if (wl_trace_open(&options, &scene.trace, &error))
		fail_msg("%s", error.text);
	fclose(file);
	add_tables();
}

const struct wl_latency *measure(bool blocked)
{
	struct wl_error error;

	open_trace();
	if (wl_latency_measure(scene.trace, NULL, &(struct wl_ranking){ .blocked = blocked },
			       &scene.latency, &error))
		fail_msg("%s", error.text);
	assert_int_equal(scene.trace->damage.count, 0);
	return &scene.latency;
}

const struct wl_task_latency *latency_of(const char *comm, bool blocked)
{
	const struct wl_latency *latency = measure(blocked);

	wl_vec_for_each(row, &latency->tasks)
		if (!strcmp(row->task.comm, comm))
			return row;
	return NULL;
}

const struct wl_explanation *explain_with(struct actor task, struct wl_explain_options options)
{
	struct wl_error error;

	open_trace();
	options.selection = &scene.selection;
	options.top = WL_MAX(options.top, 1);
	options.at_ns = WL_UNKNOWN;
	snprintf(scene.tid, sizeof(scene.tid), "%d", task.tid);
	if (task.tid)
		assert_int_equal(wl_selection_add(&scene.selection, scene.tid), 0);
	if (wl_explain(scene.trace, &options, &scene.explanation, &error))
		fail_msg("%s", error.text);
	wl_vec_for_each(window, &scene.explanation.windows) {
		uint64_t sum_ns = 0;

		wl_vec_for_each(share, &window->shares) {
			assert_true(share->ns <= window->duration_ns);
			sum_ns += share->ns;
		}
		assert_int_equal(sum_ns, window->duration_ns);
	}
	return &scene.explanation;
}

const struct wl_explanation *explain_top(struct actor task, size_t top, bool blocked)
{
	return explain_with(task,
			    (struct wl_explain_options){ .top = top, .ranking.blocked = blocked });
}

const struct wl_window *worst_ranked(struct actor task, struct wl_ranking ranking)
{
	const struct wl_explanation *explanation =
		explain_with(task, (struct wl_explain_options){ .ranking = ranking });

	assert_int_equal(explanation->windows.count, 1);
	return explanation->windows.items;
}

const struct wl_window *worst_window(struct actor task, bool blocked)
{
	return worst_ranked(task, (struct wl_ranking){ .blocked = blocked });
}

bool warned_of(const char *text)
{
	for (size_t i = 0; i < scene.trace->warnings.count; i++)
		if (strstr(scene.trace->warnings.texts[i], text))
			return true;
	return false;
}

const struct wl_share *assert_largest(const struct wl_window *window, enum wl_cause cause, int tid,
				      unsigned int percent)
{
	const struct wl_share *share = window->shares.items;

	assert_string_equal(wl_cause_name(share->cause), wl_cause_name(cause));
	assert_int_equal(share->task.tid, tid);
	assert_in_range(share->ns, window->duration_ns / 100 * percent, window->duration_ns);
	return share;
}

const char *reason_of(const struct wl_share *share)
{
	return share->reason ? share->reason->name : "";
}

const char *function_of(const struct wl_share *share)
{
	return share->path ? share->path->function->name : "";
}
