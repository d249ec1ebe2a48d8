// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfetto/about.h"

#include <errno.h>

#include "base/text.h"
#include "model/limits.h"

enum {
	TREE_PROCESS = 1,
	TREE_THREAD = 2,
	TASK_ID = 1,
	PROCESS_COMMAND = 3,
	THREAD_NAME = 2,
	THREAD_PROCESS = 3,

	INFO_UTSNAME = 1,
	UTSNAME_RELEASE = 3,

	STATS_BUFFER = 1,
	BUFFER_CHUNKS_OVERWRITTEN = 3,
};

/* "/system/bin/surfaceflinger" is named by its last part. "kworker/0:1" is no path. */
static struct pb program_name(struct pb command)
{
	const uint8_t *slash;

	if (!pb_size(command) || *command.at != '/')
		return command;
	slash = memrchr(command.at, '/', pb_size(command));
	command.at = slash + 1;
	return command;
}

static int add_task(struct wl_trace *trace, int tid, int pid, struct pb name)
{
	int ret = 0;

	if (tid <= 0)
		return 0;
	if (WL_MAX(trace->comms.count, trace->pids.count) > WL_MAX_TASKS)
		return -E2BIG;
	if (pb_size(name))
		ret = wl_trace_set_comm(trace, tid, (const char *)name.at, pb_size(name));
	return ret || pid <= 0 ? ret : wl_trace_set_process(trace, tid, pid);
}

int pf_read_process_tree(struct wl_trace *trace, struct pb tree)
{
	struct pb_field task;
	int ret = 0;

	while (!ret && pb_next(&tree, &task)) {
		int tid = (int)pb_find(task.bytes, TASK_ID).number;

		if (task.id == TREE_PROCESS)
			ret = add_task(trace, tid, tid,
				       program_name(pb_find(task.bytes, PROCESS_COMMAND).bytes));
		else if (task.id == TREE_THREAD)
			ret = add_task(trace, tid, (int)pb_find(task.bytes, THREAD_PROCESS).number,
				       pb_find(task.bytes, THREAD_NAME).bytes);
	}
	return ret;
}

int pf_read_system_info(struct wl_trace *trace, struct pb info)
{
	struct pb release = pb_find(pb_find(info, INFO_UTSNAME).bytes, UTSNAME_RELEASE).bytes;
	char text[256];

	if (!pb_size(release) || wl_trace_fact(trace, WL_FACT_KERNEL))
		return 0;
	wl_copy_text(text, sizeof(text), (const char *)release.at, pb_size(release));
	return wl_trace_add_fact(trace, WL_FACT_KERNEL, text);
}

bool pf_stats_show_wrap(struct pb stats)
{
	struct pb_field field;

	while (pb_next(&stats, &field))
		if (field.id == STATS_BUFFER &&
		    pb_find(field.bytes, BUFFER_CHUNKS_OVERWRITTEN).number)
			return true;
	return false;
}
