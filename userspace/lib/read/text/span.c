// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/text/span.h"

bool wl_span_decimal(struct span span, uint64_t *value)
{
	uint64_t sum = 0;

	if (span_empty(span))
		return false;
	for (const char *at = span.at; at < span.end; at++)
		if (!is_digit(*at) || __builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, *at - '0', &sum))
			return false;
	*value = sum;
	return true;
}

bool wl_span_hex(struct span span, uint64_t *value)
{
	uint64_t sum = 0;

	take(&span, "0x");
	if (span_empty(span) || span_length(span) > 16)
		return false;
	for (const char *at = span.at; at < span.end; at++) {
		if (!is_digit(*at) && (*at < 'a' || *at > 'f'))
			return false;
		sum = sum << 4 | (is_digit(*at) ? *at - '0' : *at - 'a' + 10);
	}
	*value = sum;
	return true;
}

bool wl_span_int(struct span span, int *value)
{
	bool negative = take(&span, "-");
	uint64_t size;

	if (!wl_span_decimal(span, &size) || size > INT32_MAX)
		return false;
	*value = negative ? -(int)size : (int)size;
	return true;
}

bool wl_span_time(struct span span, uint64_t unit_ns, uint64_t *ns)
{
	static const uint32_t billionths[] = { 0,     100000000, 10000000, 1000000, 100000,
					       10000, 1000,	 100,	   10,	    1 };
	uint64_t whole, fraction = 0;

	/* Half the range leaves room to add a duration to a time. */
	if (!wl_span_decimal(take_while(&span, is_digit), &whole) ||
	    __builtin_mul_overflow(whole, unit_ns, &whole) || whole > INT64_MAX - NS_PER_S)
		return false;
	if (take(&span, ".") || take(&span, ",")) {
		if (span_length(span) > 9 || !wl_span_decimal(span, &fraction))
			return false;
		fraction = fraction * billionths[span_length(span)] * unit_ns / NS_PER_S;
		span.at = span.end;
	}
	*ns = whole + fraction;
	return span_empty(span);
}
