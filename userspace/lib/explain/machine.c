// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/machine.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *wl_recorded_setting(const struct wl_trace *trace, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	size_t length;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	length = strlen(path);
	wl_vec_for_each(fact, &trace->facts)
		if (!strncmp(fact->value, path, length) && fact->value[length] == '=' &&
		    !strcmp(fact->key, WL_FACT_SETTING))
			return fact->value + length + 1;
	return NULL;
}

bool wl_settings_unknown(const struct wl_trace *trace)
{
	return !wl_trace_fact(trace, WL_FACT_SETTING);
}

const char *wl_limiting_cgroup(struct wl_trace *trace, const char *cgroup, const char *file)
{
	int found = 0;

	for (int length = cgroup ? (int)strnlen(cgroup, PATH_MAX) : 0; length > 1; length--) {
		const char *throttled;

		if ((cgroup[length] && cgroup[length] != '/') ||
		    !wl_recorded_setting(trace, WL_CGROUP_ROOT "%.*s/%s", length, cgroup, file))
			continue;
		found = found ?: length;
		throttled = wl_recorded_setting(trace, WL_CGROUP_ROOT "%.*s/" WL_CGROUP_THROTTLED,
						length, cgroup);
		if (strcmp(file, "cpu.max") != 0 || !throttled || strcmp(throttled, "0") != 0) {
			found = length;
			break;
		}
	}
	return found ? wl_intern(&trace->strings, cgroup, found) : NULL;
}

/* "FIRST:SECOND" */
static bool read_pair(const char *text, uint64_t *first, uint64_t *second)
{
	char *end;

	*first = strtoull(text, &end, 10);
	*second = *end == ':' ? strtoull(end + 1, NULL, 10) : 0;
	return *end == ':';
}

struct wl_stolen_time wl_stolen_around(const struct wl_trace *trace, int cpu, struct wl_range time)
{
	struct wl_stolen_time stolen = { WL_UNKNOWN, WL_UNKNOWN, WL_UNKNOWN };
	const char *smis = wl_trace_fact(trace, WL_FACT_SMIS);
	uint64_t from_ns, to_ns, number, ns;

	if (!read_pair(wl_trace_fact(trace, WL_FACT_COUNTED) ?: "", &from_ns, &to_ns) ||
	    from_ns > time.from || to_ns < time.to)
		return stolen;
	stolen.over_ns = to_ns - from_ns;
	stolen.smis = smis ? strtoull(smis, NULL, 10) : WL_UNKNOWN;
	wl_vec_for_each(fact, &trace->facts)
		if (!strcmp(fact->key, WL_FACT_STEAL) && read_pair(fact->value, &number, &ns) &&
		    number == (uint64_t)cpu)
			stolen.steal_ns = ns;
	return stolen;
}
