// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/export_timeline.h"

#include "render/sentence.h"

/* At most about so many boxes for a window; the worst gets WORST_TIMES as many. */
#define MAX_BARS 700
#define MAX_TURNS 600
#define WORST_TIMES 6
#define LEAST_BOXES 8
/* Beside those that the window involves, the busiest. */
#define MAX_OTHER_CPUS 64

/* One bar of the page, which may stand for several of the window. */
struct box {
	struct wl_bar bar;
	size_t merged;
};

/*
 * Merges the bars from @first on that fit in @step_ns together, and returns the next index. The
 * longest stands for them all.
 */
static size_t merge_bars(const struct wl_window *window, size_t first, uint64_t step_ns,
			 struct box *box)
{
	const struct wl_bar *bars = window->timeline.items, *longest = &bars[first];
	uint64_t from_ns = longest->from_ns, to_ns = longest->to_ns;
	size_t next = first + 1;

	for (; next < window->timeline.count && bars[next].to_ns - from_ns <= step_ns; next++) {
		if (bars[next].to_ns - bars[next].from_ns > longest->to_ns - longest->from_ns)
			longest = &bars[next];
		to_ns = WL_MAX(to_ns, bars[next].to_ns);
	}
	*box = (struct box){ *longest, next - first };
	box->bar.from_ns = from_ns;
	box->bar.to_ns = to_ns;
	return next;
}

static uint64_t next_step(uint64_t step_ns, uint64_t whole_ns, size_t limit)
{
	return step_ns + step_ns / 4 + whole_ns / limit / 8 + 1;
}

/* About the finest step that leaves at most @limit boxes. */
static uint64_t step_for_bars(const struct wl_window *window, size_t limit)
{
	for (uint64_t step_ns = 0;; step_ns = next_step(step_ns, window->duration_ns, limit)) {
		struct box box;
		size_t count = 0;

		for (size_t i = 0; i < window->timeline.count; count++)
			i = merge_bars(window, i, step_ns, &box);
		if (count <= limit || step_ns >= window->duration_ns / 2)
			return step_ns;
	}
}

/*
 * Counts the calls that begin in @bar, and among them those to each function of its path.
 * @first is the first call that is not before it.
 */
static uint64_t count_calls(const struct wl_surroundings *around, size_t first,
			    const struct wl_bar *bar, uint64_t by_depth[WL_MAX_PATH_DEPTH + 1])
{
	const struct wl_call_time *calls = around->calls.items;
	uint64_t count = 0;

	for (size_t i = first; i < around->calls.count && calls[i].ts_ns < bar->to_ns; i++) {
		const struct wl_path *path = bar->path;

		if (calls[i].cpu != bar->cpu)
			continue;
		while (path && path->function != calls[i].function)
			path = path->caller;
		by_depth[path ? path->depth : 0]++;
		count++;
	}
	return count;
}

/* What interrupts what: 0 for a task, 1 for a softirq, 2 for an interrupt. */
static int level_of(const struct wl_bar *bar)
{
	if (bar->cause != WL_CAUSE_BLOCKED || bar->cpu < 0)
		return bar->cause == WL_CAUSE_HARDIRQ ? 2 : bar->cause == WL_CAUSE_SOFTIRQ;
	/* On a holder's CPU the cause is always the block, so only the code shows a handler. */
	if (wl_path_plays(bar->path, WL_ROLE_SOFTIRQ_LOOP))
		return 1;
	if (wl_path_plays(bar->path, WL_ROLE_EXIT_WORK | WL_ROLE_SCHEDULE))
		return 0;
	return bar->what || wl_path_plays(bar->path, WL_ROLE_IRQ_GLUE | WL_ROLE_IRQ_START) ? 2 : 0;
}

static void write_box(struct page_writer *writer, const struct box *box, uint64_t start_ns,
		      const struct wl_surroundings *around, size_t first_call)
{
	uint64_t by_depth[WL_MAX_PATH_DEPTH + 1] = { 0 };
	const struct wl_bar *bar = &box->bar;
	uint64_t calls = around ? count_calls(around, first_call, bar, by_depth) : 0;
	bool mixed = box->merged > 1 || by_depth[0];
	bool has_returns = writer->page->report->input->trace->kinds & WL_KIND(WL_RETURN);
	struct json *json = &writer->json;

	json_array(json, NULL);
	json_uint(json, NULL, bar->from_ns - start_ns);
	json_uint(json, NULL, bar->to_ns - bar->from_ns);
	json_int(json, NULL, bar->cpu);
	json_int(json, NULL, bar->cause);
	page_name(writer, NULL, bar->task.tid == WL_NO_TID ? NULL : show_task(&bar->task).text);
	page_name(writer, NULL, bar->what);
	page_path(writer, NULL, around ? bar->path : NULL);
	/* Returns leave no doubt about calls, however many of them a bar stands for. */
	json_int(json, NULL, bar->certain || (has_returns && (mixed || calls)));
	json_int(json, NULL, mixed);
	json_int(json, NULL, level_of(bar));
	json_uint(json, NULL, calls);
	for (unsigned int depth = 1; calls && depth <= WL_MAX_PATH_DEPTH; depth++) {
		if (!by_depth[depth])
			continue;
		json_uint(json, NULL, depth - 1);
		json_uint(json, NULL, by_depth[depth]);
	}
	json_array_end(json);
}

/* Without @around, only the causes are written. */
static void write_bars(struct page_writer *writer, const struct wl_window *window,
		       const struct wl_surroundings *around, size_t limit)
{
	uint64_t step_ns = step_for_bars(window, limit);
	size_t call = 0;
	struct box box;

	json_uint(&writer->json, "step_ns", step_ns);
	json_array(&writer->json, "spans");
	for (size_t i = 0; i < window->timeline.count;) {
		i = merge_bars(window, i, step_ns, &box);
		while (around && call < around->calls.count &&
		       around->calls.items[call].ts_ns < box.bar.from_ns)
			call++;
		write_box(writer, &box, window->start_ns, around, call);
	}
	json_array_end(&writer->json);
}

static size_t merge_turns(const struct wl_turns *turns, size_t first, uint64_t step_ns,
			  struct wl_turn *merged)
{
	*merged = turns->list.items[first++];
	while (first < turns->list.count &&
	       wl_turn_absorb(merged, &turns->list.items[first], step_ns))
		first++;
	return first;
}

static uint64_t step_for_turns(const struct wl_turns *turns, uint64_t whole_ns, size_t limit)
{
	for (uint64_t step_ns = 0;; step_ns = next_step(step_ns, whole_ns, limit)) {
		struct wl_turn merged;
		size_t count = 0;

		for (size_t i = 0; i < turns->list.count; count++)
			i = merge_turns(turns, i, step_ns, &merged);
		if (count <= limit)
			return step_ns;
	}
}

static void write_turns(struct page_writer *writer, const char *key, const struct wl_turns *turns,
			const struct wl_surroundings *around, size_t limit)
{
	static const char *const activities[WL_ACTIVITIES] = {
		[WL_DOES_RUN] = "run",	       [WL_DOES_IDLE] = "idle",
		[WL_DOES_HARDIRQ] = "hardirq", [WL_DOES_SOFTIRQ] = "softirq",
		[WL_DOES_QUEUE] = "queue",     [WL_DOES_SLEEP] = "sleep",
		[WL_DOES_BLOCK] = "block"
	};
	uint64_t step_ns = step_for_turns(turns, around->time.to - around->time.from, limit);
	struct json *json = &writer->json;
	struct wl_turn turn;

	json_array(json, key);
	for (size_t i = 0; i < turns->list.count;) {
		struct wl_task_id task;

		i = merge_turns(turns, i, step_ns, &turn);
		task = (struct wl_task_id){ .tid = turn.id, .comm = turn.name };
		task.ns_tid = wl_trace_ns_tid(writer->page->report->input->trace, turn.id);
		json_array(json, NULL);
		json_int(json, NULL, (int64_t)(turn.from_ns - around->window->start_ns));
		json_uint(json, NULL, turn.to_ns - turn.from_ns);
		page_name(writer, NULL, activities[turn.activity]);
		page_name(writer, NULL,
			  turn.name && turn.activity == WL_DOES_RUN ? show_task(&task).text :
								      turn.name);
		json_int(json, NULL, turn.id);
		json_uint(json, NULL, turn.merged);
		json_array_end(json);
	}
	json_array_end(json);
}

static bool is_involved(const struct wl_surroundings *around, int cpu)
{
	wl_vec_for_each(wake, &around->wakes)
		if (wake->cpu == cpu && wake->ts_ns >= around->window->start_ns &&
		    wake->ts_ns <= around->window->end_ns)
			return true;
	wl_vec_for_each(bar, &around->window->timeline)
		if (bar->cpu == cpu)
			return true;
	return cpu == around->window->cpu;
}

static uint64_t busy_ns(const struct wl_cpu_turns *cpu)
{
	uint64_t ns = 0;

	wl_vec_for_each(turn, &cpu->tasks.list)
		ns += turn->activity == WL_DOES_RUN ? turn->to_ns - turn->from_ns : 0;
	return ns;
}

static int descending(const void *left, const void *right)
{
	return WL_ORDER(*(const uint64_t *)right, *(const uint64_t *)left);
}

/* How busy the last of the @count busiest CPUs is. */
static uint64_t least_busy_ns(const struct wl_surroundings *around, size_t count)
{
	uint64_t *all =
		around->cpus.count > count ? calloc(around->cpus.count, sizeof(*all)) : NULL;
	uint64_t least_ns;

	if (!all)
		return 0;
	for (size_t i = 0; i < around->cpus.count; i++)
		all[i] = busy_ns(&around->cpus.items[i]);
	wl_sort(all, around->cpus.count, sizeof(*all), descending);
	least_ns = all[count - 1];
	free(all);
	return least_ns;
}

static void write_cpus(struct page_writer *writer, const struct wl_surroundings *around,
		       size_t limit)
{
	size_t room = WL_MIN(MAX_OTHER_CPUS, WL_MAX(limit / LEAST_BOXES / 2, 1)), left_out = 0;
	size_t share = WL_MAX(limit / 2 / WL_MAX(WL_MIN(around->cpus.count, room), 1), LEAST_BOXES);
	uint64_t least_ns = least_busy_ns(around, room);
	struct json *json = &writer->json;

	json_array(json, "cpus");
	for (size_t i = 0; i < around->cpus.count; i++) {
		const struct wl_cpu_turns *cpu = &around->cpus.items[i];
		bool involved = is_involved(around, (int)i);

		if (!involved && !cpu->tasks.list.count)
			continue;
		if (!involved && (!room || busy_ns(cpu) < least_ns)) {
			left_out++;
			continue;
		}
		room -= !involved;
		json_object(json, NULL);
		json_uint(json, "cpu", i);
		json_bool(json, "involved", involved);
		write_turns(writer, "tasks", &cpu->tasks, around,
			    involved ? WL_MAX(share, limit / 4) : share);
		write_turns(writer, "handlers", &cpu->handlers, around,
			    involved ? WL_MAX(share, limit / 4) : share);
		json_object_end(json);
	}
	json_array_end(json);
	json_uint(json, "cpus_left_out", left_out);
}

static void write_followed(struct page_writer *writer, const struct wl_surroundings *around,
			   size_t limit)
{
	struct json *json = &writer->json;

	json_array(json, "followed");
	for (size_t i = 0; i < around->followed_count; i++) {
		json_object(json, NULL);
		json_task(json, "task", &around->followed[i].task);
		write_turns(writer, "states", &around->followed[i].states, around,
			    WL_MAX(limit / 4, LEAST_BOXES));
		json_object_end(json);
	}
	json_array_end(json);
	json_array(json, "wakes");
	wl_vec_for_each(wake, &around->wakes) {
		json_array(json, NULL);
		json_int(json, NULL, (int64_t)(wake->ts_ns - around->window->start_ns));
		json_int(json, NULL, wake->tid);
		json_int(json, NULL, wake->cpu);
		json_int(json, NULL, wake->waker.tid);
		page_name(writer, NULL,
			  wake->waker.tid == WL_NO_TID ? wake->handler :
							 show_task(&wake->waker).text);
		json_array_end(json);
	}
	json_array_end(json);
}

void page_timeline(struct page_writer *writer, const struct wl_surroundings *around)
{
	const struct wl_explanation *explanation = writer->page->report->explanation;
	const struct wl_window *window = around->window;
	const struct wl_window *typical = wl_typical_window(explanation, window);
	size_t times = window == explanation->windows.items ? WORST_TIMES : 1;
	size_t bars = page_limit(writer, MAX_BARS * times, LEAST_BOXES);
	size_t turns = page_limit(writer, MAX_TURNS * times, LEAST_BOXES);
	struct json *json = &writer->json;

	write_bars(writer, window, around, bars);
	json_uint(json, "before_ns", window->start_ns - around->time.from);
	json_uint(json, "after_ns", around->time.to - window->end_ns);
	write_cpus(writer, around, turns);
	write_followed(writer, around, turns);
	if (!typical)
		return;
	json_object(json, "usual");
	json_string(json, "start", show_seconds(typical->start_ns).text);
	json_uint(json, "duration_ns", typical->duration_ns);
	write_bars(writer, typical, NULL, WL_MAX(bars / 4, LEAST_BOXES));
	json_object_end(json);
}
