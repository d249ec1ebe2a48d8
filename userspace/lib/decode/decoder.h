/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the kernel's raw trace records into events, by the formats that came with them. */
#ifndef WL_DECODE_DECODER_H
#define WL_DECODE_DECODER_H

#include "decode/page.h"
#include "model/trace.h"

struct wl_decoder;

/* Names go into @trace's strings, so it outlives the decoder. NULL when out of memory. */
struct wl_decoder *wl_decoder_new(struct wl_trace *trace, struct wl_layout layout);
void wl_decoder_free(struct wl_decoder *decoder);

struct wl_layout wl_decoder_layout(const struct wl_decoder *decoder);
void wl_decoder_set_layout(struct wl_decoder *decoder, struct wl_layout layout);

/*
 * Adds the text of events/@system/NAME/format. Only its name and id are read until a record needs
 * the rest. Returns 0, -EINVAL if it lacks either, -E2BIG past the limit for all formats, or
 * -ENOMEM.
 */
int wl_decoder_add_format(struct wl_decoder *decoder, const char *system, const char *text,
			  size_t length);

/* Reads the rest of every format now. Returns 0 or -ENOMEM. */
int wl_decoder_parse_all(struct wl_decoder *decoder);

/* Adds the text of printk_formats: the constant strings that records point to. 0 or -ENOMEM. */
int wl_decoder_add_strings(struct wl_decoder *decoder, const char *text, size_t length);

/* In place of a kind, for an id that has no format. */
#define WL_NO_FORMAT WL_KINDS

/* The enum wl_kind of each of the WL_EVENT_IDS ids, to skip records without decoding them. */
const uint8_t *wl_decoder_kinds(const struct wl_decoder *decoder);
/* "sched:sched_switch", or NULL if @id has no format. */
const char *wl_decoder_name(const struct wl_decoder *decoder, uint64_t id);

static inline unsigned int wl_record_id(const void *record, bool swap)
{
	return wl_load(record, 2, swap);
}

/* Where a WL_CALL or WL_RETURN record of type @id holds its function; 0 if it does not. */
size_t wl_decoder_call_offset(struct wl_decoder *decoder, unsigned int id);
/* The function of a WL_CALL or WL_RETURN record, without decoding the rest; 0 if it is cut. */
uint64_t wl_record_call_ip(struct wl_decoder *decoder, const void *record, size_t size);

/*
 * Fills all of @event but @ts_ns and @cpu, from a record that starts with its common fields. The
 * event points into @record and @decoder until the next call. @preempt_count is as recorded:
 * ftrace leaves out what the tracer adds, perf does not. An event whose format lacks what its kind
 * needs becomes WL_OTHER.
 * Returns 0, -EBADMSG for a record that has no format or is too short for it, or -ENOMEM.
 */
int wl_decode(struct wl_decoder *decoder, const void *record, size_t size, struct wl_event *event);

/* Calls @emit for each field of the record that was decoded last, but the common ones. */
void wl_decode_fields(struct wl_decoder *decoder, wl_field_fn emit, void *context);

#endif
