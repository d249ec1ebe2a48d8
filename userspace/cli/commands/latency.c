// SPDX-License-Identifier: GPL-2.0-or-later
/* whylate latency: the table of tasks and their delays. */
#include "render/latency.h"
#include "support/limit.h"
#include "support/terminal.h"

static struct worst find_worst(const struct wl_latency *latency)
{
	const struct wl_task_latency *longest = NULL;
	struct worst worst = { 0 };
	bool has_real_time = false;

	wl_vec_for_each(row, &latency->tasks) {
		uint64_t ns = WL_MAX(row->max_delay_ns, row->open_delay_ns);

		has_real_time |= row->real_time_count;
		if (!longest || ns > worst.ns) {
			longest = row;
			worst = (struct worst){ .task = &row->task, .ns = ns };
		}
	}
	worst.suggest_rt = has_real_time && worst.ns == longest->max_delay_ns &&
			   !wl_is_real_time(longest->max_base_prio);
	return worst;
}

static int report_on(struct input *input, const struct wl_ranking *ranking,
		     const struct wl_latency *latency, uint64_t max_ns, bool json)
{
	struct worst worst = find_worst(latency);

	status_line(NULL);
	if (json)
		latency_write_json(input->trace, latency);
	else
		latency_print(latency, ranking, chooses_tasks(&input->choice));
	if (!json && worst.suggest_rt && wl_selection_is_rt_first(&input->selection))
		puts("\nThe worst of these had no real-time policy: --rt counts only those that do.");
	return check_limit(input->trace, ranking, max_ns, &worst);
}

static int run(int argc, char **argv)
{
	struct input input = { 0 };
	struct wl_ranking ranking = { 0 };
	uint64_t max_ns = WL_UNKNOWN;
	bool json = false;
	const struct option_spec options[] = {
		INPUT_OPTIONS(&input),
		WINDOW_OPTIONS(&ranking),
		MAX_OPTION(&max_ns),
		JSON_OPTION(&json),
		{ 0 },
	};
	struct wl_latency latency;
	struct wl_error error;
	int status;

	parse_options(&command_latency, options, argc, argv, &input.files);
	status = input_open(&input);
	if (status)
		return input_close(&input, status);
	if (wl_latency_measure(input.trace, &input.selection, &ranking, &latency, &error))
		status = fail("%s", error.text);
	else
		status = report_on(&input, &ranking, &latency, max_ns, json);
	wl_latency_free(&latency);
	return input_close(&input, status);
}

const struct command command_latency = {
	.name = "latency",
	.summary = "list the tasks of a trace by their worst delay",
	.operands = "[FILE...]",
	.description =
		"Lists each task's delays, from when it was due to when it ran, worst first.\n"
		"With --task it draws a histogram too. FILE defaults to " DEFAULT_FILE ".\n",
	.examples = "  whylate latency\n"
		    "  whylate latency perf.data --task audio --max 2ms\n",
	.run = run,
};
