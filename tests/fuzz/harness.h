/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the libFuzzer targets share. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include <stdio.h>

#include "read/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Aborts, which is a finding, unless @holds. */
static inline void require(bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "does not hold: %s\n", what);
	abort();
}

/* The path of a file that holds @data until the next call. */
const char *as_file(const uint8_t *data, size_t size);

/* Reads @data as a trace, runs each analysis, and checks what must hold for any input. */
int fuzz_trace(const struct wl_format *format, const uint8_t *data, size_t size);

#endif
