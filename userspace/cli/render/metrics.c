// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/metrics.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void describe(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP whylate_%s %s\n# TYPE whylate_%s %s\n", name, help, name, type);
}

static void print_seconds(FILE *out, const char *name, uint64_t ns)
{
	fprintf(out, "whylate_%s %" PRIu64 ".%09" PRIu64 "\n", name, ns / NS_PER_S, ns % NS_PER_S);
}

static void print_counter(FILE *out, const char *name, const char *help, uint64_t count)
{
	describe(out, name, "counter", help);
	fprintf(out, "whylate_%s %" PRIu64 "\n", name, count);
}

static void print_histogram(FILE *out, const struct wl_delay_counts *delays)
{
	uint64_t count = 0;

	describe(out, "delay_seconds", "histogram", "Delays of the watched tasks.");
	for (size_t i = 0; i < WL_DELAY_BOUNDS; i++) {
		count += delays->buckets[i];
		fprintf(out, "whylate_delay_seconds_bucket{le=\"%g\"} %" PRIu64 "\n",
			(double)wl_delay_bounds_ns[i] / NS_PER_S, count);
	}
	count += delays->buckets[WL_DELAY_BOUNDS];
	fprintf(out, "whylate_delay_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n", count);
	print_seconds(out, "delay_seconds_sum", delays->total_ns);
	fprintf(out, "whylate_delay_seconds_count %" PRIu64 "\n", count);
}

/* The labels come from whylate's own tables, so no text of a trace is among them. */
static void print_metrics(FILE *out, const struct watch_state *state)
{
	print_histogram(out, &state->delays);
	describe(out, "worst_delay_seconds", "gauge", "The worst delay since the watch began.");
	print_seconds(out, "worst_delay_seconds", state->figures.worst_ns);
	describe(out, "catches_total", "counter", "Catches that were explained.");
	wl_vec_for_each(each, &state->shelf->counts)
		fprintf(out, "whylate_catches_total{cause=\"%s\",reason=\"%s\"} %" PRIu64 "\n",
			wl_cause_name(each->cause), each->reason ?: "", each->count);
	print_counter(out, "unexplained_catches_total", "Catches that were only counted.",
		      state->unexplained);
	print_counter(out, "gaps_total", "Times that events were lost before they could be read.",
		      state->figures.gaps);
}

int metrics_write(const char *path, const struct watch_state *state, struct wl_error *error)
{
	char temporary[PATH_MAX];
	struct stat status;
	FILE *out;
	int code;

	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return wl_fail(error, EINVAL, "cannot write %s: it is not a regular file", path);
	/* The collector reads only names that end in ".prom". */
	snprintf(temporary, sizeof(temporary), "%s.whylate-new", path);
	unlink(temporary);
	out = fopen(temporary, "wxe");
	if (out) {
		fchmod(fileno(out), 0644);
		print_metrics(out, state);
	}
	if (out && !fclose(out) && !rename(temporary, path))
		return 0;
	code = errno;
	unlink(temporary);
	return wl_fail(error, code, "cannot write %s: %s; give another file with --metrics", path,
		       strerror(code));
}
