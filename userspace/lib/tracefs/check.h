/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the running kernel lets whylate do. Finding out changes nothing. */
#ifndef WL_TRACEFS_CHECK_H
#define WL_TRACEFS_CHECK_H

#include "base/util.h"

enum wl_check_status {
	WL_CHECK_OK,
	WL_CHECK_LIMITED, /* recording works, with less */
	WL_CHECK_FAILED,  /* nothing can be recorded */
	WL_CHECK_UNKNOWN, /* it cannot be seen from here */
};

struct wl_check {
	const char *name;
	enum wl_check_status status;
	char text[512];
	const char *remedy; /* NULL where all is well */
};

#define WL_CHECKS 15

/* Returns whether recording can work. */
bool wl_check_machine(struct wl_check findings[WL_CHECKS]);

#endif
