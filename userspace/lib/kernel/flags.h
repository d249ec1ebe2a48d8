/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bits that the kernel stores in every trace record, and those of a task's state. */
#ifndef WL_KERNEL_FLAGS_H
#define WL_KERNEL_FLAGS_H

#include "model/event.h"

/*
 * common_flags: the kernel's enum trace_flag_type. These are macros so that WL_FLAG_TEXT() can
 * put them in a filter.
 *
 * Before 6.13, 0x02 stood for "this architecture cannot tell whether interrupts are off". Tracing
 * has not built on such an architecture since 2.6, so it is taken for a lazy reschedule everywhere.
 */
#define WL_TRACE_IRQS_OFF 0x01
#define WL_TRACE_NEED_RESCHED_LAZY 0x02
#define WL_TRACE_NEED_RESCHED 0x04
#define WL_TRACE_HARDIRQ 0x08
#define WL_TRACE_SOFTIRQ 0x10
#define WL_TRACE_NMI 0x40
#define WL_TRACE_BH_OFF 0x80

/* common_preempt_count. Its high four bits count migrate_disable(). */
#define WL_TRACE_PREEMPT_MASK 0x0f

/* sched_switch's prev_state since 4.14: a bit for each letter, and the next for "preempted". */
#define WL_STATE_LETTERS "SDTtXZPI"
#define WL_STATE_ASLEEP_MASK 0xff
#define WL_STATE_PREEMPTED 0x100

#define WL_FLAG_SPELLING(flag) #flag
#define WL_FLAG_TEXT(flag) WL_FLAG_SPELLING(flag)

/* The model's flags for each value of common_flags. */
extern const uint8_t wl_model_flags[256];

/* For a prev_state that comes without its format, from a kernel of any age. */
void wl_set_prev_state(struct wl_event *event, uint64_t bits);
/* The number that the kernel has stored since 4.14 for this switch's state. */
uint64_t wl_prev_state_bits(const struct wl_event *event);

#endif
