/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The preemption model that the running kernel uses now. */
#ifndef WL_TRACEFS_PREEMPTION_H
#define WL_TRACEFS_PREEMPTION_H

#include "tracefs/files.h"

/*
 * As WL_FACT_PREEMPTION, or NULL if the kernel does not say. With @instance, which must be new and
 * is left empty, it nearly always does.
 */
const char *wl_preemption_model(const struct wl_instance *instance);

#endif
