// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernel/flags.h"

#include <string.h>

#define FLAG(bits, kernel, model) ((bits) & (kernel) ? (model) : 0)
#define FLAGS(bits)                                                     \
	(WL_HAS_FLAGS | FLAG(bits, WL_TRACE_IRQS_OFF, WL_IN_IRQS_OFF) | \
	 FLAG(bits, WL_TRACE_NEED_RESCHED_LAZY, WL_NEED_RESCHED_LAZY) | \
	 FLAG(bits, WL_TRACE_NEED_RESCHED, WL_NEED_RESCHED) |           \
	 FLAG(bits, WL_TRACE_HARDIRQ, WL_IN_HARDIRQ) |                  \
	 FLAG(bits, WL_TRACE_SOFTIRQ, WL_IN_SOFTIRQ) | FLAG(bits, WL_TRACE_NMI, WL_IN_NMI))
#define FLAGS_4(n) FLAGS(n), FLAGS((n) + 1), FLAGS((n) + 2), FLAGS((n) + 3)
#define FLAGS_16(n) FLAGS_4(n), FLAGS_4((n) + 4), FLAGS_4((n) + 8), FLAGS_4((n) + 12)
#define FLAGS_64(n) FLAGS_16(n), FLAGS_16((n) + 16), FLAGS_16((n) + 32), FLAGS_16((n) + 48)

const uint8_t wl_model_flags[256] = { FLAGS_64(0), FLAGS_64(64), FLAGS_64(128), FLAGS_64(192) };

/* Before 4.14. The bit for "preempted" was above all of these, and moved as they grew. */
#define OLD_DEAD 0x40
#define OLD_PARKED 0x200
#define OLD_IDLE 0x402

static const char letters[] = WL_STATE_LETTERS;

/* The common values of old and new kernels never clashed. */
static char letter_of(uint64_t bits)
{
	if (bits == OLD_IDLE)
		return 'I';
	if (bits == OLD_PARKED)
		return 'P';
	if (bits == OLD_DEAD)
		return 'X';
	return (char)(bits & WL_STATE_ASLEEP_MASK ? letters[__builtin_ctzll(bits)] : 'R');
}

void wl_set_prev_state(struct wl_event *event, uint64_t bits)
{
	event->sched_switch.prev_state = letter_of(bits);
	event->sched_switch.preempted = bits && event->sched_switch.prev_state == 'R';
}

uint64_t wl_prev_state_bits(const struct wl_event *event)
{
	const char *letter = strchr(letters, event->sched_switch.prev_state);

	if (letter)
		return UINT64_C(1) << (letter - letters);
	return event->sched_switch.preempted ? WL_STATE_PREEMPTED : 0;
}
