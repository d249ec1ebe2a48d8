/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The user stacks of a perf.data, by the programs and libraries on this machine. */
#ifndef WL_READ_PERFDATA_USER_STACKS_H
#define WL_READ_PERFDATA_USER_STACKS_H

#include "decode/reader.h"
#include "read/perfdata/file.h"

/* The functions that return int give 0 or -ENOMEM. */

/* These read one entry of HEADER_BUILD_ID or a PERF_RECORD_HEADER_BUILD_ID, and all of the first.
 */
int wl_perf_take_build_id(struct wl_perf_file *file, const struct wl_perf_record *record);
int wl_perf_read_build_ids(struct wl_perf_file *file, struct wl_reader *reader);

/*
 * With `--call-graph fp,defer` a sample has only a cookie for its user frames. They come in a
 * record of their own, as the task returns to user mode. This notes where that is.
 */
int wl_perf_note_deferred(struct wl_perf_file *file, const struct wl_perf_record *record,
			  bool unpacked);

/* Begins a pass. */
void wl_perf_user_rewind(struct wl_perf_file *file);
/* Takes the records other than samples, in time order. */
int wl_perf_user_record(struct wl_perf_file *file, const struct wl_perf_record *record);
/* From the sample's dump of the stack, or else its call chain. */
int wl_perf_user_stack(struct wl_perf_file *file, const struct wl_perf_sample *sample,
		       struct wl_user_stack *stack);

#endif
