// SPDX-License-Identifier: LGPL-2.1-or-later
/* The command line is no evidence: a kernel refuses the models that it lacks, and boots on. */
#include "tracefs/preemption.h"

#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "kernel/preemption.h"
#include "proc/system.h"

#define SYSLOG_ACTION_READ_ALL 3
#define SYSLOG_ACTION_SIZE_BUFFER 10

/* The model that follows the last @mark in @text. */
static const char *model_after(const char *text, const char *mark)
{
	static const char *const models[] = { "none", "voluntary", "full", "lazy" };
	const char *model = NULL;

	while ((text = strstr(text, mark))) {
		text += strlen(mark);
		for (size_t i = 0; i < ARRAY_SIZE(models); i++)
			if (wl_starts_with(text, models[i]))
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

/* The header is printed only above an event. */
static const char *model_in_header(const struct wl_instance *instance)
{
	static const char *const steps[][2] = { { "options/latency-format", "1" },
						{ "tracing_on", "1" },
						{ "trace_marker", "which model?" },
						{ "tracing_on", "0" } };
	struct wl_error ignored;
	const char *model;
	char *text;

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		wl_instance_write(instance, steps[i][0], &ignored, "%s", steps[i][1]);
	text = wl_instance_read(instance, "trace");
	model = text ? wl_preemption_in_header(text, strlen(text)) : NULL;
	free(text);
	wl_instance_clear(instance, "trace");
	return model;
}

const char *wl_preemption_model(const struct wl_instance *instance)
{
	struct utsname system;
	const char *model;
	char line[128];

	if (uname(&system))
		return NULL;
	if (strstr(system.version, "PREEMPT_RT"))
		return "rt";
	/* It reads "none (voluntary) full". */
	if (wl_read_line("/sys/kernel/debug/sched/preempt", line, sizeof(line)))
		return model_after(line, "(");
	model = instance ? model_in_header(instance) : NULL;
	if (model)
		return model;
	if (strstr(system.version, "PREEMPT_DYNAMIC"))
		return model_in_log();
	/* A kernel that is built lazy has the same mark as one that is built full. */
	return strstr(system.version, "PREEMPT") && !wl_kernel_is_at_least("6.13") ? "full" : NULL;
}
