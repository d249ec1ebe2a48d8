// SPDX-License-Identifier: GPL-2.0-or-later
/* /proc/kallsyms, as a recording holds it or --kallsyms gives it. */
#include <string.h>

#include "harness.h"

static struct wl_symbols *feed(const char *text, size_t size, size_t piece)
{
	struct wl_symbols *symbols = wl_symbols_new();
	struct wl_error error;

	require(symbols, "there is memory");
	for (size_t at = 0; at < size; at += piece)
		wl_symbols_feed(symbols, text + at, WL_MIN(piece, size - at), &error);
	wl_symbols_feed(symbols, text, 0, &error);
	return symbols;
}

static bool any_name(const char *name)
{
	return *name;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *)data;
	struct wl_symbols *whole = feed(text, size, size), *pieces = feed(text, size, 7);
	uint64_t first, last;

	require(wl_symbols_count(whole) == wl_symbols_count(pieces),
		"the size of the pieces makes no difference");
	wl_symbols_span(whole, any_name, &first, &last);
	for (uint64_t step = 0; step <= 16; step++) {
		uint64_t address = first + (last - first) / 16 * step;
		const struct wl_symbol *symbol = wl_symbols_get(whole, address);

		require(symbol && symbol->address <= address, "a function starts before its code");
		require(!strcmp(symbol->name, wl_symbols_get(pieces, address)->name),
			"both tables give the same name");
	}
	require(wl_symbols_get(whole, wl_symbols_address(whole, text, size)),
		"any text has a symbol");
	wl_symbols_free(whole);
	wl_symbols_free(pieces);
	return 0;
}
