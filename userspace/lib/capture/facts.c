// SPDX-License-Identifier: LGPL-2.1-or-later
#include "capture/facts.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/utsname.h>

#define RECORDING_VERSION "1"
#define SYSLOG_ACTION_READ_ALL 3
#define SYSLOG_ACTION_SIZE_BUFFER 10

void wl_facts_add(struct wl_facts *facts, const char *key, const char *format, ...)
{
	struct wl_fact *fact = NULL;
	const char *value;
	va_list arguments;
	char text[4096];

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

void wl_facts_free(struct wl_facts *facts)
{
	wl_vec_free(&facts->list);
	wl_arena_free(&facts->strings);
	facts->out_of_memory = false;
}

bool wl_read_line(const char *path, char *line, size_t size)
{
	FILE *file = fopen(path, "re");
	bool found = file && fgets(line, (int)size, file);

	if (file)
		fclose(file);
	line[found ? strcspn(line, "\n") : 0] = '\0';
	return found;
}

uint64_t wl_clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

/* The model that follows the last @mark in @text. */
static const char *model_after(const char *text, const char *mark)
{
	static const char *const models[] = { "none", "voluntary", "full", "lazy" };
	const char *model = NULL;

	while ((text = strstr(text, mark))) {
		text += strlen(mark);
		for (size_t i = 0; i < ARRAY_SIZE(models); i++)
			if (!strncmp(text, models[i], strlen(models[i])))
				model = models[i];
	}
	return model;
}

static const char *model_in_log(void)
{
	int size = klogctl(SYSLOG_ACTION_SIZE_BUFFER, NULL, 0);
	char *log = size > 0 ? calloc((size_t)size + 1, 1) : NULL;
	const char *model = NULL;

	if (log && klogctl(SYSLOG_ACTION_READ_ALL, log, size) > 0)
		model = model_after(log, "Dynamic Preempt: ");
	free(log);
	return model;
}

const char *wl_preemption_model(void)
{
	struct utsname system;
	const char *model;
	char line[4096];

	if (uname(&system))
		return NULL;
	if (strstr(system.version, "PREEMPT_RT"))
		return "rt";
	if (!strstr(system.version, "PREEMPT_DYNAMIC"))
		return strstr(system.version, "PREEMPT") ? "full" : NULL;
	/* It reads "none (voluntary) full". Without debugfs, only the choice at boot is known. */
	if (wl_read_line("/sys/kernel/debug/sched/preempt", line, sizeof(line)))
		return model_after(line, "(");
	wl_read_line("/proc/cmdline", line, sizeof(line));
	model = model_after(line, "preempt=");
	return model ? model : model_in_log();
}

static void add_machine(struct wl_facts *facts, int first_cpu)
{
	const char *preemption = wl_preemption_model();
	struct utsname system;
	char path[96], line[64];

	wl_facts_add(facts, WL_FACT_WALL_OFFSET, "%" PRId64,
		     (int64_t)(wl_clock_ns(CLOCK_REALTIME) - wl_clock_ns(CLOCK_MONOTONIC)));
	if (!uname(&system))
		wl_facts_add(facts, WL_FACT_KERNEL, "%s", system.release);
	if (preemption)
		wl_facts_add(facts, WL_FACT_PREEMPTION, "%s", preemption);
	if (wl_read_line(WL_CLOCKSOURCE_FILE, line, sizeof(line)))
		wl_facts_add(facts, WL_FACT_CLOCKSOURCE, "%s", line);
	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor",
		 first_cpu);
	if (wl_read_line(path, line, sizeof(line)))
		wl_facts_add(facts, WL_FACT_GOVERNOR, "%s", line);
}

void wl_facts_add_session(struct wl_facts *facts, const struct wl_session *session)
{
	static const char *const details[] = { "events", "calls", "graph" };
	const struct wl_session_options *options = &session->options;

	wl_facts_add(facts, WL_FACT_VERSION, RECORDING_VERSION);
	wl_facts_add(facts, WL_FACT_DETAIL, "%s", details[options->detail]);
	if (session->mechanism)
		wl_facts_add(facts, WL_FACT_MECHANISM, "%s", session->mechanism);
	for (size_t i = 0; i < options->function_count; i++)
		wl_facts_add(facts, WL_FACT_FUNCTIONS, "%s", options->functions[i]);
	wl_vec_for_each(tid, &session->recorder_tids)
		wl_facts_add(facts, WL_FACT_RECORDER_TID, "%d", *tid);
	add_machine(facts, session->cpus.items[0]);
}
