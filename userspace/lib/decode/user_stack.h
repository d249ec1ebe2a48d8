/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The text of a whylate:user_stack event: "read@read.c:26;main@player.c:12;_start". */
#ifndef WL_DECODE_USER_STACK_H
#define WL_DECODE_USER_STACK_H

#include "model/event.h"

/*
 * Writes a terminated string and returns its length. Outer frames that do not fit give way to
 * WL_TRUNCATED_FRAME, for which @size must have room.
 */
size_t wl_user_stack_encode(char *out, size_t size, const struct wl_user_stack *stack);

/* Cuts @text into up to @most frames, which point into it. Returns how many. */
unsigned int wl_user_stack_decode(char *text, struct wl_user_frame *frames, unsigned int most);

#endif
