/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What people and tools add to a line: "<=== woken here". */
#ifndef WL_READ_TEXT_NOTES_H
#define WL_READ_TEXT_NOTES_H

#include "read/text/span.h"

/*
 * `trace-cmd report --ts-diff` puts "(+12)" before an event, --debug "[12:0x38:64]" after it, and
 * -w "Latency: 1.200 usecs" after a switch.
 */
struct span wl_without_annotations(struct span text);

/* For a name that ends a line, and so would swallow an arrow and its note. */
struct span wl_before_arrow(struct span text);
/* For a task's name, which starts one. */
struct span wl_after_arrow(struct span text);

/*
 * The next place in @text where a note may start: at a sign, or after a wide space. Moves @text
 * past it. NULL if there is none.
 */
const char *wl_next_note(struct span *text);

#endif
