// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/record.h"

const char wl_origin_top[] = "top", wl_origin_tracer[] = "tracer";

uint64_t wl_text_symbol(struct wl_text_record *record, struct span name)
{
	uint64_t address;

	if (span_empty(name))
		return 0;
	address = wl_symbols_address(record->trace->symbols, name.at, span_length(name));
	record->out_of_memory |= !address;
	return address;
}
