/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Small macros that every layer uses. */
#ifndef WL_BASE_UTIL_H
#define WL_BASE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)(((char *)(pointer)) - offsetof(type, member)))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define WL_PRINTF(string, first) __attribute__((format(printf, string, first)))

#define WL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WL_MAX(a, b) ((a) > (b) ? (a) : (b))
/* What a qsort() comparison returns for ascending order. */
#define WL_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

/* A time or a count that the trace does not give. */
#define WL_UNKNOWN UINT64_MAX

#endif
