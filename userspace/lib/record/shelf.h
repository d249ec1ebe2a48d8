/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The findings of a watch, and a folder with the worst recording of each of the worst of them. */
#ifndef WL_RECORD_SHELF_H
#define WL_RECORD_SHELF_H

#include "record/recording.h"
#include "summary/findings.h"

struct wl_shelved {
	struct wl_finding finding;
	bool first_rank;  /* it goes before those that are not, whatever its length */
	char *file;	  /* its path, or NULL */
	uint64_t file_ns; /* the length of the window in there */
};

/* How often a cause was caught. Unlike a finding, it is never dropped. */
struct wl_cause_count {
	enum wl_cause cause;
	const char *reason;
	uint64_t count;
};

/* The caller sets the first two, and zeroes the rest. */
struct wl_shelf {
	const char *directory;
	size_t most_files;
	WL_VEC(struct wl_shelved) list; /* the worst first */
	WL_VEC(struct wl_cause_count) counts;
};

/* Makes the folder, and finds out whether it can be written. Returns 0 or -errno. */
int wl_shelf_open(struct wl_shelf *shelf, struct wl_error *error);
void wl_shelf_free(struct wl_shelf *shelf);

/*
 * Adds the figures of @finding, and writes @recording if it deserves a file. @file gets that path,
 * which lasts until the next call, or NULL. After a failure, the figures still count.
 */
int wl_shelf_add(struct wl_shelf *shelf, const struct wl_finding *finding, bool first_rank,
		 const struct wl_recording *recording, const char **file, struct wl_error *error);

/* Writes a file that belongs to no finding, and stays. @path has PATH_MAX bytes. */
int wl_shelf_save(const struct wl_shelf *shelf, const char *label,
		  const struct wl_recording *recording, char *path, struct wl_error *error);

#endif
