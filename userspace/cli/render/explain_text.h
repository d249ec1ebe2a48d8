/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An explanation as a report that fits one screen. */
#ifndef CLI_EXPLAIN_TEXT_H
#define CLI_EXPLAIN_TEXT_H

#include "render/report.h"

void report_print(const struct report *report);

#endif
