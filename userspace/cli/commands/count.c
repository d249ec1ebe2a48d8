// SPDX-License-Identifier: GPL-2.0-or-later
/* whylate count */
#include "tracefs/count.h"

#include <inttypes.h>
#include <sys/wait.h>

#include "render/json.h"
#include "support/child.h"
#include "support/guardian.h"
#include "support/input.h"
#include "support/interrupt.h"
#include "support/terminal.h"

static void print_text(const struct wl_count *count)
{
	printf("%s%14s  %s%s\n", style(STYLE_BOLD), "calls",
	       count->options.by_function ? "function" : "functions", style(STYLE_PLAIN));
	wl_vec_for_each(row, &count->rows)
		printf("%14" PRIu64 "  %s\n", row->calls, show_text(row->functions).text);
}

static void print_json(const struct wl_count *count, int command_status)
{
	struct json json = { .out = stdout };

	json_document(&json, NULL, &count->warnings);
	json_uint(&json, "command_status",
		  command_status < 0 ? WL_UNKNOWN : (uint64_t)command_status);
	json_array(&json, "counts");
	wl_vec_for_each(row, &count->rows) {
		json_object(&json, NULL);
		json_string(&json, "functions", row->functions);
		json_uint(&json, "calls", row->calls);
		json_object_end(&json);
	}
	json_array_end(&json);
	json_object_end(&json);
}

static int measure(struct wl_count *count, const struct wl_count_options *options,
		   struct child *child)
{
	struct wl_error error;
	siginfo_t info;

	if (wl_count_start(count, options, &error))
		return fail("%s", error.text);
	if (interrupted())
		return fail("interrupted before '%s' began", child->name);
	if (child_release(child))
		return EXIT_FAILED;
	while (!child_has_ended(child) && !interrupted())
		waitid(P_ALL, 0, &info, WEXITED | WNOWAIT);
	if (!child->ended)
		wl_note(&count->warnings, "interrupted; the counts are those so far");
	return wl_count_stop(count, &error) ? fail("%s", error.text) : EXIT_DONE;
}

static int count_command(struct wl_count_options *options, const struct child_options *command,
			 bool all_tasks)
{
	bool json = command->stdout_to_stderr;
	struct guardian guardian = { 0 };
	struct child child = { 0 };
	struct wl_count count;
	int status, command_status;

	if (guardian_start(&guardian, NULL) || child_prepare(&child, command)) {
		guardian_dismiss(&guardian);
		return EXIT_FAILED;
	}
	catch_interrupts();
	options->pid = all_tasks ? 0 : child.pid;
	status = measure(&count, options, &child);
	wl_count_close(&count);
	guardian_dismiss(&guardian);
	command_status = child_finish(&child, NS_PER_S);
	if (!status && json)
		print_json(&count, command_status);
	else if (!status)
		print_text(&count);
	fflush(stdout);
	for (size_t i = 0; i < count.warnings.count; i++)
		say("warning: %s", count.warnings.texts[i]);
	if (command_status > 0)
		say("'%s' ended with status %d", child.name, command_status);
	wl_count_free(&count);
	return status;
}

static int run(int argc, char **argv)
{
	struct wl_count_options options = { 0 };
	struct words functions = { 0 };
	bool all_tasks = false, json = false, as_user = false;
	const struct option_spec table[] = {
		OPTION("functions", OPTION_WORDS, &functions, "GLOB",
		       "count calls of these, in a row of their own; may repeat"),
		OPTION("all-tasks", OPTION_FLAG, &all_tasks, NULL,
		       "count on the whole machine while COMMAND runs"),
		OPTION("by-function", OPTION_FLAG, &options.by_function, NULL,
		       "a row for each function, most called first"),
		AS_USER_OPTION(&as_user),
		JSON_OPTION(&json),
		{ 0 },
	};
	struct operands operands;

	parse_options(&command_count, table, argc, argv, &operands);
	if (operands.words.count)
		return fail("unexpected '%s'; a command goes after `--`, and a glob needs quotes",
			    operands.words.items[0]);
	if (!operands.rest)
		return fail("count needs a command, as in `whylate count --all-tasks -- sleep 1`");
	options.functions = functions.items;
	options.function_count = functions.count;
	return count_command(&options, &(struct child_options){ operands.rest, json, as_user },
			     all_tasks);
}

const struct command command_count = {
	.name = "count",
	.summary = "count a command's calls of kernel functions",
	.operands = "-- COMMAND...",
	.description =
		"Counts the calls that the kernel makes while COMMAND and its descendants run,\n"
		"interrupts included. It needs root, and a kernel with function:function_call.\n",
	.examples = "  sudo whylate count --functions 'vfs_*' --functions 'ext4_*' -- make\n"
		    "  sudo whylate count --all-tasks --by-function -- sleep 1\n",
	.run = run,
};
