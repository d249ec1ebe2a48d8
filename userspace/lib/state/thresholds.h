/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Every length and share that a verdict depends on, with the reason for it. */
#ifndef WL_STATE_THRESHOLDS_H
#define WL_STATE_THRESHOLDS_H

#include "base/util.h"

/* Two events this close show one stretch of code. Across a longer gap anything may have run. */
#define WL_BRIEF_NS (20 * NS_PER_US)
/* An event on another CPU that is this close to a wake-up may have come before it. */
#define WL_SKEW_NS (5 * NS_PER_US)
/* What the scheduler may take to queue a task, or to switch to one, while it is being traced. */
#define WL_SCHEDULER_NS (100 * NS_PER_US)
/* A task that yields is off its CPU this soon, even with every call traced. */
#define WL_YIELD_NS (300 * NS_PER_US)
/* An interrupt takes this long from being raised to its first event. */
#define WL_DELIVERY_NS (5 * NS_PER_US)
/* The next callback of a batch of timers follows the last one within this time. */
#define WL_BATCH_GAP_NS (50 * NS_PER_US)

/* An idle state that takes longer to leave is a deep one. */
#define WL_SHALLOW_IDLE_NS (100 * NS_PER_US)
/* The deepest idle states of servers and PCs take about this long to leave, */
#define WL_IDLE_EXIT_NS (500 * NS_PER_US)
/* and those of phones, which power a whole cluster down, 2 ms or so. */
#define WL_DEEP_IDLE_EXIT_NS (2500 * NS_PER_US)
/* Some take longer still. That is believed where the trace shows any state but the first. */
#define WL_DEEPEST_IDLE_EXIT_NS (4 * NS_PER_MS)

/* A stack proves one instant. It stands for no time farther from it than a slow tick. */
#define WL_SAMPLE_REACH_NS (10 * NS_PER_MS)
/* A stack taken this soon after a silence still shows where that ended. */
#define WL_LATE_STACK_NS (200 * NS_PER_US)

/* The fair server takes the CPU this soon after its timer. */
#define WL_SERVER_START_NS NS_PER_MS
/* Neither CFS nor EEVDF lets one task run for longer than this while its equal waits. */
#define WL_FAIR_TURN_NS (12 * NS_PER_MS)
/* Nor preempt it this often, with half as much time. */
#define WL_FAIR_TURNS 3

/* Timers' callbacks that take longer, or come in such numbers in one interrupt, are no routine. */
#define WL_SLOW_HANDLER_NS (100 * NS_PER_US)
#define WL_MANY_TIMERS 8
/* A fault that needs no disk and no huge page is over by then, even while it is traced. */
#define WL_FAULT_NS (10 * NS_PER_US)
/* A disk's completion has woken those who waited for it by then. */
#define WL_COMPLETION_NS NS_PER_MS
/* An origin is named if it set off this much more of a share than all others together. */
#define WL_ORIGIN_PERCENT 25

/* A marker reports trouble that happened at most this long before it. */
#define WL_MARKER_REACH_NS NS_PER_S

/* It takes so many windows of a task to tell what is usual for it. */
#define WL_USUAL_COUNT 5
/* A delay is ordinary up to this many usual ones and WL_NOISE_NS, if it is under the limit. */
#define WL_ORDINARY_TIMES 3
#define WL_NOISE_NS (50 * NS_PER_US)
#define WL_ORDINARY_LIMIT_NS NS_PER_MS
/* "Far longer" is more than this many times as long. */
#define WL_FAR_TIMES 2
/* A shorter cycle or chain is not worth pointing to. */
#define WL_WORTH_A_LINE_NS (500 * NS_PER_US)

/* Below this share of a window, the largest cause is not the whole story. */
#define WL_CLEAR_PERCENT 60
/* A holder that waits this share of the window behind a lesser task is no accident. */
#define WL_INVERSION_PERCENT 10
/* With more of a window spent tracing, its length says little of an untraced run. */
#define WL_LOUD_TRACER_PERCENT 25

#endif
