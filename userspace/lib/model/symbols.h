/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The traced kernel's function names. */
#ifndef WL_MODEL_SYMBOLS_H
#define WL_MODEL_SYMBOLS_H

#include "base/error.h"

/* There is one per function, so pointers can be compared. It lasts as long as its table. */
struct wl_symbol {
	uint64_t address;
	const char *name;   /* as the kernel has it, with any ".isra.0" */
	const char *module; /* or NULL */
};

struct wl_symbols;

struct wl_symbols *wl_symbols_new(void);
void wl_symbols_free(struct wl_symbols *symbols);

/*
 * Adds text in the form of /proc/kallsyms, in pieces of any size; an empty piece ends it. The
 * first text that gives any address wins, and later ones are ignored. Returns 0 or -errno.
 */
int wl_symbols_feed(struct wl_symbols *symbols, const char *text, size_t length,
		    struct wl_error *error);

/* How many functions have real addresses: none where kptr_restrict zeroed them. */
size_t wl_symbols_count(const struct wl_symbols *symbols);
/* Whether wl_symbols_get() has been asked for a name, while the trace has none at all. */
bool wl_symbols_were_missed(const struct wl_symbols *symbols);
/* The address of _stext, from which some events count, or 0. */
uint64_t wl_symbols_text_start(const struct wl_symbols *symbols);

/*
 * Makes the symbols those of a boot of the same kernel in which _text was at @text. Modules moved
 * on their own, and are dropped. Returns whether the symbols were of that boot already.
 */
bool wl_symbols_move_kernel(struct wl_symbols *symbols, uint64_t text);

/*
 * An address that stands for a function that a text trace gives by name, as "vfs_read",
 * "vfs_read+0x1c/0x90 [module]" or "0xffffffff81000000". Returns 0 when out of memory.
 */
uint64_t wl_symbols_address(struct wl_symbols *symbols, const char *text, size_t length);

/* The function that holds @address, or NULL. */
const struct wl_symbol *wl_symbols_find(struct wl_symbols *symbols, uint64_t address);

/* The same, but an unknown address gets a symbol named "0x...". NULL when out of memory. */
const struct wl_symbol *wl_symbols_get(struct wl_symbols *symbols, uint64_t address);

/* The smallest span of real addresses that holds every function for which @wanted is true. */
void wl_symbols_span(const struct wl_symbols *symbols, bool (*wanted)(const char *name),
		     uint64_t *first, uint64_t *last);

#endif
