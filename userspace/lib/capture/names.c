// SPDX-License-Identifier: LGPL-2.1-or-later
#include "capture/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/facts.h"
#include "capture/proc_tasks.h"

static char *collect(void (*print)(FILE *out))
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	print(out);
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}

/* Data, the padding before each function, and addresses that kptr_restrict hid are of no use. */
static bool is_function(const char *line)
{
	const char *type = strchr(line, ' ');

	return type && type[1] && strchr("tTwW", type[1]) && line + strspn(line, "0") != type &&
	       strncmp(type + 2, " __pfx_", strlen(" __pfx_")) != 0;
}

static void print_functions(FILE *out)
{
	FILE *in = fopen("/proc/kallsyms", "re");
	char line[1024];

	if (!in)
		return;
	while (fgets(line, sizeof(line), in))
		if (is_function(line))
			fputs(line, out);
	fclose(in);
}

char *wl_function_names(void)
{
	return collect(print_functions);
}

uint64_t wl_function_address(const char *names, const char *function)
{
	char ending[128];
	const char *at;

	snprintf(ending, sizeof(ending), " %s\n", function);
	at = names ? strstr(names, ending) : NULL;
	while (at && at > names && at[-1] != '\n')
		at--;
	return at ? strtoull(at, NULL, 16) : 0;
}

struct visitor {
	void (*visit)(int tid, const char *comm, void *context);
	void *context;
};

static int visit_thread(const struct wl_proc_task *thread, void *context)
{
	const struct visitor *visitor = context;
	char path[96], comm[WL_COMM_SIZE];

	snprintf(path, sizeof(path), "%s/comm", thread->directory);
	if (wl_read_line(path, comm, sizeof(comm)))
		visitor->visit(thread->tid, comm, visitor->context);
	return 0;
}

void wl_for_each_thread(void (*visit)(int tid, const char *comm, void *context), void *context)
{
	wl_proc_for_all_threads(visit_thread, &(struct visitor){ visit, context });
}

/* A kernel without pid namespaces has no such file. The inode is its PROC_PID_INIT_INO. */
bool wl_in_initial_pid_namespace(void)
{
	struct stat status;

	return stat("/proc/self/ns/pid", &status) || status.st_ino == 0xeffffffcU;
}

static void print_task(int tid, const char *comm, void *out)
{
	if (comm[0])
		fprintf(out, "%d %.15s\n", tid, comm);
}

/*
 * The kernel's own table is small, so it serves only for tasks that /proc does not show. The ids
 * of /proc are those of the trace only in the initial pid namespace, which alone has kthreadd.
 */
static void print_tasks(FILE *out)
{
	char *saved = wl_instance_read(NULL, "saved_cmdlines"), *rest = saved;
	char text[WL_COMM_SIZE];
	bool same_ids =
		wl_read_line("/proc/2/comm", text, sizeof(text)) && !strcmp(text, "kthreadd");

	if (same_ids)
		wl_for_each_thread(print_task, out);
	for (char *line, *comm; (line = strsep(&rest, "\n"));) {
		int tid = (int)strtol(line, &comm, 10);

		snprintf(text, sizeof(text), "/proc/%d", tid);
		if (tid > 0 && comm[0] == ' ' && (!same_ids || access(text, F_OK)))
			print_task(tid, comm + 1, out);
	}
	free(saved);
}

char *wl_task_names(void)
{
	return collect(print_tasks);
}
