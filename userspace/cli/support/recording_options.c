// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/recording_options.h"

#include "support/terminal.h"
#include "tracefs/watcher.h"

static int check_grace(const struct recording_options *options)
{
	if (options->detail != WL_DETAIL_LATE)
		return options->grace_ns == WL_UNKNOWN ? EXIT_DONE :
							 fail("--grace goes with --detail late");
	if (options->threshold_ns < WL_SHORTEST_GRACE_NS)
		return fail("--detail late cannot see a delay under %s; use --detail events",
			    show_duration(WL_SHORTEST_GRACE_NS).text);
	if (options->grace_ns == WL_UNKNOWN)
		return EXIT_DONE;
	if (options->grace_ns < WL_SHORTEST_GRACE_NS || options->grace_ns > WL_LONGEST_GRACE_NS)
		return fail("--grace must be from %s to %s",
			    show_duration(WL_SHORTEST_GRACE_NS).text,
			    show_duration(WL_LONGEST_GRACE_NS).text);
	if (options->grace_ns > options->threshold_ns)
		return fail("a delay shorter than --grace is not seen; give one below --threshold");
	return EXIT_DONE;
}

int settle_recording_options(struct recording_options *options, const struct operands *operands,
			     enum wl_detail usual)
{
	struct wl_error error;

	options->command = operands->rest;
	if (options->detail < 0)
		options->detail = options->functions.count ? WL_DETAIL_CALLS : (int)usual;
	if (operands->words.count)
		return fail("unexpected '%s'; a command goes after `--`, and a file after -o",
			    operands->words.items[0]);
	if (!options->duration_ns || !options->threshold_ns)
		return fail("--%s must be above zero",
			    options->duration_ns ? "threshold" : "duration");
	if (options->functions.count && options->detail == WL_DETAIL_EVENTS)
		return fail("--functions narrows the calls, and --detail events records none; use "
			    "--detail calls");
	for (size_t i = 0; i < options->functions.count; i++)
		if (wl_check_function_glob(options->functions.items[i], &error))
			return fail("%s", error.text);
	return check_grace(options);
}

const char *ranked_name(const struct recording_options *options)
{
	const struct wl_ranking *ranking = &options->ranking;

	return wl_window_kind_name(ranking->span ? WL_SPAN : ranking->cycles ? WL_CYCLE : WL_DELAY);
}

struct wl_recorder_options recorder_options(const struct recording_options *options)
{
	return (struct wl_recorder_options){
		.trace = { .detail = (enum wl_detail)options->detail,
			   .functions = options->functions.items,
			   .function_count = options->functions.count,
			   .cpu_bits = options->cpus.given ? options->cpus.bits : NULL,
			   .buffer_bytes = options->buffer_bytes,
			   .grace_ns = options->grace_ns == WL_UNKNOWN ? 0 : options->grace_ns,
			   .threshold_ns = options->threshold_ns == WL_UNKNOWN ?
						   0 :
						   options->threshold_ns },
		.ranking = options->ranking,
		.markers = WL_MARKERS_ALL,
	};
}
