/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Call paths as a tree, so that equal paths are equal pointers. */
#ifndef WL_STATE_PATHS_H
#define WL_STATE_PATHS_H

#include "kernel/functions.h"

#define WL_MAX_PATH_DEPTH 64

struct wl_path {
	const struct wl_path *caller; /* NULL at the outermost function that is known */
	const struct wl_function *function;
	uint64_t roles;	    /* of all its functions */
	unsigned int depth; /* from 1 */
};

/* Zeroed memory is an empty tree. */
struct wl_paths {
	struct wl_pool pool;
	const struct wl_path *recent[1024]; /* by hash: most steps were taken a moment ago */
};

/*
 * Returns NULL when out of memory. The kernel's entry code is left out of paths, and one that
 * grows past WL_MAX_PATH_DEPTH starts anew.
 */
const struct wl_path *wl_path_to(struct wl_paths *paths, const struct wl_path *caller,
				 const struct wl_function *function);
void wl_paths_free(struct wl_paths *paths);

static inline bool wl_path_plays(const struct wl_path *path, uint64_t roles)
{
	return path && path->roles & roles;
}

/* @path without the locks, copies and the like at its inner end. NULL if nothing else is left. */
const struct wl_path *wl_path_above_primitives(const struct wl_path *path);

/* Fills @functions from the outermost caller, and returns how many there are. */
size_t wl_path_list(const struct wl_path *path,
		    const struct wl_function *functions[WL_MAX_PATH_DEPTH]);

#endif
