/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's preemption models, by the names of WL_FACT_PREEMPTION. */
#ifndef WL_KERNEL_PREEMPTION_H
#define WL_KERNEL_PREEMPTION_H

#include "base/util.h"

/* The model that the header of tracefs's latency format gives in @text, or NULL. */
const char *wl_preemption_in_header(const char *text, size_t length);

#endif
