// SPDX-License-Identifier: LGPL-2.1-or-later
#include "stream/open.h"

#include <errno.h>

int wl_trace_open(const struct wl_open_options *options, struct wl_trace **trace,
		  struct wl_error *error)
{
	*trace = NULL;
	return wl_fail(error, ENOTSUP, "%s: not in a format that whylate reads", options->paths[0]);
}
