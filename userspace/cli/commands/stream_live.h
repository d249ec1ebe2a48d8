/* SPDX-License-Identifier: GPL-2.0-or-later */
/* whylate stream --live */
#ifndef CLI_STREAM_LIVE_H
#define CLI_STREAM_LIVE_H

#include "render/printer.h"
#include "support/child.h"
#include "support/input.h"

struct live_options {
	bool wanted, as_user;
	int detail; /* enum wl_detail, or -1 */
	struct words functions;
	uint64_t duration_ns, buffer_bytes;
};

/* clang-format off */
#define LIVE_DEFAULTS { .detail = -1, .duration_ns = WL_UNKNOWN }
/* clang-format on */

#define LIVE_OPTIONS(live)                                                                \
	OPTION("live", OPTION_FLAG, &(live)->wanted, NULL,                                \
	       "trace this machine, and print events as they happen"),                    \
		OPTION("detail", OPTION_CHOICE, &(live)->detail, "events|calls|graph",    \
		       "with --live: what to trace; events, unless calls are asked for"), \
		OPTION("functions", OPTION_WORDS, &(live)->functions, "GLOB",             \
		       "with --live: trace calls of these; may repeat"),                  \
		OPTION("duration", OPTION_TIME, &(live)->duration_ns, "TIME",             \
		       "with --live: stop after this long"),                              \
		OPTION("buffer", OPTION_SIZE, &(live)->buffer_bytes, "SIZE",              \
		       "with --live: the kernel's buffer for each CPU"),                  \
		AS_USER_OPTION(&(live)->as_user)

/* Whether any option but --live itself was given. */
bool live_options_given(const struct live_options *options);

/* Returns an exit status. */
int stream_live(const struct live_options *options, const struct printer_options *printing,
		struct input *input);

#endif
