// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/values.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

struct unit {
	const char *name;
	uint64_t scale;
};

/* Reads digits at *@text and moves past them. */
static bool take_number(const char **text, uint64_t *number)
{
	if (!isdigit((unsigned char)**text))
		return false;
	for (*number = 0; isdigit((unsigned char)**text); ++*text)
		if (__builtin_mul_overflow(*number, 10, number) ||
		    __builtin_add_overflow(*number, **text - '0', number))
			return false;
	return true;
}

/* Decimal arithmetic throughout: a double cannot hold a timestamp to the nanosecond. */
static bool parse_scaled(const char *text, const struct unit *units, uint64_t *value)
{
	uint64_t whole = 0, billionths = 0, fraction;

	if (!(text[0] == '.' && isdigit((unsigned char)text[1])) && !take_number(&text, &whole))
		return false;
	if (*text == '.')
		for (uint64_t place = NS_PER_S / 10; isdigit((unsigned char)*++text); place /= 10)
			billionths += (*text - '0') * place;
	text += strspn(text, " ");
	while (units->name && strcasecmp(text, units->name) != 0)
		units++;
	fraction = units->scale / NS_PER_S * billionths +
		   units->scale % NS_PER_S * billionths / NS_PER_S;
	return units->name && !__builtin_mul_overflow(whole, units->scale, value) &&
	       !__builtin_add_overflow(*value, fraction, value) && *value <= INT64_MAX;
}

bool parse_time(const char *text, uint64_t *ns)
{
	static const struct unit units[] = {
		{ "ns", 1 },
		{ "us", NS_PER_US },
		{ "\u00b5s", NS_PER_US },
		{ "ms", NS_PER_MS },
		{ "s", NS_PER_S },
		{ "m", 60 * NS_PER_S },
		{ "min", 60 * NS_PER_S },
		{ "h", 3600 * NS_PER_S },
		{ NULL, 0 },
	};

	return parse_scaled(text, units, ns);
}

bool parse_seconds(const char *text, uint64_t *ns)
{
	/* A timestamp copied from a trace brings its colon along. */
	static const struct unit units[] = {
		{ "", NS_PER_S }, { "s", NS_PER_S }, { ":", NS_PER_S }, { NULL, 0 }
	};

	return parse_scaled(text, units, ns);
}

bool parse_size(const char *text, uint64_t *bytes)
{
	static const struct unit units[] = {
		{ "", 1 },	   { "K", 1 << 10 },   { "KB", 1 << 10 },  { "KiB", 1 << 10 },
		{ "M", 1 << 20 },  { "MB", 1 << 20 },  { "MiB", 1 << 20 }, { "G", 1 << 30 },
		{ "GB", 1 << 30 }, { "GiB", 1 << 30 }, { NULL, 0 },
	};

	return parse_scaled(text, units, bytes);
}

bool parse_count(const char *text, uint64_t *count)
{
	return take_number(&text, count) && !*text && *count && *count <= INT64_MAX;
}

bool parse_cpus(const char *text, struct cpu_list *cpus)
{
	cpus->given = true;
	do {
		uint64_t first, last;

		if (!take_number(&text, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!take_number(&text, &last))
				return false;
		}
		if (last < first || last >= WL_MAX_CPUS)
			return false;
		for (; first <= last; first++)
			cpus->bits[first / 8] |= 1 << first % 8;
	} while (*text++ == ',');
	return !text[-1];
}
