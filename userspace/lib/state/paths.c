// SPDX-License-Identifier: LGPL-2.1-or-later
#include "state/paths.h"

#include <string.h>

const struct wl_path *wl_path_to(struct wl_paths *paths, const struct wl_path *caller,
				 const struct wl_function *function)
{
	const struct wl_path **recent;
	struct wl_path path;

	/* "foo.part.0" and "foo.cold" are pieces of foo. */
	if (caller && caller->function == function)
		return caller;
	if (caller &&
	    (caller->depth == WL_MAX_PATH_DEPTH || caller->function->roles & WL_ROLE_KERNEL_ENTRY))
		caller = NULL;
	recent = &paths->recent[wl_hash_mix((uintptr_t)caller << 16, (uintptr_t)function) %
				ARRAY_SIZE(paths->recent)];
	if (*recent && (*recent)->caller == caller && (*recent)->function == function)
		return *recent;
	/* The padding is part of the key. */
	memset(&path, 0, sizeof(path));
	path.caller = caller;
	path.function = function;
	path.depth = caller ? caller->depth + 1 : 1;
	*recent = wl_intern(&paths->pool, &path, sizeof(path));
	return *recent;
}

void wl_paths_free(struct wl_paths *paths)
{
	wl_pool_free(&paths->pool);
}

size_t wl_path_list(const struct wl_path *path,
		    const struct wl_function *functions[WL_MAX_PATH_DEPTH])
{
	size_t depth = path ? path->depth : 0;

	for (; path; path = path->caller)
		functions[path->depth - 1] = path->function;
	return depth;
}
