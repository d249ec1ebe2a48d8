/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads and writes the files of tracefs. In each function, a NULL instance is the top level. */
#ifndef WL_TRACEFS_FILES_H
#define WL_TRACEFS_FILES_H

#include "base/error.h"

/* Instances, and the dynamic events that go with them, have names that start with this. */
#define WL_INSTANCE_PREFIX "whylate_"

struct wl_instance {
	struct tracefs_instance *tracefs;
	char name[32];
	int lock_fd;
	int free_buffer_fd; /* closing it, as death does, stops tracing and frees the buffers */
};

/* Where tracefs is, if it is mounted and may be written. It is never mounted here. */
int wl_tracefs_find(const char **path, struct wl_error *error);

/* Reading gives text to free(), or NULL if there is none. */
char *wl_instance_read(const struct wl_instance *instance, const char *file);
bool wl_instance_has(const struct wl_instance *instance, const char *file);
/* Whether @file lists @word, in brackets or not. */
bool wl_instance_lists(const struct wl_instance *instance, const char *file, const char *word);
int wl_instance_open(const struct wl_instance *instance, const char *file, int flags,
		     struct wl_error *error);
/* Appends, since truncating a file such as `trigger` or `dynamic_events` empties it. */
int wl_instance_write(const struct wl_instance *instance, const char *file, struct wl_error *error,
		      const char *format, ...) WL_PRINTF(4, 5);
void wl_instance_clear(const struct wl_instance *instance, const char *file);
/* "cannot ACTION FILE", for the reason in errno. */
int wl_fail_file(const struct wl_instance *instance, const char *file, const char *action,
		 struct wl_error *error);

/* @event is "system:name" or "system/name", and @file one of its own, such as "trigger". */
bool wl_event_exists(const struct wl_instance *instance, const char *event);
char *wl_event_read(const struct wl_instance *instance, const char *event, const char *file);
int wl_event_write(const struct wl_instance *instance, const char *event, const char *file,
		   struct wl_error *error, const char *format, ...) WL_PRINTF(5, 6);
/* These give 0 if the kernel lacks the event, or the field. Layouts change between versions. */
unsigned int wl_event_id(const struct wl_instance *instance, const char *event);
size_t wl_event_field_offset(const char *event, const char *field);

#endif
