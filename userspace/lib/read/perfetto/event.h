/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns an item into the model's event, and into fields for display. */
#ifndef WL_READ_PERFETTO_EVENT_H
#define WL_READ_PERFETTO_EVENT_H

#include "read/perfetto/index.h"
#include "read/perfetto/packet.h"

struct pf_decoder {
	struct pf_index *index;
	/* By CPU. A compact event leaves out the task that the last switch brought in. */
	struct wl_event_task *running;

	struct wl_event event;
	struct pf_item item;
	struct pb payload;
	const struct pf_type *type;
	char rooms[WL_ROW_FIELDS][WL_STRING_SIZE];
};

void pf_forget_cpu(struct pf_decoder *decoder, int cpu);

/*
 * Returns 1 with an event, 0 if it is not one of @kinds, or -ENOMEM. Every item must pass here, in
 * the order of time. The event points into @base.
 */
int pf_decode(struct pf_decoder *decoder, const struct pf_item *item, const uint8_t *base,
	      uint64_t kinds);
/* The fields of the event that was decoded last. */
void pf_emit_fields(struct pf_decoder *decoder, wl_field_fn emit, void *context);

#endif
