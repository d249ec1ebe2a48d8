// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/notes.h"

struct span wl_without_annotations(struct span text)
{
	struct span rest = text;

	if (take(&rest, "(+") && !span_empty(take_while(&rest, is_digit)) && take(&rest, ")") &&
	    take_spaces(&rest))
		text = rest;
	rest = text;
	if (drop(&rest, "]") && !span_empty(drop_while(&rest, is_digit)) && drop(&rest, ":") &&
	    span_starts(drop_while(&rest, is_word), "0x") && drop(&rest, ":") &&
	    !span_empty(drop_while(&rest, is_digit)) && drop(&rest, " ["))
		text = rest;
	rest = text;
	if (drop(&rest, " usecs") && span_starts(rest, "sched_switch:") &&
	    !span_empty(drop_while(&rest, is_not_space)) && drop(&rest, " Latency: "))
		text = rest;
	return text;
}

struct span wl_before_arrow(struct span text)
{
	static const char *const arrows[] = { "<-", "<=", "<<", "\xe2\x86\x90" };

	for (const char *at = text.at; at < text.end; at++)
		for (size_t i = 0; is_space(*at) && i < ARRAY_SIZE(arrows); i++)
			if (span_starts((struct span){ at + 1, text.end }, arrows[i]))
				return trimmed((struct span){ text.at, at });
	return text;
}

static bool is_shaft(char c)
{
	return c == '-' || c == '=';
}

struct span wl_after_arrow(struct span text)
{
	struct span rest = text;

	if (span_empty(take_while(&rest, is_shaft)) || !take(&rest, ">") || !take_spaces(&rest))
		return text;
	return rest;
}

const char *wl_next_note(struct span *text)
{
	for (;;) {
		const char *start = take_while(text, is_not_space).end;

		take_spaces(text);
		if (span_empty(*text))
			return NULL;
		if (!is_word(*text->at) || text->at - start > 1 || *start == '\t')
			return start;
	}
}
