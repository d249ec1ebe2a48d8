// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tracefs/calls.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <tracefs.h>

#include "base/text.h"
#include "kernel/flags.h"
#include "proc/system.h"

#define CALL_MECHANISM "function:function_call"
/* A filter is written at once, and must fit a page. */
#define MAX_GLOBS_LENGTH 3000

/* A stack costs twelve times as much while the unwinder, and what it calls, is itself traced. */
static const char *const unwinder[] = {
	"unwind_*",
	"__unwind_start",
	"*orc_find*",
	"stack_access_ok",
	"stack_trace_*",
	"arch_stack_walk",
	"*kernel_text*",
	"get_stack_info*",
	"in_task_stack",
	"in_entry_stack",
	"__module_address",
	"*module_text_address",
	"in_gate_area_no_mm",
	"__is_insn_slot_addr",
	"is_bpf_text_address",
	"bpf_ksym_find",
	"bpf_has_frame_pointer",
	"is_ftrace_trampoline",
	"ftrace_ops_trampoline",
	/* Since Linux 6.15 it takes these for each frame. */
	"__rcu_read_lock",
	"__rcu_read_unlock",
	"rcu_read_unlock_special",
};

/*
 * What would use up the watcher's budget and tell little: the calls of its own interrupts, and the
 * commonest functions that never take long.
 */
static const char *const not_worth_a_call[] = {
	"__sysvec_apic_timer_interrupt",
	"hrtimer_interrupt",
	"__hrtimer_run_queues",
	"enqueue_hrtimer",
	"hrtimer_update_next_event",
	"__hrtimer_next_event_base",
	"ktime_get_update_offsets_now",
	"tick_program_event",
	"clockevents_program_event",
	"lapic_next_*",
	"arch_timer_set_next_event_*",
	"arch_counter_read",
	"gic_eoi_irq",
	"gic_arm64_erratum_*",
	"irq_enter_rcu",
	"irq_exit_rcu",
	"idle_cpu",
	"*irqentry_exit_cond_resched",
	"__traceiter_*",
	"_raw_spin_unlock_irqrestore",
	"nmi_handle*",
	"_raw_spin_unlock",
	"__rcu_read_lock",
	"__rcu_read_unlock",
	"rcu_all_qs",
};

#define RCU_FUNCTIONS 3

static size_t unwinder_count(const struct wl_trace_options *options)
{
	bool takes_rcu = wl_kernel_is_at_least("6.15") && !options->function_count;

	return ARRAY_SIZE(unwinder) - (takes_rcu ? 0 : RCU_FUNCTIONS);
}

/* The files of function_graph are the top level's, but it obeys them in every instance. */
static const struct {
	const char *file, *harmless; /* how the file starts when it hides nothing */
	struct wl_obstacle obstacle;
} graph_settings[] = {
	{ "set_graph_function",
	  "#",
	  { "set_graph_function hides all other functions from --detail graph",
	    "empty that file of tracefs" } },
	{ "set_graph_notrace",
	  "#",
	  { "set_graph_notrace hides functions from --detail graph",
	    "empty that file of tracefs" } },
	{ "max_graph_depth",
	  "0",
	  { "max_graph_depth hides the deeper calls from --detail graph",
	    "write 0 to that file of tracefs" } },
	{ "tracing_thresh",
	  "0",
	  { "tracing_thresh hides all entries from --detail graph",
	    "write 0 to that file of tracefs" } },
};

const struct wl_obstacle *wl_next_obstacle(enum wl_detail detail, size_t *position)
{
	static const struct wl_obstacle switched_off = {
		"function tracing is switched off, so no call would be seen",
		"sudo sysctl kernel.ftrace_enabled=1"
	};

	if (detail == WL_DETAIL_EVENTS)
		return NULL;
	if (!*position && ++*position && wl_reads_as("/proc/sys/kernel/ftrace_enabled", "0"))
		return &switched_off;
	while (detail == WL_DETAIL_GRAPH && *position <= ARRAY_SIZE(graph_settings)) {
		const __auto_type setting = &graph_settings[(*position)++ - 1];
		char *text = wl_instance_read(NULL, setting->file);
		bool hides = text && !wl_starts_with(text, setting->harmless);

		free(text);
		if (hides)
			return &setting->obstacle;
	}
	return NULL;
}

int wl_check_function_glob(const char *glob, struct wl_error *error)
{
	/* To tracefs, a leading digit is an index, ':' a command and '!' a removal. */
	bool plain = glob[0] && !isdigit((unsigned char)glob[0]);

	for (const char *at = glob; plain && *at; at++)
		plain = isalnum((unsigned char)*at) || strchr("_.*?[]-", *at);
	if (plain)
		return 0;
	return wl_fail(error, EINVAL,
		       "'%s' is not a function name or glob; give one such as 'vfs_*', and repeat "
		       "--functions for more",
		       glob);
}

int wl_check_function_globs(const char *const *globs, size_t count, struct wl_error *error)
{
	size_t length = 0;

	for (size_t i = 0; i < count; i++) {
		int ret = wl_check_function_glob(globs[i], error);

		if (ret)
			return ret;
		length += strlen(globs[i]) + 1;
	}
	if (length > MAX_GLOBS_LENGTH)
		return wl_fail(error, E2BIG,
			       "the --functions add up to over %d characters; use wider globs",
			       MAX_GLOBS_LENGTH);
	return 0;
}

int wl_choose_calls(struct wl_call_tracer *tracer, struct wl_error *error)
{
	const struct wl_trace_options *options = tracer->options;
	bool graph = options->detail == WL_DETAIL_GRAPH;
	const char *name = graph ? "function_graph" : "function";

	if (options->detail == WL_DETAIL_EVENTS)
		return 0;
	if (!graph && wl_event_exists(tracer->instance, WL_CALL_EVENT_PATH))
		tracer->mechanism = CALL_MECHANISM;
	else if (wl_instance_lists(tracer->instance, "available_tracers", name) &&
		 wl_instance_has(tracer->instance, "set_ftrace_filter"))
		tracer->mechanism = name;
	else
		return wl_fail(error, ENOTSUP,
			       "this kernel has no %s tracer for an instance; use --detail %s",
			       name, graph ? "calls" : "events");
	return wl_check_function_globs(options->functions, options->function_count, error);
}

int wl_fail_no_function(const char *glob, struct wl_error *error)
{
	return wl_fail(
		error, ENOENT,
		"no traceable function matches '%s'; %s/available_filter_functions lists them",
		glob, tracefs_tracing_dir());
}

void wl_print_function_filter(FILE *out, const char *const *globs, size_t count)
{
	fputs("ip.function ~ \"", out);
	for (size_t i = 0; i < count; i++)
		fprintf(out, "%s%s", i ? " " : "", globs[i]);
	fputc('"', out);
}

struct filter {
	const struct wl_trace_options *options;
	const int *own;
	size_t own_count;
};

/*
 * Every call pays for each comparison, so the first two settle it for nearly every task.
 * Interrupts that land on the recorder are not its own doing.
 */
static void print_not_recorder(FILE *out, const int *own, size_t count)
{
	int lowest = INT_MAX, highest = 0;

	for (size_t i = 0; i < count; i++) {
		lowest = WL_MIN(lowest, own[i]);
		highest = WL_MAX(highest, own[i]);
	}
	fprintf(out, "(common_pid < %d || common_pid > %d || (", lowest, highest);
	for (size_t i = 0; i < count; i++)
		fprintf(out, "%scommon_pid != %d", i ? " && " : "", own[i]);
	fprintf(out, ") || common_flags & %#x) && ", WL_TRACE_HARDIRQ | WL_TRACE_SOFTIRQ);
}

static void print_filter(FILE *out, const void *context)
{
	const struct filter *filter = context;
	const struct wl_trace_options *options = filter->options;

	if (filter->own_count)
		print_not_recorder(out, filter->own, filter->own_count);
	if (options->function_count) {
		wl_print_function_filter(out, options->functions, options->function_count);
		fputs(" && ", out);
	}
	fputs("!(", out);
	wl_print_function_filter(out, unwinder, unwinder_count(options));
	if (options->detail == WL_DETAIL_LATE) {
		fputs(" || ", out);
		wl_print_function_filter(out, not_worth_a_call, ARRAY_SIZE(not_worth_a_call));
	}
	fputc(')', out);
}

int wl_try_function_globs(const struct wl_instance *instance, const char *const *globs,
			  size_t count, struct wl_error *error)
{
	for (size_t i = 0; i < count; i++) {
		int ret = wl_event_write(instance, WL_CALL_EVENT_PATH, "filter", error,
					 "ip.function ~ \"%s\"", globs[i]);

		if (ret)
			return ret == -EINVAL ? wl_fail_no_function(globs[i], error) : ret;
	}
	return 0;
}

static int enable_event(const struct wl_instance *instance, const struct filter *wanted,
			struct wl_error *error)
{
	char *filter;
	int ret = wl_try_function_globs(instance, wanted->options->functions,
					wanted->options->function_count, error);

	if (ret)
		return ret;
	filter = wl_collect_text(print_filter, wanted);
	if (!filter)
		return wl_fail_memory(error);
	ret = wl_event_write(instance, WL_CALL_EVENT_PATH, "filter", error, "%s", filter);
	free(filter);
	return ret ? ret : wl_event_write(instance, WL_CALL_EVENT_PATH, "enable", error, "1");
}

/* The kernel would look up every function's name once for each glob; libtracefs needs one pass. */
static void leave_out_unwinder(const struct wl_call_tracer *tracer)
{
	char expression[1024], *at = expression;

	for (size_t i = 0; i < unwinder_count(tracer->options); i++) {
		at = stpcpy(at, i ? "\\|" : "\\(");
		for (const char *in = unwinder[i]; *in; in++)
			at = *in == '*' ? stpcpy(at, ".*") : mempcpy(at, in, 1);
	}
	memcpy(at, "\\)", sizeof("\\)"));
	tracefs_function_notrace(tracer->instance->tracefs, expression, NULL, 0);
}

static bool uses_event(const struct wl_call_tracer *tracer)
{
	return !strcmp(tracer->mechanism, CALL_MECHANISM);
}

/* A tracer cannot be changed once a reader is open. */
int wl_prepare_calls(const struct wl_call_tracer *tracer, struct wl_error *error)
{
	if (!tracer->mechanism || uses_event(tracer))
		return 0;
	for (size_t i = 0; i < tracer->options->function_count; i++) {
		const char *glob = tracer->options->functions[i];
		int ret = wl_instance_write(tracer->instance, "set_ftrace_filter", error, "%s\n",
					    glob);

		if (ret)
			return ret == -EINVAL ? wl_fail_no_function(glob, error) : ret;
	}
	leave_out_unwinder(tracer);
	return wl_instance_write(tracer->instance, "current_tracer", error, "%s",
				 tracer->mechanism);
}

int wl_enable_calls(const struct wl_call_tracer *tracer, const int *own, size_t own_count,
		    struct wl_error *error)
{
	const struct wl_instance *instance = tracer->instance;
	int ret = 0;

	if (!tracer->mechanism)
		return 0;
	if (uses_event(tracer))
		return enable_event(instance, &(struct filter){ tracer->options, own, own_count },
				    error);
	for (size_t i = 0; !ret && i < own_count; i++)
		if (wl_instance_has(instance, "set_ftrace_notrace_pid"))
			ret = wl_instance_write(instance, "set_ftrace_notrace_pid", error, "%d",
						own[i]);
	return ret;
}

/* Calls cost time even with tracing off. Changing the tracer would empty the buffers. */
void wl_disable_calls(const struct wl_call_tracer *tracer)
{
	struct wl_error ignored;

	if (!tracer->mechanism)
		return;
	if (uses_event(tracer))
		wl_event_write(tracer->instance, WL_CALL_EVENT_PATH, "enable", &ignored, "0");
	else
		tracefs_instance_file_write(tracer->instance->tracefs, "set_ftrace_filter",
					    "schedule");
}
