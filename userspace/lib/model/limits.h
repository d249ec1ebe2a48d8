/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Input past these is refused. docs/formats.md lists them for users. */
#ifndef WL_MODEL_LIMITS_H
#define WL_MODEL_LIMITS_H

#define WL_MAX_CPUS 8192	       /* the kernel's largest NR_CPUS */
#define WL_MAX_TASKS (4 * 1024 * 1024) /* the kernel's largest pid_max */
#define WL_MAX_SYMBOLS (4 * 1024 * 1024)
#define WL_MAX_STACK_DEPTH 1024

#endif
