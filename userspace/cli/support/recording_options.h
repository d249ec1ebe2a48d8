/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The options that `record` and `watch` share. */
#ifndef CLI_RECORDING_OPTIONS_H
#define CLI_RECORDING_OPTIONS_H

#include "record/recorder.h"
#include "support/child.h"
#include "support/choice.h"

struct recording_options {
	struct task_choice choice;
	struct wl_ranking ranking;
	int detail; /* enum wl_detail; -1 if not given */
	struct words functions;
	struct cpu_list cpus;
	uint64_t duration_ns, threshold_ns; /* WL_UNKNOWN if not given */
	uint64_t grace_ns;		    /* the same */
	uint64_t buffer_bytes;
	bool json, as_user;
	char **command;
};

/* clang-format off */
#define RECORDING_DEFAULTS            \
	{ .detail = -1,               \
	  .duration_ns = WL_UNKNOWN,  \
	  .threshold_ns = WL_UNKNOWN, \
	  .grace_ns = WL_UNKNOWN }
/* clang-format on */

#define RECORDING_OPTIONS(options)                                                              \
	TASK_OPTIONS(&(options)->choice), WINDOW_OPTIONS(&(options)->ranking),                  \
		OPTION("cpu", OPTION_CPUS, &(options)->cpus, "LIST", "record only these CPUs"), \
		OPTION("functions", OPTION_WORDS, &(options)->functions, "GLOB",                \
		       "record only calls of these; may repeat"),                               \
		OPTION("grace", OPTION_TIME, &(options)->grace_ns, "TIME",                      \
		       "with --detail late, record once a task is this late"),                  \
		OPTION("duration", OPTION_TIME, &(options)->duration_ns, "TIME",                \
		       "stop after this long"),                                                 \
		OPTION("buffer", OPTION_SIZE, &(options)->buffer_bytes, "SIZE",                 \
		       "the kernel's buffer for each CPU"),                                     \
		AS_USER_OPTION(&(options)->as_user),                                            \
		OPTION("json", OPTION_FLAG, &(options)->json, NULL, "print JSON")

/*
 * Takes the command from @operands, and settles the detail: @usual unless another is asked for.
 * Returns an exit status, and says what is wrong.
 */
int settle_recording_options(struct recording_options *options, const struct operands *operands,
			     enum wl_detail usual);

/* What the threshold is for: "delay", "cycle" or "span". */
const char *ranked_name(const struct recording_options *options);

/* The recorder's options, but for those of one command alone. */
struct wl_recorder_options recorder_options(const struct recording_options *options);

#endif
