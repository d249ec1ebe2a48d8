/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What people give whylate that cannot say why a task was late, and what to tell them. */
#ifndef WL_READ_REFUSE_H
#define WL_READ_REFUSE_H

#include "base/error.h"

/* Each of these is "what it is; what to do instead", or NULL. */

/* For the start of a file that has no known format, or for a line that is no event. */
const char *wl_foreign_format(const void *bytes, size_t size);
/* For a line of a mail that was saved without being decoded. */
const char *wl_undecoded_mail(const void *line, size_t size);
const char *wl_foreign_directory(const char *path);
/* For the output of a tracer, where it has no scheduler events. */
const char *wl_foreign_tracer(const char *tracer);

#endif
