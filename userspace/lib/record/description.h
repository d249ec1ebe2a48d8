/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What it takes to read a session's pages. It never changes, so threads can share it. */
#ifndef WL_RECORD_DESCRIPTION_H
#define WL_RECORD_DESCRIPTION_H

#include "decode/decoder.h"
#include "tracefs/session.h"
#include "write/tracedat.h"

/* Zeroed memory can be freed. */
struct wl_description {
	struct wl_tracedat file; /* without symbols, names, facts and buffers */
	struct wl_layout layout;
	WL_VEC(struct wl_tracedat_format) formats;
	struct wl_arena strings;
	bool out_of_memory;
};

/* @extra is one more format, or NULL. Returns 0 or -ENOMEM. */
int wl_describe(struct wl_description *description, const struct wl_session *session,
		const struct wl_tracedat_format *extra);
void wl_description_free(struct wl_description *description);

/*
 * The symbols and the decoder that the traces over a session's pages borrow, since they take long
 * to make. It belongs to one thread. Zeroed memory can be freed.
 */
struct wl_dictionary {
	struct wl_trace *trace; /* holds the symbols, and the decoder's strings */
	struct wl_decoder *decoder;
};

/* @names is text in the form of /proc/kallsyms. Returns 0 or -errno. */
int wl_dictionary_init(struct wl_dictionary *dictionary, const struct wl_description *description,
		       const char *names, struct wl_error *error);
void wl_dictionary_free(struct wl_dictionary *dictionary);

#endif
