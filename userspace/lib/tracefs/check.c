// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tracefs/check.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <mntent.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/text.h"
#include "proc/system.h"
#include "tracefs/calls.h"
#include "tracefs/instance.h"
#include "tracefs/preemption.h"
#include "tracefs/watcher.h"

#define KALLSYMS_LINES_TO_TRY 2000

static WL_PRINTF(4, 5) void set(struct wl_check *finding, enum wl_check_status status,
				const char *remedy, const char *format, ...)
{
	va_list arguments;

	finding->status = status;
	finding->remedy = remedy;
	va_start(arguments, format);
	vsnprintf(finding->text, sizeof(finding->text), format, arguments);
	va_end(arguments);
}

#define ok(finding, ...) set(finding, WL_CHECK_OK, NULL, __VA_ARGS__)
#define limited(finding, remedy, ...) set(finding, WL_CHECK_LIMITED, remedy, __VA_ARGS__)
#define failed(finding, remedy, ...) set(finding, WL_CHECK_FAILED, remedy, __VA_ARGS__)

static void check_kernel(struct wl_check *finding)
{
	const char *preemption = wl_preemption_model(NULL);
	struct utsname system = { 0 };

	uname(&system);
	ok(finding, "%s, preemption %s", system.release, preemption ?: "not known");
}

static bool is_mounted(const char *type)
{
	FILE *mounts = setmntent("/proc/mounts", "re");
	bool found = false;

	if (!mounts)
		return false;
	for (const struct mntent *mount; !found && (mount = getmntent(mounts));)
		found = !strcmp(mount->mnt_type, type);
	endmntent(mounts);
	return found;
}

/* libtracefs would mount tracefs, and so would a mere look at its place in debugfs. */
static bool may_read_tracefs(void)
{
	struct wl_error error;
	const char *path;

	return is_mounted("tracefs") && !wl_tracefs_find(&path, &error);
}

static void explain_unmounted(struct wl_check *finding)
{
	static const char mount[] = "sudo mount -t tracefs tracefs /sys/kernel/tracing";

	if (access("/sys/kernel/tracing", F_OK))
		failed(finding,
		       "use a kernel with CONFIG_FTRACE; in a container, mount the host's /sys",
		       "this system has no /sys/kernel/tracing");
	else if (is_mounted("debugfs") && !geteuid())
		set(finding, WL_CHECK_UNKNOWN, mount,
		    "not mounted; recording will reach it through debugfs");
	else
		failed(finding, mount, "not mounted");
}

static void check_tracefs(struct wl_check *finding)
{
	struct wl_error error;
	const char *path = "tracefs";
	int ret;

	if (!is_mounted("tracefs")) {
		explain_unmounted(finding);
		return;
	}
	ret = wl_tracefs_find(&path, &error);
	if (!ret)
		ok(finding, "%s may be written", path);
	else
		failed(finding,
		       geteuid() ?
			       "run with sudo" :
			       "mount it read-write; in a container, run privileged or on the host",
		       "cannot write to %s: %s", path, strerror(-ret));
}

/* Without securityfs, lockdown shows only in that tracefs refuses root. */
static bool tracefs_refuses(void)
{
	struct wl_error error;
	int fd;

	if (!may_read_tracefs())
		return false;
	fd = wl_instance_open(NULL, "trace_clock", O_RDONLY, &error);
	if (fd >= 0)
		close(fd);
	return fd == -EPERM;
}

static void check_lockdown(struct wl_check *finding)
{
	char modes[128];

	wl_read_line("/sys/kernel/security/lockdown", modes, sizeof(modes));
	if (strstr(modes, "[confidentiality]") || tracefs_refuses())
		failed(finding, "boot with lockdown=integrity, or without Secure Boot",
		       "the kernel is locked down for confidentiality, which forbids all tracing");
	else
		ok(finding, "%s",
		   strstr(modes, "[integrity]") ? "integrity, which allows tracing" :
						  "none in the way");
}

static void check_events(struct wl_check *finding)
{
	static const char *const wanted[] = { "sched/sched_waking", "timer/hrtimer_start",
					      "timer/hrtimer_expire_entry", "irq/irq_handler_entry",
					      "irq/softirq_entry" };
	static const char remedy[] = "use a kernel with CONFIG_EVENT_TRACING";

	ok(finding, "scheduler, timers and interrupts");
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		if (!wl_event_exists(NULL, wanted[i]))
			limited(finding, remedy, "no %s, so some delays stay unexplained",
				wanted[i]);
	if (!wl_event_exists(NULL, "sched/sched_switch"))
		failed(finding, remedy, "no sched/sched_switch");
	else if (!wl_instance_lists(NULL, "trace_clock", "mono"))
		failed(finding, "use Linux 3.17 or later", "tracefs has no mono clock");
}

static void check_calls(struct wl_check *finding)
{
	const struct wl_obstacle *obstacle = wl_next_obstacle(WL_DETAIL_CALLS, &(size_t){ 0 });

	if (!wl_instance_lists(NULL, "available_tracers", "function") ||
	    !wl_instance_has(NULL, "set_ftrace_filter"))
		limited(finding, "use --detail events, or a kernel with CONFIG_DYNAMIC_FTRACE",
			"no function tracer, so calls cannot be recorded");
	else if (obstacle)
		limited(finding, obstacle->remedy, "%s", obstacle->effect);
	else
		ok(finding, "--detail calls works");
}

static void check_patch(struct wl_check *finding)
{
	if (wl_event_exists(NULL, WL_CALL_EVENT_PATH))
		ok(finding, "function:function_call is here");
	else
		limited(finding, "apply whylate's kernel patches, with CONFIG_FUNCTION_CALL_EVENT",
			"no function:function_call: `count` cannot work, and `record` uses the "
			"function tracer");
}

static void check_late(struct wl_check *finding)
{
	if (wl_has_watcher())
		ok(finding, "--detail late works");
	else
		limited(finding, WL_WATCHER_REMEDY,
			"no watcher of late tasks, so no --detail late");
}

/* Only an instance can show whether it may use function_graph, and none may be made here. */
static void check_graph(struct wl_check *finding)
{
	const struct wl_obstacle *obstacle = wl_next_obstacle(WL_DETAIL_GRAPH, &(size_t){ 1 });

	if (!wl_instance_lists(NULL, "available_tracers", "function_graph"))
		limited(finding,
			"use --detail calls, or a kernel with CONFIG_FUNCTION_GRAPH_TRACER",
			"no function_graph tracer");
	else if (!wl_kernel_is_at_least("6.11"))
		limited(finding, "use --detail calls, or Linux 6.11 or later",
			"kernels this old have function_graph only at the top level of tracefs");
	else if (obstacle)
		limited(finding, obstacle->remedy, "%s", obstacle->effect);
	else
		ok(finding, "--detail graph works");
}

static void check_threshold(struct wl_check *finding)
{
	if (wl_instance_has(NULL, "events/sched/sched_switch/hist") &&
	    wl_instance_has(NULL, "synthetic_events"))
		ok(finding, "--threshold and watch see late interrupts' stacks, and markers");
	else
		limited(finding, "use a kernel with CONFIG_HIST_TRIGGERS and CONFIG_SYNTH_EVENTS",
			"no histogram triggers: a late interrupt takes no stack, and before Linux "
			"6.16 the top-level trace_marker is not seen");
}

static void check_perf(struct wl_check *finding)
{
	if (access("/proc/sys/kernel/perf_event_paranoid", F_OK))
		limited(finding, "use a kernel with CONFIG_PERF_EVENTS",
			"no perf events, which `count`, --stacks user and the cgroups of new tasks need");
	else if (geteuid() && !wl_reads_as("/proc/sys/kernel/perf_event_paranoid", "-1"))
		limited(finding, "run with sudo",
			"perf_event_paranoid keeps `count` and --stacks user from this user");
	else
		ok(finding, "perf events are here, for `count` and --stacks user");
}

/* Hidden addresses read as 0. So do a few real ones, of per-CPU data, at the start. */
static bool shows_addresses(FILE *kallsyms)
{
	uint64_t address = 0;

	for (int i = 0; !address && i < KALLSYMS_LINES_TO_TRY; i++)
		if (fscanf(kallsyms, "%" SCNx64 "%*[^\n]", &address) != 1)
			break;
	return address;
}

static void check_symbols(struct wl_check *finding)
{
	FILE *kallsyms = fopen("/proc/kallsyms", "re");

	if (!kallsyms) {
		limited(finding, "use a kernel with CONFIG_KALLSYMS, and mount /proc",
			"cannot read /proc/kallsyms, so functions will have no names");
		return;
	}
	if (shows_addresses(kallsyms))
		ok(finding, "/proc/kallsyms shows addresses");
	else if (wl_reads_as("/proc/sys/kernel/kptr_restrict", "2"))
		limited(finding, "sudo sysctl kernel.kptr_restrict=1",
			"kptr_restrict=2 hides addresses, so functions will have no names");
	else
		limited(finding, "run with sudo, or with CAP_SYSLOG",
			"addresses are hidden from this user, so functions will have no names");
	fclose(kallsyms);
}

/* Each event reads the clock. These take about a microsecond to read, or move only with the tick.
 */
static void check_clocksource(struct wl_check *finding)
{
	static const char *const slow[] = { "hpet", "acpi_pm", "pit", "jiffies",
					    "refined-jiffies" };
	static const char remedy[] = "choose a faster one in /sys/devices/system/clocksource/"
				     "clocksource0; dmesg says why the TSC was dropped";
	char name[64];

	if (!wl_read_line(WL_CLOCKSOURCE_FILE, name, sizeof(name))) {
		set(finding, WL_CHECK_UNKNOWN, "mount /sys", "sysfs does not name it");
		return;
	}
	ok(finding, "%s", name);
	for (size_t i = 0; i < ARRAY_SIZE(slow); i++)
		if (!strcmp(name, slow[i]))
			limited(finding, remedy, "%s is slow or coarse, and every event reads it",
				name);
}

/* @folder is "" for the top level. */
static void check_buffer(struct wl_check *finding, const char *folder, const char *owner)
{
	char path[512], *tracer, *events;

	snprintf(path, sizeof(path), "%scurrent_tracer", folder);
	tracer = wl_instance_read(NULL, path);
	snprintf(path, sizeof(path), "%sset_event", folder);
	events = wl_instance_read(NULL, path);
	if (tracer && !wl_starts_with(tracer, "nop"))
		limited(finding, "have its owner stop it, or write nop to its current_tracer",
			"%s runs the %.*s tracer, whose cost will be in the delays", owner,
			(int)strcspn(tracer, "\n"), tracer);
	else if (events && strstr(events, "function:function_call"))
		limited(finding, "have its owner stop it",
			"%s records function calls, whose cost will be in the delays", owner);
	free(tracer);
	free(events);
}

static void check_other_tracers(struct wl_check *finding)
{
	char text[300];
	DIR *instances;

	ok(finding, "none is running");
	if (wl_reads_as("/proc/sys/kernel/stack_tracer_enabled", "1"))
		limited(finding, "sudo sysctl kernel.stack_tracer_enabled=0",
			"the stack tracer slows every call");
	snprintf(text, sizeof(text), "%s/instances", tracefs_tracing_dir());
	instances = opendir(text);
	for (struct dirent *entry; instances && (entry = readdir(instances));) {
		snprintf(text, sizeof(text), "instances/%s/", entry->d_name);
		if (entry->d_name[0] != '.')
			check_buffer(finding, text, text);
	}
	if (instances)
		closedir(instances);
	check_buffer(finding, "", "the top level of tracefs");
}

static void check_leftovers(struct wl_check *finding)
{
	struct wl_notes left = { 0 };

	wl_find_leftovers(false, 0, &left);
	if (left.count)
		limited(finding, "sudo whylate check --clean",
			"%s%s of a run that was killed may still slow the machine", left.texts[0],
			left.count > 1 ? " and more" : "");
	else
		ok(finding, "no earlier run has left anything in tracefs");
	wl_notes_free(&left);
}

static void check_stacks(struct wl_check *finding)
{
	if (wl_instance_lists(NULL, "README", "stacktrace") &&
	    wl_instance_has(NULL, "events/sched/sched_switch/trigger"))
		ok(finding, "kernel stacks can be taken");
	else
		limited(finding, "use a kernel with CONFIG_STACKTRACE",
			"no kernel stacks, so --detail events names no function");
}

/* Those that read tracefs come after the two that may find it closed. */
static const struct {
	const char *name;
	void (*check)(struct wl_check *finding);
	bool reads_tracefs;
} checks[WL_CHECKS] = {
	{ "kernel", check_kernel, false },
	{ "tracefs", check_tracefs, false },
	{ "lockdown", check_lockdown, false },
	{ "events", check_events, true },
	{ "calls", check_calls, true },
	{ "patch", check_patch, true },
	{ "late", check_late, true },
	{ "graph", check_graph, true },
	{ "stacks", check_stacks, true },
	{ "threshold", check_threshold, true },
	{ "perf", check_perf, false },
	{ "symbols", check_symbols, false },
	{ "clocksource", check_clocksource, false },
	{ "tracers", check_other_tracers, true },
	{ "leftovers", check_leftovers, true },
};

bool wl_check_machine(struct wl_check findings[WL_CHECKS])
{
	bool can_record = true, readable = may_read_tracefs();

	for (size_t i = 0; i < WL_CHECKS; i++) {
		findings[i].name = checks[i].name;
		if (checks[i].reads_tracefs && !(readable && can_record))
			set(&findings[i], WL_CHECK_UNKNOWN, NULL, "not seen, for the reason above");
		else
			checks[i].check(&findings[i]);
		can_record = can_record && findings[i].status != WL_CHECK_FAILED;
	}
	return can_record;
}
