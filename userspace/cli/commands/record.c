// SPDX-License-Identifier: GPL-2.0-or-later
/* whylate record, and whylate with no command's name, which goes on to explain. */
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "commands/explain.h"
#include "proc/resources.h"
#include "record/catch.h"
#include "record/spool.h"
#include "render/record_report.h"
#include "support/input.h"

enum stacks {
	STACKS_NONE = -1,
	STACKS_KERNEL,
	STACKS_USER,
};

struct record {
	struct recording_options options;
	int stacks; /* enum stacks */
	uint64_t most_bytes;

	struct run run;
	struct wl_output output;
	struct wl_spool spool;
	struct wl_lookout lookout;
	struct wl_catch catch;
	struct record_report report;
};

static bool is_flight(const struct record *record)
{
	return record->options.threshold_ns != WL_UNKNOWN;
}

static int read_options(struct record *record, int argc, char **argv)
{
	struct recording_options *options = &record->options;
	const struct option_spec table[] = {
		{ "output", OPTION_STRING, &record->report.path, "FILE",
		  "where to save; " DEFAULT_FILE " by default", 'o' },
		OPTION("detail", OPTION_CHOICE, &options->detail, "events|calls|graph|late",
		       "what to record; by default calls, or events with --threshold"),
		OPTION("threshold", OPTION_TIME, &options->threshold_ns, "TIME",
		       "write nothing until a delay is longer, then save and stop"),
		OPTION("stacks", OPTION_CHOICE, &record->stacks, "kernel|user",
		       "take a stack at each sleep and wake-up"),
		OPTION("max-size", OPTION_SIZE, &record->most_bytes, "SIZE",
		       "stop when the events take this much, before compression"),
		RECORDING_OPTIONS(options),
		{ 0 },
	};
	struct operands operands;

	parse_options(&command_record, table, argc, argv, &operands);
	if (settle_recording_options(options, &operands,
				     is_flight(record) ? WL_DETAIL_EVENTS : WL_DETAIL_CALLS))
		return EXIT_FAILED;
	if (!strcmp(record->report.path, "-"))
		return fail("a recording cannot go to standard output; give a file with -o");
	if (!record->most_bytes)
		return fail("--max-size must be above zero");
	if (record->most_bytes != WL_UNKNOWN && is_flight(record))
		return fail("with --threshold, --buffer sets the size of the file, not --max-size");
	return EXIT_DONE;
}

static int start_spool(struct record *record)
{
	struct run *run = &record->run;
	int ret = wl_spool_start(&record->spool, &run->recorder.feed, &record->output,
				 record->most_bytes, &run->error);

	for (size_t i = 0; !ret && i < record->spool.thread_count; i++)
		ret = wl_recorder_add_thread(&run->recorder, record->spool.threads[i].tid,
					     &run->error);
	return ret;
}

static int start_lookout(struct record *record)
{
	const struct wl_ranking *ranking = &record->options.ranking;
	const struct wl_lookout_options wanted = { .threshold_ns = record->options.threshold_ns,
						   .any_marker =
							   !ranking->cycles && !ranking->span };

	record->report.figures = &record->lookout.figures;
	return wl_lookout_init(&record->lookout, &record->run.recorder, &wanted,
			       &record->run.error);
}

static int start(struct record *record)
{
	struct wl_recorder_options wanted = recorder_options(&record->options);
	struct run *run = &record->run;
	char path[PATH_MAX];

	wanted.trace.sleep_stacks = wanted.trace.waker_stacks = record->stacks != STACKS_NONE;
	wanted.user_stacks = record->stacks == STACKS_USER;
	wanted.watches = is_flight(record);
	wl_copy_text(path, sizeof(path), record->report.path, SIZE_MAX);
	if (run_prepare(run, dirname(path)))
		return EXIT_FAILED;
	if (wl_output_open(&record->output, record->report.path, &run->error))
		return fail("%s", run->error.text);
	if (run_open(run, wanted))
		return EXIT_FAILED;
	if (is_flight(record) ? start_lookout(record) : start_spool(record))
		return fail("%s", run->error.text);
	if (run_start(run))
		return EXIT_FAILED;
	if (is_flight(record))
		say("watching for a %s over %s; `kill -USR1 %d` saves at once",
		    ranked_name(&record->options), show_duration(record->options.threshold_ns).text,
		    getpid());
	return child_release(&run->child);
}

static enum ending spool_ending(struct record *record)
{
	if (record->spool.failure)
		return ENDING_ERROR;
	return wl_spool_is_full(&record->spool) ? ENDING_SIZE : ENDING_NONE;
}

/* Returns 0 or -errno, and sets the run's ending at a catch. */
static int look(struct record *record)
{
	struct run *run = &record->run;
	int ret = wl_lookout_next(&record->lookout, wl_lookout_horizon(&record->lookout),
				  &record->catch, &run->error);

	if (ret > 0)
		run->ending =
			record->catch.kind == WL_CAUGHT_MARKER ? ENDING_MARKER : ENDING_THRESHOLD;
	return WL_MIN(ret, 0);
}

/* Tasks come to a cgroup, and COMMAND starts its own, at any time. */
static bool has_attached(const struct record *record)
{
	const struct task_choice *choice = &record->options.choice;

	return record->lookout.watched && chooses_tasks(choice) && !choice->cgroups.count &&
	       !record->options.command;
}

static int fly(struct record *record)
{
	struct run *run = &record->run;
	bool attached = has_attached(record);
	int ret = 0;

	wl_become_reader();
	while (!ret && !run->ending) {
		record_report_progress(&record->report);
		run->ending = run_wait(run);
		ret = wl_recorder_update(&run->recorder, &run->error) ?: look(record);
		if (!run->ending && attached && !record->lookout.watched)
			run->ending = ENDING_TASK_EXIT;
	}
	wl_recorder_stop(&run->recorder);
	if (run->ending == ENDING_THRESHOLD || run->ending == ENDING_MARKER)
		return ret;
	/* A catch may have come since the last look. */
	ret = ret ?: look(record);
	if (run->ending != ENDING_THRESHOLD && run->ending != ENDING_MARKER)
		record->catch = wl_lookout_request(&record->lookout);
	return ret;
}

static int spool(struct record *record)
{
	struct run *run = &record->run;
	int ret = 0;

	while (!ret && !run->ending) {
		record_report_progress(&record->report);
		run->ending = run_wait(run) ?: spool_ending(record);
		ret = wl_recorder_update(&run->recorder, &run->error);
	}
	wl_recorder_stop(&run->recorder);
	return wl_spool_finish(&record->spool) ? wl_fail_memory(&run->error) : ret;
}

static int take(struct record *record, struct wl_recording *recording)
{
	struct record_report *report = &record->report;
	struct run *run = &record->run;
	struct wl_recorder *recorder = &run->recorder;
	int ret;

	if (!is_flight(record)) {
		report->holdings =
			(struct wl_holdings){ record->spool.events, record->spool.lost, 0 };
		return wl_recorder_take(recorder, &recorder->feed,
					(struct wl_range){ 0, recorder->stop_ns }, recording,
					&run->error);
	}
	ret = wl_take_catch(&record->lookout, &record->catch, SIZE_MAX, ending_name(run->ending),
			    recording, &run->error);
	report->holdings = wl_recording_holdings(recording);
	report->open = record->catch.open;
	report->suggests_rt = run->ending == ENDING_THRESHOLD && !record->catch.real_time &&
			      record->lookout.figures.has_rt;
	return ret;
}

static int save(struct record *record)
{
	struct run *run = &record->run;
	struct wl_recorder *recorder = &run->recorder;
	struct wl_recording recording = { 0 };
	int ret;

	status_line("saving");
	ret = wl_recorder_catch_up(recorder, &run->error) ?: take(record, &recording);
	if (!ret)
		ret = wl_recording_write(
			&recording, is_flight(record) ? NULL : &record->spool.buffer,
			record->stacks == STACKS_USER ? &recorder->user_stacks.buffer : NULL,
			&record->output, &run->error);
	if (!ret)
		ret = wl_output_commit(&record->output, &run->error);
	wl_recording_free(&recording);
	record->report.saved = !ret;
	record->report.cpus = recorder->description.file.cpu_count;
	return ret;
}

/* A limit that the user set is an ending like any other. One that the machine set is a failure. */
static int judge_spool(const struct record *record)
{
	const struct wl_spool *spool = &record->spool;
	int code = spool->failure;

	if (!code && record->run.ending == ENDING_SIZE && spool->limit != WL_LIMIT_ASKED)
		code = spool->limit == WL_LIMIT_DISK ? ENOSPC : ENOMEM;
	if (!code)
		return EXIT_DONE;
	return fail(
		"recording stopped early: %s; %s holds what came before. %s give another file with -o",
		code == ENOMEM ? "its file is in memory, and had taken half of what was available" :
				 strerror(code),
		record->report.path, code == ENOMEM ? "Record less, or" : "Free some space, or");
}

static int record_and_save(struct record *record)
{
	struct run *run = &record->run;

	if (start(record))
		return EXIT_FAILED;
	if ((is_flight(record) ? fly(record) : spool(record)) ||
	    ((!is_flight(record) || run->ending >= ENDING_ERROR) && save(record))) {
		run->ending = run->ending ?: ENDING_ERROR;
		return fail("%s", run->error.text);
	}
	note_blind_time(&record->lookout.figures, &run->recorder.warnings);
	return judge_spool(record);
}

static int run_record(int argc, char **argv, bool explain)
{
	struct record record = { .options = RECORDING_DEFAULTS,
				 .stacks = STACKS_NONE,
				 .most_bytes = WL_UNKNOWN,
				 .run.options = &record.options,
				 .report = { .run = &record.run, .path = DEFAULT_FILE } };
	int status = read_options(&record, argc, argv);

	if (status)
		return status;
	status = record_and_save(&record);
	wl_lookout_free(&record.lookout);
	wl_spool_close(&record.spool);
	wl_output_close(&record.output);
	run_close(&record.run);
	record_report_end(&record.report);
	explain = explain && !status && record.report.saved;
	if (!explain && record.options.json && (!status || record.report.saved))
		record_report_json(&record.report);
	run_free(&record.run);
	return explain ? explain_recording(record.report.path, record.options.json,
					   record.options.ranking.blocked,
					   record.run.command_status) :
			 status;
}

static int run(int argc, char **argv)
{
	return run_record(argc, argv, false);
}

int record_and_explain(int argc, char **argv)
{
	return run_record(argc, argv, true);
}

const struct command command_record = {
	.name = "record",
	.summary = "record scheduler events and kernel calls, or wait for one long delay",
	.operands = "[-- COMMAND...]",
	.description =
		"Records every CPU until COMMAND ends, --duration is over or Ctrl-C. It needs root.\n"
		"With --threshold it is a flight recorder: it saves only when a delay is longer,\n"
		"on SIGUSR1, or when a line is written to trace_marker.\n",
	.examples = "  sudo whylate record -- ./player song.flac\n"
		    "  sudo whylate record --task audio --duration 10s --functions 'snd_*'\n"
		    "  sudo whylate record --task audio --threshold 2ms\n",
	.run = run,
};
