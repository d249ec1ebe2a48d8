// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernel/softirqs.h"

#include "base/text.h"

/* By vector. A handler may have left the stack by a tail call, so each is a prefix. */
static const struct {
	const char *name, *handlers[2];
} softirqs[] = {
	{ "HI", { "tasklet_hi_action" } },
	{ "TIMER", { "run_timer_softirq", "__run_timer" } },
	{ "NET_TX", { "net_tx_action" } },
	{ "NET_RX", { "net_rx_action" } },
	{ "BLOCK", { "blk_done_softirq", "blk_complete_reqs" } },
	{ "IRQ_POLL", { "irq_poll_softirq" } },
	{ "TASKLET", { "tasklet_action" } },
	{ "SCHED", { "sched_balance_softirq", "sched_balance_domains" } },
	{ "HRTIMER", { "hrtimer_run_softirq" } },
	{ "RCU", { "rcu_core" } },
};

const char *wl_softirq_name(unsigned int vector)
{
	return vector < ARRAY_SIZE(softirqs) ? softirqs[vector].name : "softirq";
}

const char *wl_softirq_of_handler(const char *function)
{
	for (size_t i = 0; i < ARRAY_SIZE(softirqs); i++)
		for (size_t j = 0; j < ARRAY_SIZE(softirqs[i].handlers); j++)
			if (softirqs[i].handlers[j] &&
			    wl_starts_with(function, softirqs[i].handlers[j]))
				return softirqs[i].name;
	return NULL;
}
