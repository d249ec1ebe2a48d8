/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What to do about each reason, on the machine that was recorded. */
#ifndef WL_EXPLAIN_REMEDIES_H
#define WL_EXPLAIN_REMEDIES_H

#include <stdio.h>

#include "explain/window.h"

/*
 * Writes whole sentences. A setting is named with its value where the recording has it, and left
 * out where the recording shows that the kernel lacks it. A command stands in backquotes.
 */
typedef void wl_remedy_fn(FILE *out, struct wl_trace *trace, const struct wl_share *share);

wl_remedy_fn wl_remedy_quota, wl_remedy_fair_server, wl_remedy_rt_limit, wl_remedy_deadline;
wl_remedy_fn wl_remedy_lazy, wl_remedy_no_preemption, wl_remedy_console, wl_remedy_idle;
wl_remedy_fn wl_remedy_stop_machine, wl_remedy_patching, wl_remedy_tlb, wl_remedy_cross_call;
wl_remedy_fn wl_remedy_work, wl_remedy_network, wl_remedy_timers;
wl_remedy_fn wl_remedy_fault, wl_remedy_reclaim, wl_remedy_cgroup_reclaim, wl_remedy_compaction;
wl_remedy_fn wl_remedy_mmap_lock, wl_remedy_kernel_lock, wl_remedy_futex, wl_remedy_disk;

#endif
