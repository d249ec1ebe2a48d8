/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Pieces of a line. The take functions consume from the front and the drop functions from the
 * back; where they return false, the span is as it was.
 */
#ifndef WL_READ_TEXT_SPAN_H
#define WL_READ_TEXT_SPAN_H

#include <string.h>

#include "base/util.h"

struct span {
	const char *at, *end;
};

static inline struct span span_of(const char *text)
{
	return (struct span){ text, text + strlen(text) };
}

static inline size_t span_length(struct span span)
{
	return span.end - span.at;
}

static inline bool span_empty(struct span span)
{
	return span.at == span.end;
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* A newline is inside a span only where a broken line was joined. */
static inline bool is_space(char c)
{
	return c == ' ' || c == '\t' || c == '\n';
}

static inline bool is_word(char c)
{
	return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

static inline bool span_starts(struct span span, const char *text)
{
	return span_length(span) >= strlen(text) && !memcmp(span.at, text, strlen(text));
}

static inline bool span_ends(struct span span, const char *text)
{
	return span_length(span) >= strlen(text) &&
	       !memcmp(span.end - strlen(text), text, strlen(text));
}

static inline bool span_is(struct span span, const char *text)
{
	return span_length(span) == strlen(text) && span_starts(span, text);
}

static inline const char *span_find(struct span span, const char *text)
{
	if (span_empty(span))
		return NULL;
	return text[1] ? memmem(span.at, span_length(span), text, strlen(text)) :
			 memchr(span.at, text[0], span_length(span));
}

static inline bool take(struct span *span, const char *text)
{
	if (!span_starts(*span, text))
		return false;
	span->at += strlen(text);
	return true;
}

static inline bool drop(struct span *span, const char *text)
{
	if (!span_ends(*span, text))
		return false;
	span->end -= strlen(text);
	return true;
}

static inline bool take_spaces(struct span *span)
{
	const char *start = span->at, *at = start;

	while (at < span->end && is_space(*at))
		at++;
	span->at = at;
	return at != start;
}

static inline bool drop_spaces(struct span *span)
{
	const char *start = span->end, *end = start;

	while (span->at < end && is_space(end[-1]))
		end--;
	span->end = end;
	return end != start;
}

static inline struct span trimmed(struct span span)
{
	take_spaces(&span);
	drop_spaces(&span);
	return span;
}

/* Takes all up to and including @text. @before may be NULL. */
static inline bool take_until(struct span *span, const char *text, struct span *before)
{
	const char *found = span_find(*span, text);

	if (!found)
		return false;
	if (before)
		*before = (struct span){ span->at, found };
	span->at = found + strlen(text);
	return true;
}

/* These return what they consumed, which may be empty. */
static inline struct span take_while(struct span *span, bool (*test)(char))
{
	struct span taken = { span->at, span->at };

	while (taken.end < span->end && test(*taken.end))
		taken.end++;
	span->at = taken.end;
	return taken;
}

static inline struct span drop_while(struct span *span, bool (*test)(char))
{
	struct span dropped = { span->end, span->end };

	while (dropped.at > span->at && test(dropped.at[-1]))
		dropped.at--;
	span->end = dropped.at;
	return dropped;
}

static inline bool is_not_space(char c)
{
	return !is_space(c);
}

/* The whole span is the number, and it fits. */
bool wl_span_decimal(struct span span, uint64_t *value);
bool wl_span_hex(struct span span, uint64_t *value); /* with or without "0x" */
bool wl_span_int(struct span span, int *value);
/* "12.5" in units of @unit_ns, a power of ten. The decimal sign may be missing or a comma. */
bool wl_span_time(struct span span, uint64_t unit_ns, uint64_t *ns);

#endif
