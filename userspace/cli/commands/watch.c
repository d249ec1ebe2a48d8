// SPDX-License-Identifier: GPL-2.0-or-later
/* whylate watch. This thread reads and catches; the examiner's explains, saves and prints. */
#include <errno.h>
#include <unistd.h>

#include "proc/resources.h"
#include "proc/system.h"
#include "record/catch.h"
#include "render/metrics.h"
#include "render/record_report.h"

#define DEFAULT_DIRECTORY "whylate-catches"
#define DEFAULT_KEEP 10
#define MOST_KEPT 1000
/* Of each CPU's events, beside those that a catch needs. */
#define CONTEXT_BYTES ((size_t)256 << 10)
#define METRICS_PERIOD_NS (2 * NS_PER_S)

struct watch {
	struct recording_options options;
	const char *metrics;
	uint64_t keep;

	struct run run;
	struct wl_lookout lookout;
	struct wl_figures figures;
	struct wl_shelf shelf;
	struct wl_examiner examiner;

	pthread_mutex_t lock; /* for @published */
	struct watch_state published;
	_Atomic bool output_is_gone;
	/* The examiner's. */
	uint64_t metrics_ns;
	struct wl_notes failures;
	size_t failures_said;
};

static int read_options(struct watch *watch, int argc, char **argv)
{
	struct recording_options *options = &watch->options;
	const struct option_spec table[] = {
		{ "output", OPTION_STRING, &watch->shelf.directory, "DIR",
		  "where to keep recordings; " DEFAULT_DIRECTORY " by default", 'o' },
		OPTION("threshold", OPTION_TIME, &options->threshold_ns, "TIME",
		       "catch every longer delay, not each new worst one"),
		OPTION("keep", OPTION_COUNT, &watch->keep, "N",
		       "keep recordings of the N worst findings; 10 by default"),
		OPTION("detail", OPTION_CHOICE, &options->detail, "events|calls|graph|late",
		       "what to record; events by default"),
		OPTION("metrics", OPTION_STRING, &watch->metrics, "FILE",
		       "keep the figures in FILE, for Prometheus"),
		RECORDING_OPTIONS(options),
		{ 0 },
	};
	struct operands operands;

	parse_options(&command_watch, table, argc, argv, &operands);
	if (watch->keep > MOST_KEPT)
		return fail("--keep takes at most %d", MOST_KEPT);
	watch->shelf.most_files = watch->keep;
	return settle_recording_options(options, &operands, WL_DETAIL_EVENTS);
}

static void publish(struct watch *watch)
{
	pthread_mutex_lock(&watch->lock);
	watch->published.duration_ns = run_duration_ns(&watch->run);
	watch->published.figures = watch->lookout.figures;
	watch->published.delays = watch->figures.all;
	pthread_mutex_unlock(&watch->lock);
}

static struct watch_state state_of(struct watch *watch)
{
	struct watch_state state;

	pthread_mutex_lock(&watch->lock);
	state = watch->published;
	pthread_mutex_unlock(&watch->lock);
	state.options = &watch->options;
	state.shelf = &watch->shelf;
	state.unexplained = watch->examiner.unexplained + state.figures.passed_over;
	return state;
}

/* A full disk must not end a watch, nor fill a log. */
static void warn_once(struct watch *watch, const char *text)
{
	watch_hide_table();
	wl_note(&watch->failures, "%s", text);
	say_new_warnings(&watch->failures, &watch->failures_said);
}

static void on_outcome(const struct wl_outcome *outcome, void *context)
{
	struct watch *watch = context;

	watch_print_catch(outcome, watch->options.json);
	if (ferror(stdout) && errno == EPIPE)
		watch->output_is_gone = true;
	if (outcome->failure)
		warn_once(watch, outcome->failure);
}

static void update_metrics(struct watch *watch, const struct watch_state *state)
{
	struct wl_error error;

	watch->metrics_ns = wl_trace_now_ns();
	if (watch->metrics && metrics_write(watch->metrics, state, &error))
		warn_once(watch, error.text);
}

static void on_tick(void *context)
{
	struct watch *watch = context;
	struct watch_state state = state_of(watch);

	if (wl_trace_now_ns() - watch->metrics_ns >= METRICS_PERIOD_NS)
		update_metrics(watch, &state);
	if (!watch->options.json && state.duration_ns)
		watch_show_table(&state);
}

static int start_helpers(struct watch *watch)
{
	struct run *run = &watch->run;
	bool rt_first = wl_selection_is_rt_first(&run->selection);
	const struct wl_lookout_options looking = {
		.threshold_ns = run->recorder.options.trace.threshold_ns,
		.rt_first = rt_first,
		.on_window = wl_figures_on_window,
		.on_gone = wl_figures_on_gone,
		.context = &watch->figures,
	};
	const struct wl_examiner_options examining = { &watch->shelf, rt_first, on_outcome, on_tick,
						       watch };

	return wl_examiner_start(&watch->examiner, &examining, &run->error)			?:
		       wl_recorder_add_thread(&run->recorder, watch->examiner.tid, &run->error) ?:
		       wl_lookout_init(&watch->lookout, &run->recorder, &looking, &run->error);
}

static int start(struct watch *watch)
{
	struct wl_recorder_options wanted = recorder_options(&watch->options);
	struct watch_state empty = state_of(watch);
	struct run *run = &watch->run;

	wanted.watches = true;
	if (!watch->options.ranking.span)
		wanted.markers = WL_MARKERS_OF_TROUBLE;
	if (run_prepare(run, watch->shelf.directory))
		return EXIT_FAILED;
	if ((watch->metrics && metrics_write(watch->metrics, &empty, &run->error)) ||
	    wl_shelf_open(&watch->shelf, &run->error))
		return fail("%s", run->error.text);
	if (run_open(run, wanted))
		return EXIT_FAILED;
	if (start_helpers(watch))
		return fail("%s", run->error.text);
	if (run_start(run))
		return EXIT_FAILED;
	if (wanted.trace.threshold_ns)
		say("watching for %ss over %s; their recordings go to %s",
		    ranked_name(&watch->options), show_duration(wanted.trace.threshold_ns).text,
		    watch->shelf.directory);
	else
		say("watching for each new worst %s; their recordings go to %s",
		    ranked_name(&watch->options), watch->shelf.directory);
	return child_release(&run->child);
}

static int hand_over(struct watch *watch, const struct wl_catch *catch)
{
	static const enum ending occasions[] = { [WL_CAUGHT_WINDOW] = ENDING_THRESHOLD,
						 [WL_CAUGHT_MARKER] = ENDING_MARKER,
						 [WL_CAUGHT_REQUEST] = ENDING_SIGNAL };
	struct wl_recording recording;
	int ret;

	if (!wl_examiner_admits(&watch->examiner, catch))
		return 0;
	ret = wl_take_catch(&watch->lookout, catch, CONTEXT_BYTES,
			    ending_name(occasions[catch->kind]), &recording, &watch->run.error);
	if (!ret)
		wl_examiner_add(&watch->examiner, catch, &recording);
	wl_recording_free(&recording);
	return ret;
}

static int look(struct watch *watch)
{
	uint64_t horizon_ns = wl_lookout_horizon(&watch->lookout);
	struct wl_error *error = &watch->run.error;
	struct wl_catch catch;
	int ret = wl_recorder_update(&watch->run.recorder, error);

	while (!ret && (ret = wl_lookout_next(&watch->lookout, horizon_ns, &catch, error)) > 0)
		ret = hand_over(watch, &catch);
	wl_figures_trim(&watch->figures);
	wl_figures_take_counts(&watch->figures, &watch->run.recorder.watched, horizon_ns);
	publish(watch);
	run_warn(&watch->run);
	return ret;
}

static int keep_watch(struct watch *watch)
{
	struct run *run = &watch->run;
	int ret = 0;

	wl_become_reader();
	while (!ret && !run->ending) {
		enum ending ending = watch->output_is_gone ? ENDING_INTERRUPT : run_wait(run);

		if (ending && ending != ENDING_SIGNAL) {
			run->ending = ending;
			wl_recorder_stop(&run->recorder);
		}
		ret = look(watch);
		if (!ret && ending == ENDING_SIGNAL) {
			struct wl_catch request = wl_lookout_request(&watch->lookout);

			ret = hand_over(watch, &request);
		}
	}
	if (!ret)
		return EXIT_DONE;
	run->ending = ENDING_ERROR;
	wl_recorder_stop(&run->recorder);
	return fail("%s", run->error.text);
}

static void conclude(struct watch *watch)
{
	struct watch_state state = state_of(watch);
	struct wl_notes *warnings = &watch->run.recorder.warnings;

	update_metrics(watch, &state);
	note_blind_time(&state.figures, warnings);
	if (watch->figures.out_of_memory)
		wl_note(warnings, "memory ran out, so some tasks are not listed");
	run_warn(&watch->run);
	for (size_t i = 0; i < watch->failures.count; i++)
		wl_note(warnings, "%s", watch->failures.texts[i]);
	watch->run.warnings_said = warnings->count;
	wl_latency_sort(&watch->figures.gone);
	watch_print_summary(&state, &watch->figures.gone, &watch->run);
	fflush(stdout);
}

static int run_watch(int argc, char **argv)
{
	struct watch watch = { .options = RECORDING_DEFAULTS,
			       .keep = DEFAULT_KEEP,
			       .run.options = &watch.options,
			       .shelf.directory = DEFAULT_DIRECTORY,
			       .lock = PTHREAD_MUTEX_INITIALIZER };
	int status = read_options(&watch, argc, argv);

	if (status)
		return status;
	status = start(&watch) ?: keep_watch(&watch);
	wl_lookout_free(&watch.lookout);
	wl_figures_take_tasks(&watch.figures, &watch.run.recorder.watched);
	publish(&watch);
	/* The machine gets its speed back before the last catches are explained. */
	wl_recorder_release(&watch.run.recorder);
	wl_examiner_finish(&watch.examiner);
	watch_hide_table();
	run_close(&watch.run);
	if (watch.run.ending)
		conclude(&watch);
	run_free(&watch.run);
	wl_figures_free(&watch.figures);
	wl_shelf_free(&watch.shelf);
	wl_notes_free(&watch.failures);
	return status;
}

const struct command command_watch = {
	.name = "watch",
	.summary = "keep watch for days: explain each delay as it happens, and keep the worst",
	.operands = "[-- COMMAND...]",
	.description =
		"Watches until COMMAND ends, --duration is over or Ctrl-C, and prints the verdict on\n"
		"each catch. It keeps the worst recording of each finding, and ends with a table of\n"
		"them. It needs root.\n",
	.examples = "  sudo whylate watch --task audio --threshold 2ms\n"
		    "  sudo whylate watch --cgroup '/system.slice/mixer*' --metrics whylate.prom\n",
	.run = run_watch,
};
