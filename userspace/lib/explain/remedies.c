// SPDX-License-Identifier: LGPL-2.1-or-later
#include "explain/remedies.h"

#include <string.h>

#include "explain/machine.h"

#define REMEDY(name) \
	void wl_remedy_##name(FILE *out, struct wl_trace *trace, const struct wl_share *share)
/* One that is the same on every machine. */
#define PLAIN_REMEDY(name, words)  \
	REMEDY(name)               \
	{                          \
		(void)trace;       \
		(void)share;       \
		fputs(words, out); \
	}

/* Who set it off, in words that stay true of a task whose name is not known. */
static const char *culprit(const struct wl_share *share, const char *otherwise)
{
	const struct wl_task_id *task =
		share->origin.tid != WL_NO_TID ? &share->origin : &share->task;

	return task->tid != WL_NO_TID && task->comm ? task->comm : otherwise;
}

static bool is_preempt_rt(const struct wl_trace *trace)
{
	return strstr(wl_recorded_setting(trace, WL_SETTING_BUILD) ?: "", "PREEMPT_RT") ||
	       !strcmp(wl_trace_fact(trace, WL_FACT_PREEMPTION) ?: "", "rt");
}

/* Whether a shell takes @text as it stands, within single quotes and on one line. */
static bool is_quotable(const char *text)
{
	for (; *text; text++)
		if (*text < ' ' || *text > '~' || *text == '\'' || *text == '`')
			return false;
	return true;
}

static void print_unlimit(FILE *out, const char *cgroup, const char *file)
{
	if (is_quotable(cgroup))
		fprintf(out, ", or lift it: `echo max >'" WL_CGROUP_ROOT "%s/%s'`", cgroup, file);
	fputc('.', out);
}

REMEDY(quota)
{
	const char *value =
		share->what ? wl_recorded_setting(trace, WL_CGROUP_ROOT "%s/cpu.max", share->what) :
			      NULL;

	if (!value) {
		fputs("Raise the cgroup's cpu.max, or move the task to a cgroup without a quota.",
		      out);
		return;
	}
	if (share->origin.tid != WL_NO_TID && share->origin.tid != share->waiter.tid)
		fprintf(out, "Move %s to a cgroup of its own, raise", culprit(share, "that task"));
	else
		fputs("Raise", out);
	fprintf(out, " the cpu.max of %s from \"%s\"", share->what, value);
	print_unlimit(out, share->what, "cpu.max");
}

static void print_tame_hog(FILE *out, const struct wl_share *share)
{
	fprintf(out, "Make %s sleep now and then, or give it a normal policy or another CPU.",
		culprit(share, "the real-time task that keeps this CPU busy"));
}

REMEDY(fair_server)
{
	const char *runtime =
		wl_recorded_setting(trace, WL_SETTING_FAIR_SERVER, share->cpu, "runtime");
	const char *period =
		wl_recorded_setting(trace, WL_SETTING_FAIR_SERVER, share->cpu, "period");

	print_tame_hog(out, share);
	if (runtime && period)
		fprintf(out,
			" The reserve is %g ms in every %g; `echo 0 >" WL_SETTING_FAIR_SERVER
			"` ends it, and lets normal tasks starve.",
			strtod(runtime, NULL) / NS_PER_MS, strtod(period, NULL) / NS_PER_MS,
			share->cpu, "runtime");
}

REMEDY(rt_limit)
{
	const char *runtime = wl_recorded_setting(trace, WL_SETTING_RT_RUNTIME);
	const char *period = wl_recorded_setting(trace, WL_SETTING_RT_PERIOD);

	print_tame_hog(out, share);
	if (runtime && period && strcmp(runtime, "-1") != 0)
		fprintf(out,
			" sched_rt_runtime_us is %s of %s; `echo -1 >" WL_SETTING_RT_RUNTIME
			"` ends the limit, and lets normal tasks starve.",
			runtime, period);
}

PLAIN_REMEDY(deadline, "Give it a longer runtime with sched_setattr() or chrt, or less work in one "
		       "period. SCHED_FLAG_RECLAIM lets it use spare time as well.")

/* Goes on from "or ". */
static void print_preempt_fully(FILE *out, const struct wl_trace *trace)
{
	const char *build = wl_recorded_setting(trace, WL_SETTING_BUILD);

	if (strstr(wl_recorded_setting(trace, WL_SETTING_PREEMPT) ?: "", "full"))
		fputs("preempt kernel code at once: `echo full >" WL_SETTING_PREEMPT
		      "`, or preempt=full at boot.",
		      out);
	else if (build && strstr(build, "PREEMPT_DYNAMIC"))
		fputs("boot with preempt=full.", out);
	else if (build && !is_preempt_rt(trace))
		fputs("use a kernel built with CONFIG_PREEMPT.", out);
	else
		fputs("boot with preempt=full, if the kernel was built with CONFIG_PREEMPT_DYNAMIC.",
		      out);
}

REMEDY(lazy)
{
	const char *model = wl_trace_fact(trace, WL_FACT_PREEMPTION);

	fprintf(out, "Give %s a real-time policy", share->waiter.comm ?: "the task");
	if (model && !strcmp(model, "full")) {
		fputc('.', out);
		return;
	}
	fputs(", or ", out);
	print_preempt_fully(out, trace);
}

REMEDY(no_preemption)
{
	fprintf(out, "Preemption is \"%s\". Keep %s off this CPU, or ",
		wl_trace_fact(trace, WL_FACT_PREEMPTION) ?: "none", culprit(share, "that task"));
	print_preempt_fully(out, trace);
}

REMEDY(console)
{
	const char *levels = wl_recorded_setting(trace, WL_SETTING_PRINTK);
	long level = levels ? strtol(levels, NULL, 10) : 0;
	bool is_for_others =
		share->origin.tid == WL_NO_TID && !strncmp(culprit(share, ""), "pr/", 3);

	fprintf(out, "Have %s print less",
		is_for_others ? "the kernel" : culprit(share, "the kernel"));
	if (level > 1)
		fprintf(out, ", lower the console's log level from %ld with `dmesg -n 1`", level);
	else if (!levels)
		fputs(", lower the console's log level with `dmesg -n 1`", out);
	fputs(", or boot without the slow console.", out);
}

REMEDY(idle)
{
	const char *latency = wl_recorded_setting(trace, WL_SETTING_IDLE_STATE, share->cpu,
						  share->idle_state, "latency");

	if (latency)
		fprintf(out, "Its driver gives that state an exit latency of %s us. ", latency);
	fprintf(out,
		"Have the program keep /dev/cpu_dma_latency open with the microseconds that it can "
		"bear written to it, or disable the state: `echo 1 >" WL_SETTING_IDLE_STATE "`.",
		share->cpu, share->idle_state, "disable");
}

REMEDY(stop_machine)
{
	const char *balancing = wl_recorded_setting(trace, WL_SETTING_NUMA_BALANCING);

	if (share->what && !strcmp(share->what, "migrate_swap_stop") &&
	    (balancing || wl_settings_unknown(trace))) {
		fprintf(out, "NUMA balancing swapped two tasks. Pin them, or turn it off: "
			     "`echo 0 >" WL_SETTING_NUMA_BALANCING "`.");
		return;
	}
	fprintf(out,
		"No priority or isolation keeps this off a CPU. Have %s do it at another time: CPU "
		"hotplug, a change of clock source and a microcode update all stop the machine.",
		culprit(share, "whoever asked"));
}

REMEDY(patching)
{
	(void)trace;
	fprintf(out,
		"Each change of kernel code interrupts every CPU. Keep %s from switching static keys, "
		"tracepoints, kprobes or perf events on and off while the task runs.",
		culprit(share, "programs"));
}

REMEDY(tlb)
{
	const char *balancing = wl_recorded_setting(trace, WL_SETTING_NUMA_BALANCING);
	bool is_sibling = share->origin.pid && share->origin.pid == share->waiter.pid;

	fprintf(out, "Keep %s from unmapping, protecting or giving back memory while the task runs",
		culprit(share, "the other threads"));
	fputs(is_sibling ? ", or move that work to a process of its own." : ".", out);
	if (balancing && strcmp(balancing, "0") != 0)
		fprintf(out, " numa_balancing is %s, and that unmaps pages too.", balancing);
}

REMEDY(cross_call)
{
	(void)trace;
	fprintf(out, "Have %s ask this CPU less often, or keep what it asks about on other CPUs.",
		culprit(share, "the sender"));
}

REMEDY(work)
{
	const char *mask = wl_recorded_setting(trace, WL_SETTING_WORK_CPUS);

	/* An unbound worker is called kworker/uN:M. */
	if (strstr(share->task.comm ?: "", "/u") && (mask || wl_settings_unknown(trace)))
		fprintf(out, "Keep such workers off CPU %d: clear its bit in " WL_SETTING_WORK_CPUS,
			share->cpu);
	else if (share->origin.tid != WL_NO_TID)
		fprintf(out, "This worker is bound to its CPU. Have %s queue less work there",
			culprit(share, "that task"));
	else
		fputs("This worker is bound to its CPU. Move the interrupts and tasks that give it "
		      "work to another",
		      out);
	if (mask && strstr(share->task.comm ?: "", "/u"))
		fprintf(out, ", which is %s", mask);
	if (share->cause == WL_CAUSE_RUN_QUEUE)
		fprintf(out, "; or give %s a real-time policy", share->waiter.comm ?: "the task");
	fputc('.', out);
}

REMEDY(network)
{
	if (share->origin.tid != WL_NO_TID)
		fprintf(out,
			"Packets between local sockets are handled on the sender's CPU: move %s to "
			"another, or steer them away with the device's rps_cpus.",
			culprit(share, "the sender"));
	else if (!(trace->kinds & WL_KIND(WL_SOFTIRQ_RAISE)))
		fprintf(out, "Move the network device's interrupts, or a local sender, off CPU %d.",
			share->cpu);
	else
		fprintf(out,
			"Move the network device's interrupts off CPU %d, in "
			"/proc/irq/*/smp_affinity_list, or steer its packets away with rps_cpus.",
			share->cpu);
	if (share->task.tid != WL_NO_TID && wl_is_real_time(share->priority.now))
		fprintf(out, " Or rank the task above %s.", share->task.comm ?: "that thread");
	else if (!is_preempt_rt(trace) && !wl_settings_unknown(trace))
		fputs(" Under PREEMPT_RT this work could be preempted.", out);
}

REMEDY(timers)
{
	(void)trace;
	fprintf(out,
		"A timer fires on the CPU that armed it. Move %s to another CPU, or have it arm "
		"fewer or cheaper timers for one moment.",
		share->origin.tid != WL_NO_TID ? culprit(share, "their owner") : "their owner");
}

PLAIN_REMEDY(fault, "Allocate and touch that memory before the loop starts, and keep it with "
		    "mlockall(MCL_CURRENT | MCL_FUTURE).")

REMEDY(reclaim)
{
	const char *reserve = wl_recorded_setting(trace, WL_SETTING_MIN_FREE);

	fprintf(out, "Have %s allocate its memory beforehand, or leave the machine more of it free",
		culprit(share, "the task"));
	if (reserve)
		fprintf(out, ": vm.min_free_kbytes is %s", reserve);
	fputc('.', out);
}

REMEDY(cgroup_reclaim)
{
	const struct wl_task_id *task =
		share->cause == WL_CAUSE_BLOCKED ? &share->waiter : &share->task;
	static const char *const files[] = { "memory.high", "memory.max" };

	fprintf(out, "Have %s allocate its memory beforehand", task->comm ?: "the task");
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		const char *cgroup = wl_limiting_cgroup(trace, task->cgroup, files[i]);

		if (!cgroup)
			continue;
		fprintf(out, ", raise the %s of %s from %s bytes", files[i], cgroup,
			wl_recorded_setting(trace, WL_CGROUP_ROOT "%s/%s", cgroup, files[i]));
		print_unlimit(out, cgroup, files[i]);
		return;
	}
	fputs(", or raise its cgroup's memory.high and memory.max.", out);
}

REMEDY(compaction)
{
	const char *defrag = wl_recorded_setting(trace, WL_SETTING_DEFRAG);
	const char *chosen = defrag ? strchr(defrag, '[') : NULL;

	fprintf(out, "Have %s allocate its large blocks of memory beforehand",
		culprit(share, "the task"));
	if (chosen && strncmp(chosen, "[defer]", 7) != 0 && strncmp(chosen, "[never]", 7) != 0)
		fprintf(out,
			", or do not wait for huge pages: defrag is \"%.*s\", so "
			"`echo defer >" WL_SETTING_DEFRAG "`",
			(int)strcspn(chosen + 1, "]"), chosen + 1);
	fputc('.', out);
}

REMEDY(mmap_lock)
{
	(void)trace;
	fprintf(out,
		"A process has one lock for its memory map. Keep mmap, munmap, malloc and fresh "
		"pages out of the task's loop, or have %s do its work in smaller pieces.",
		culprit(share, "the holder"));
}

REMEDY(kernel_lock)
{
	fprintf(out,
		"Make that call from another thread, or keep %s from its own while the task runs.",
		culprit(share, "the holder"));
	if (!is_preempt_rt(trace) && wl_is_real_time(share->waiter_prio) &&
	    share->task.tid != WL_NO_TID && share->priority.now > share->waiter_prio)
		fputs(" The holder did not inherit its priority, as it would under PREEMPT_RT.",
		      out);
}

REMEDY(futex)
{
	(void)trace;
	fprintf(out, "Have %s hold the lock for less long, or pass the data without one.",
		culprit(share, "the holder"));
	if (wl_is_real_time(share->waiter_prio) && share->task.tid != WL_NO_TID &&
	    share->priority.now > share->waiter_prio)
		fputs(" With PTHREAD_PRIO_INHERIT, the holder of a mutex runs at the waiter's "
		      "priority.",
		      out);
}

PLAIN_REMEDY(disk, "Leave reading, writing and fsync to another thread, and keep the program's own "
		   "pages in memory with mlockall().")
