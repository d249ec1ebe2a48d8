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
	path.roles = function->roles | (caller ? caller->roles : 0);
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
	/* A program's line stands for its function, which is its caller in the tree. */
	bool is_line = path && path->function->in_user && path->function->module && path->caller;
	size_t depth = path ? path->depth - is_line : 0;

	for (const struct wl_path *each = is_line ? path->caller : path; each; each = each->caller)
		functions[each->depth - 1] = each->function;
	if (is_line)
		functions[depth - 1] = path->function;
	return depth;
}

const struct wl_path *wl_path_above_primitives(const struct wl_path *path)
{
	/* Whatever the tracer called is the tracer's. */
	while (path &&
	       (path->function->roles & WL_ROLE_PRIMITIVE || path->roles & WL_ROLE_TRACEPOINT))
		path = path->caller;
	return path;
}
