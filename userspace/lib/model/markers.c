// SPDX-License-Identifier: LGPL-2.1-or-later
#include "model/markers.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* No latency is so long in either unit: over 11 days in microseconds. */
#define MAX_LATENCY UINT64_C(1000000000000)

static bool read_latency(const char *text, size_t length, uint64_t *latency)
{
	/* cyclictest's "hit latency threshold (304 > 200)", and jitterdebugger's "Hit latency 304"
	 */
	static const char *const leads[] = { "hit latency threshold (", "Hit latency " };
	char line[64];

	wl_copy_text(line, sizeof(line), text, length);
	for (size_t i = 0; i < ARRAY_SIZE(leads); i++) {
		if (!wl_starts_with(line, leads[i]))
			continue;
		*latency = strtoull(line + strlen(leads[i]), NULL, 10);
		return *latency && *latency < MAX_LATENCY;
	}
	return false;
}

struct wl_marker wl_marker_read(const char *text, size_t length)
{
	struct wl_marker marker = { .kind = WL_MARKS_OTHER };
	bool is_form = length > 2 && text[0] >= 'A' && text[0] <= 'Z' && text[1] == '|';
	const char *bar = is_form ? memchr(text + 2, '|', length - 2) : NULL;

	if (length && text[0] == 'E' && (length == 1 || text[1] == '|')) {
		marker.kind = WL_MARKS_END;
	} else if (bar && text[0] == 'B') {
		marker.kind = WL_MARKS_BEGIN;
		marker.name = bar + 1;
		marker.name_length = text + length - marker.name;
	} else if (!is_form) {
		marker.kind = read_latency(text, length, &marker.latency) ? WL_MARKS_LATENCY :
									    WL_MARKS_TROUBLE;
	}
	return marker;
}
