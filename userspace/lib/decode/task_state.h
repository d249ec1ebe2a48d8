/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The bits of prev_state differ between kernels, so their letters come from the format. */
#ifndef WL_DECODE_TASK_STATE_H
#define WL_DECODE_TASK_STATE_H

#include "decode/record.h"

void wl_task_states_parse(struct wl_task_states *states, const char *print_format);
char wl_task_state(const struct wl_task_states *states, uint64_t bits, bool *preempted);

#endif
