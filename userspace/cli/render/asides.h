/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a report says around its windows, a sentence each. */
#ifndef CLI_ASIDES_H
#define CLI_ASIDES_H

#include "render/report.h"
#include "render/sentence.h"

typedef void (*sentence_fn)(const char *text, void *context);

/* Whether the worst window is so ordinary that the report need not go into it. */
bool is_nothing_notable(const struct report *report);
/* What must be known before the first window is read. */
void say_preface(const struct report *report, sentence_fn emit, void *context);
/* The windows that were not ranked, or not shown, and that the user may have meant. */
void say_asides(const struct report *report, sentence_fn emit, void *context);

/* "preempt-off, no-preemption by monitor in timer_list_show" */
struct sentence describe_finding(const struct wl_finding *finding);

#endif
