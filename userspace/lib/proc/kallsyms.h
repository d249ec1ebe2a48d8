/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The running kernel's function names. /proc/kallsyms forgets a module once it is unloaded, and
 * another may take its addresses, so each module's names are kept with the time when it was loaded.
 */
#ifndef WL_PROC_KALLSYMS_H
#define WL_PROC_KALLSYMS_H

#include "base/error.h"
#include "base/vec.h"

/* Text in the form of /proc/kallsyms, which threads can share. */
struct wl_symbol_text {
	_Atomic int users;
	char *text;
};

struct wl_module {
	char name[64];
	char *lines; /* NULL until they have been read */
	uint64_t lowest, highest;
	uint64_t loaded_ns, unloaded_ns; /* 0 and WL_UNKNOWN where that was not seen */
	bool listed;			 /* at the last reading */
};

/* Zeroed memory has read nothing yet. */
struct wl_kallsyms {
	const char *path; /* NULL for /proc/kallsyms */
	char *core;
	char *generated; /* BPF programs and trampolines, which come and go unannounced */
	WL_VEC(struct wl_module) modules;
	uint64_t read_ns;
	bool stale; /* a module was loaded since */
	struct wl_symbol_text *latest;
	uint64_t latest_key;
};

/* These return 0 or -ENOMEM. */
int wl_kallsyms_read(struct wl_kallsyms *kallsyms, uint64_t now_ns);
int wl_kallsyms_note(struct wl_kallsyms *kallsyms, const char *name, bool loaded, uint64_t ts_ns);

/*
 * The names for the events from @from_ns to @to_ns. Addresses that may have been either of two
 * modules' get no name, and @warnings says so. Generated code has names only if they were read
 * after @to_ns. NULL when out of memory.
 */
struct wl_symbol_text *wl_kallsyms_names(struct wl_kallsyms *kallsyms, uint64_t from_ns,
					 uint64_t to_ns, struct wl_notes *warnings);
struct wl_symbol_text *wl_symbol_text_share(struct wl_symbol_text *names);
void wl_symbol_text_release(struct wl_symbol_text *names);

/* Drops the modules that were unloaded before @ts_ns. */
void wl_kallsyms_forget(struct wl_kallsyms *kallsyms, uint64_t ts_ns);
void wl_kallsyms_free(struct wl_kallsyms *kallsyms);

/* Of a function of the kernel itself, or 0. */
uint64_t wl_kallsyms_address(const struct wl_kallsyms *kallsyms, const char *function);

#endif
