// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/refuse.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define RECORD "record with `whylate record`"
#define LTTNG "an LTTng trace, which whylate does not read; " RECORD ", trace-cmd or perf"
/* clang-format off */
#define SECTION(tracer, what)                                                           \
	{ tracer, "the " tracer " tracer shows the longest stretch with " what          \
		  " off, but not whether a task waited for it; " RECORD ", or use the " \
		  "wakeup_rt tracer" }
/* clang-format on */

static const char *const tracers[][2] = {
	SECTION("irqsoff", "interrupts"),
	SECTION("preemptoff", "preemption"),
	SECTION("preemptirqsoff", "interrupts or preemption"),
	{ "osnoise",
	  "the osnoise tracer adds up what disturbs a busy loop, and has no wake-up to "
	  "explain; " RECORD ", or save the trace of `rtla timerlat top -a MICROSECONDS`" },
	{ "hwlat", "the hwlat tracer finds stalls of the hardware or firmware, and shows no task; "
		   "for the kernel's share of a delay, " RECORD },
};

const char *wl_foreign_tracer(const char *tracer)
{
	for (size_t i = 0; tracer && i < ARRAY_SIZE(tracers); i++)
		if (!strcmp(tracer, tracers[i][0]))
			return tracers[i][1];
	return NULL;
}

static bool has(const void *bytes, size_t size, const char *text)
{
	return size && memmem(bytes, size, text, strlen(text));
}

const char *wl_foreign_format(const void *bytes, size_t size)
{
	/* The magic numbers of a stream and of its metadata, in both byte orders. */
	static const char *const ctf[] = { "\xc1\x1f\xfc\xc1", "\xc1\xfc\x1f\xc1",
					   "\x57\x1d\xd1\x75", "\x75\xd1\x1d\x57" };
	static const char *const signs[][2] = {
		{ "{ cpu_id = ", LTTNG },
		{ "/* CTF 1.", LTTNG },
		{ " sch delay ", "the summary of `perf sched timehist`, which has no events; give "
				 "the perf.data, or the text of `perf script`" },
		{ "| Switches |", "the summary of `perf sched latency`, which has no events; give "
				  "the perf.data, or the text of `perf script`" },
		{ "\"traceEvents\"",
		  "a trace in Chrome's JSON format, which whylate does not read; "
		  "give the Perfetto trace or the text that it was made from" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(ctf); i++)
		if (has(bytes, WL_MIN(size, 4), ctf[i]))
			return LTTNG;
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++)
		if (has(bytes, size, signs[i][0]))
			return signs[i][1];
	return has(bytes, size, " inner/outer(us): ") ? wl_foreign_tracer("hwlat") : NULL;
}

const char *wl_undecoded_mail(const void *line, size_t size)
{
	if (!has(line, size, "pid=3D") && !has(line, size, "=3D=3D>"))
		return NULL;
	return "mail that is still quoted-printable; save the text from a mail program, or decode "
	       "it with `python3 -m quopri -d`";
}

const char *wl_foreign_directory(const char *path)
{
	static const char *const signs[][2] = {
		{ "metadata", LTTNG },
		{ "kernel/metadata", LTTNG },
		{ "data.0", "the directory that `perf record --threads` makes, which whylate does "
			    "not read; record without that option" },
	};
	char file[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		snprintf(file, sizeof(file), "%s/%s", path, signs[i][0]);
		if (!access(file, F_OK))
			return signs[i][1];
	}
	return NULL;
}
