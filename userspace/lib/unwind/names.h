/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Function names and source lines of an object, from files on this machine only. */
#ifndef WL_UNWIND_NAMES_H
#define WL_UNWIND_NAMES_H

#include "base/intern.h"
#include "model/event.h"
#include "unwind/object.h"

#define WL_MAX_INLINED 16

/*
 * Names the code at @offset: any inlined functions, innermost first, then the function that holds
 * them. Code without a symbol is "file+0xaddress". Returns how many frames, or -ENOMEM.
 */
int wl_object_name(struct wl_object *object, uint64_t offset, struct wl_pool *strings,
		   struct wl_user_frame frames[WL_MAX_INLINED + 1]);

void wl_names_free(struct wl_names *names);

#endif
