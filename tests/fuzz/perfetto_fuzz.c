// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	return fuzz_trace(&wl_perfetto_format, data, size);
}
