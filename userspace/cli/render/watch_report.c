// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/watch_report.h"

#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "render/asides.h"
#include "render/explain_json.h"
#include "render/latency.h"
#include "render/record_report.h"
#include "render/verdict.h"
#include "support/wall_time.h"

#define LIVE_FINDINGS 10
#define LAST_FINDINGS 30
#define LAST_TASKS 10

static void print_time_of_day(const struct wl_outcome *outcome)
{
	uint64_t ts_ns = outcome->window ? outcome->window->start_ns : outcome->catch->start_ns;
	uint64_t wall_ns = outcome->trace ? wall_time_ns(outcome->trace, ts_ns) : WL_UNKNOWN;
	const int to_milliseconds = sizeof("2031-03-04 10:21:07.123") - 1;

	if (wall_ns != WL_UNKNOWN)
		printf("%s%.*s%s  ", style(STYLE_DIM), to_milliseconds,
		       show_wall_time(wall_ns).text, style(STYLE_PLAIN));
}

static struct sentence describe_unexplained(const struct wl_catch *catch)
{
	struct sentence sentence = { "" };

	if (catch->kind == WL_CAUGHT_WINDOW)
		sentence_add(
			&sentence, "%s[%d] was %s%s late, but the buffers no longer held its start",
			show_text(catch->comm).text, catch->tid, catch->open ? "at least " : "",
			show_duration(catch->end_ns - catch->start_ns).text);
	else
		sentence_add(&sentence, "%s came, but no watched task had waited before it",
			     catch->kind == WL_CAUGHT_MARKER ? "a marker" : "SIGUSR1");
	return sentence;
}

static void print_line(const struct wl_outcome *outcome)
{
	static const char *const occasions[] = { [WL_CAUGHT_WINDOW] = "",
						 [WL_CAUGHT_MARKER] = "before a marker, ",
						 [WL_CAUGHT_REQUEST] = "before SIGUSR1, " };
	const struct wl_window *window = outcome->window;

	print_time_of_day(outcome);
	if (window)
		printf("%s%s%s%s: %s", occasions[outcome->catch->kind], style(STYLE_BOLD),
		       window_headline(window).text, style(STYLE_PLAIN),
		       window_verdict(window).text);
	else
		fputs(describe_unexplained(outcome->catch).text, stdout);
	if (outcome->file)
		printf("  %s%s%s", style(STYLE_DIM), show_text(outcome->file).text,
		       style(STYLE_PLAIN));
	putchar('\n');
}

void watch_print_catch(const struct wl_outcome *outcome, bool as_json)
{
	struct json json = { .out = stdout, .compact = true };

	watch_hide_table();
	if (!as_json) {
		print_line(outcome);
	} else if (outcome->window) {
		json_object(&json, NULL);
		json_window(&json, "window", outcome->trace, outcome->window);
		json_string(&json, "file", outcome->file);
		json_object_end(&json);
	} else {
		say("%s%s%s", describe_unexplained(outcome->catch).text,
		    outcome->file ? "; saved " : "", outcome->file ?: "");
	}
	fflush(stdout);
}

static uint64_t explained(const struct watch_state *state)
{
	uint64_t count = 0;

	wl_vec_for_each(each, &state->shelf->counts)
		count += each->count;
	return count;
}

/* Returns how many lines it took. */
static int print_findings(const struct watch_state *state, size_t most, bool with_files)
{
	size_t count = WL_MIN(state->shelf->list.count, most);
	uint64_t catches = explained(state) + state->unexplained;

	printf("\n%s, %" PRIu64 " catch%s",
	       show_progress(state->options, state->duration_ns, &state->figures).text, catches,
	       catches == 1 ? "" : "es");
	if (state->unexplained)
		printf(" (%" PRIu64 " only counted)", state->unexplained);
	if (count < state->shelf->list.count)
		printf("; the worst %zu of %zu findings", count, state->shelf->list.count);
	putchar('\n');
	if (!count)
		return 2;
	printf("%s%8s %7s  FINDING%s\n", style(STYLE_DIM), "WORST", "COUNT", style(STYLE_PLAIN));
	for (const struct wl_shelved *each = state->shelf->list.items;
	     each < state->shelf->list.items + count; each++) {
		printf("%s%8s%s %7" PRIu64 "  %s\n", style(STYLE_BOLD),
		       show_duration(each->finding.max_ns).text, style(STYLE_PLAIN),
		       each->finding.count, describe_finding(&each->finding).text);
		if (with_files && each->file)
			printf("%18s%swhylate explain %s%s%s\n", "", style(STYLE_DIM),
			       each->file[0] == '-' ? "-- " : "", show_shell_word(each->file).text,
			       style(STYLE_PLAIN));
	}
	return 3 + (int)count;
}

static bool table_is_shown;

void watch_show_table(const struct watch_state *state)
{
	struct winsize size = { 0 };
	int lines;

	if (!takes_escapes(STDOUT_FILENO))
		return;
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	/* A line that wrapped would spoil the count, so the terminal cuts them instead. */
	fputs("\r\033[J\033[?7l", stdout);
	lines = print_findings(
		state, size.ws_row ? WL_MIN(size.ws_row / 3, LIVE_FINDINGS) : LIVE_FINDINGS, false);
	printf("\033[?7h\033[%dA", lines);
	fflush(stdout);
	table_is_shown = true;
}

void watch_hide_table(void)
{
	if (!table_is_shown)
		return;
	fputs("\r\033[J", stdout);
	fflush(stdout);
	table_is_shown = false;
}

static void print_text(const struct watch_state *state, const struct wl_latency *tasks,
		       const struct wl_ranking *ranking)
{
	const struct wl_lookout_figures *figures = &state->figures;
	struct wl_latency worst = *tasks;

	worst.tasks.count = WL_MIN(worst.tasks.count, LAST_TASKS);
	if (worst.tasks.count) {
		putchar('\n');
		latency_print(&worst, ranking, false);
	}
	if (worst.tasks.count < tasks->tasks.count)
		puts("--json lists more tasks.");
	if (figures->other_ns)
		printf("\nOnly real-time threads were caught. The worst of the others, %s[%d], was %s late; "
		       "--any-priority catches those too.\n",
		       show_text(figures->other_comm).text, figures->other_tid,
		       show_duration(figures->other_ns).text);
	print_findings(state, LAST_FINDINGS, true);
}

static void write_json(const struct watch_state *state, const struct wl_latency *tasks,
		       const struct run *run)
{
	struct json json = { .out = stdout, .compact = true };

	json_document(&json, NULL, &run->recorder.warnings);
	json_array(&json, "findings");
	wl_vec_for_each(each, &state->shelf->list) {
		json_object(&json, NULL);
		json_finding_members(&json, &each->finding);
		json_uint(&json, "count", each->finding.count);
		json_uint(&json, "max_ns", each->finding.max_ns);
		json_string(&json, "file", each->file);
		json_object_end(&json);
	}
	json_array_end(&json);
	json_array(&json, "tasks");
	wl_vec_for_each(row, &tasks->tasks)
		json_latency_row(&json, row);
	json_array_end(&json);
	json_uint(&json, "catches", explained(state) + state->unexplained);
	json_uint(&json, "unexplained", state->unexplained);
	json_uint(&json, "wakeups", state->figures.wakeups);
	json_uint(&json, "gaps", state->figures.gaps);
	json_uint(&json, "duration_ns", state->duration_ns);
	json_string(&json, "stopped_by", ending_name(run->ending));
	json_uint(&json, "command_status",
		  run->command_status < 0 ? WL_UNKNOWN : (uint64_t)run->command_status);
	json_object_end(&json);
}

void watch_print_summary(const struct watch_state *state, const struct wl_latency *tasks,
			 const struct run *run)
{
	if (run->options->json)
		write_json(state, tasks, run);
	else
		print_text(state, tasks, &run->options->ranking);
}
