/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The short forms in which trace-cmd, perf and the wakeup tracers print the scheduler's events. */
#ifndef WL_READ_TEXT_SHORT_H
#define WL_READ_TEXT_SHORT_H

#include "read/text/record.h"

/* Splits the short forms of trace-cmd and perf, "sh:7 [120] S ==> cat:8 [120]". */
bool wl_text_split_short(struct wl_text_record *record);
/* Splits the wakeup tracers' "7:120:R + [000] 8:19:R cat". Returns the event's name, or NULL. */
const char *wl_text_split_tracer(struct wl_text_record *record, struct span body);

#endif
