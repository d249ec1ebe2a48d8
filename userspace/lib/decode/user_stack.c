// SPDX-License-Identifier: LGPL-2.1-or-later
#include "decode/user_stack.h"

#include <string.h>

/* A name must neither end its frame nor, in `trace-cmd report`, its line. */
static char *put_name(char *out, const char *name)
{
	for (; *name; name++)
		*out++ = (char)(*name == ';' || *name == '@' || (unsigned char)*name < ' ' ? '?' :
											     *name);
	return out;
}

size_t wl_user_stack_encode(char *out, size_t size, const struct wl_user_stack *stack)
{
	const char *end = out + size - sizeof(";" WL_TRUNCATED_FRAME);
	char *at = out;

	for (unsigned int i = 0; i < stack->depth; i++) {
		const struct wl_user_frame *frame = &stack->frames[i];
		size_t length = strlen(frame->function) + strlen(frame->location ?: "") + 2;
		bool fits = length <= (size_t)(end - at);

		if (i)
			*at++ = ';';
		at = put_name(at, fits ? frame->function : WL_TRUNCATED_FRAME);
		if (!fits)
			break;
		if (frame->location) {
			*at++ = '@';
			at = put_name(at, frame->location);
		}
	}
	*at = '\0';
	return at - out;
}

unsigned int wl_user_stack_decode(char *text, struct wl_user_frame *frames, unsigned int most)
{
	unsigned int depth = 0;

	while (text && *text && depth < most) {
		char *frame = strsep(&text, ";");

		frames[depth].function = strsep(&frame, "@");
		frames[depth++].location = frame;
	}
	return depth;
}
