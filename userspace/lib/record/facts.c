// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/facts.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "proc/system.h"

void wl_facts_add(struct wl_facts *facts, const char *key, const char *format, ...)
{
	struct wl_fact *fact = NULL;
	const char *value;
	va_list arguments;
	char text[4096 + 64];

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	value = wl_arena_string(&facts->strings, text, strlen(text));
	if (value)
		fact = wl_vec_add(&facts->list);
	if (fact)
		*fact = (struct wl_fact){ key, value };
	else
		facts->out_of_memory = true;
}

void wl_facts_add_flag(struct wl_facts *facts, const char *key, bool on)
{
	if (on)
		wl_facts_add(facts, key, "1");
}

void wl_facts_add_all(struct wl_facts *facts, const struct wl_facts *others)
{
	wl_vec_for_each(fact, &others->list)
		wl_facts_add(facts, fact->key, "%s", fact->value);
	facts->out_of_memory |= others->out_of_memory;
}

void wl_facts_free(struct wl_facts *facts)
{
	wl_vec_free(&facts->list);
	wl_arena_free(&facts->strings);
	facts->out_of_memory = false;
}

void wl_facts_add_machine(struct wl_facts *facts, const char *preemption, int cpu)
{
	struct utsname system;
	char path[96], line[64];

	wl_facts_add(facts, WL_FACT_WALL_OFFSET, "%" PRId64,
		     (int64_t)(wl_clock_ns(CLOCK_REALTIME) - wl_trace_now_ns()));
	if (!uname(&system))
		wl_facts_add(facts, WL_FACT_KERNEL, "%s", system.release);
	if (preemption)
		wl_facts_add(facts, WL_FACT_PREEMPTION, "%s", preemption);
	if (wl_read_line(WL_CLOCKSOURCE_FILE, line, sizeof(line)))
		wl_facts_add(facts, WL_FACT_CLOCKSOURCE, "%s", line);
	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor", cpu);
	if (wl_read_line(path, line, sizeof(line)))
		wl_facts_add(facts, WL_FACT_GOVERNOR, "%s", line);
}
