// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/header.h"

#include "kernel/preemption.h"

static void read_int_after(struct span line, const char *label, int *value)
{
	if (take_until(&line, label, NULL))
		wl_span_int(take_while(&line, is_digit), value);
}

/* "entries-in-buffer/entries-written: 11899/42458" */
static bool has_wrapped(struct span line)
{
	uint64_t kept, written;

	return take_until(&line, "entries-written: ", NULL) &&
	       wl_span_decimal(take_while(&line, is_digit), &kept) && take(&line, "/") &&
	       wl_span_decimal(take_while(&line, is_digit), &written) && kept < written;
}

static const char *translated(struct span line, const char *const (*table)[2])
{
	for (; (*table)[0]; table++)
		if (span_find(line, (*table)[0]))
			return (*table)[1];
	return NULL;
}

static void parse_comment(struct span line, struct wl_text_header *header)
{
	static const char *const clocks[][2] = { { "# clockid: monotonic (", "mono" },
						 { "# clockid: monotonic_raw (", "mono_raw" },
						 { "# clockid: boottime (", "boot" },
						 { NULL } };

	header->starts_trace = span_starts(line, "# tracer:") || span_starts(line, "# captured on");
	header->wrapped = has_wrapped(line) || span_find(line, " buffer started ###");
	header->preemption = wl_preemption_in_header(line.at, span_length(line));
	header->clock = translated(line, clocks);
	read_int_after(line, "#P:", &header->cpus);
	read_int_after(line, "# nrcpus avail : ", &header->cpus);
	if (take(&line, "# tracer: "))
		header->tracer = line;
	else if (take(&line, "# os release : ") ||
		 (take(&line, "# ") &&
		  take_until(&line, " latency trace v1.1.5 on ", &header->tracer)))
		header->kernel = line;
}

static bool is_dash(char c)
{
	return c == '-';
}

/* "...", "[...]", "<snip>" and the like. */
static bool is_elision(struct span line)
{
	if ((take(&line, "[") && !drop(&line, "]")) || (take(&line, "<") && !drop(&line, ">")) ||
	    (take(&line, "(") && !drop(&line, ")")))
		return false;
	line = trimmed(line);
	return span_is(line, "...") || span_is(line, "\xe2\x80\xa6") || span_is(line, "snip") ||
	       span_is(line, "....") || span_is(line, "cut") || span_is(line, "snipped");
}

bool wl_text_parse_header(struct span line, struct wl_text_header *header)
{
	*header = (struct wl_text_header){ .elides = is_elision(line) };
	if (span_starts(line, "#")) {
		parse_comment(line, header);
		return true;
	}
	if (take(&line, "cpus=")) {
		header->starts_trace = wl_span_int(line, &header->cpus);
		return header->starts_trace;
	}
	if (header->elides || span_starts(line, "version = ") || span_is(line, "TRACE:") ||
	    (span_starts(line, "CPU ") && span_ends(line, " is empty")) ||
	    span_starts(line, "```") || span_starts(line, "~~~"))
		return true;
	take_while(&line, is_dash);
	return span_empty(line);
}

bool wl_text_parse_loss(struct span line, int *cpu, uint64_t *count)
{
	if (!(drop(&line, "EVENTS]") || drop(&line, "EVENTS DROPPED]")) ||
	    !take_until(&line, "CPU:", NULL) || !wl_span_int(take_while(&line, is_digit), cpu) ||
	    !take(&line, " ["))
		return false;
	take(&line, "LOST ");
	if (!wl_span_decimal(trimmed(line), count))
		*count = WL_UNKNOWN;
	return true;
}
