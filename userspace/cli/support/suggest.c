// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/suggest.h"

#include <string.h>

#include "base/text.h"

#define LONGEST_WORD 32

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];

	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			size_t *best = &cost[i][j];

			*best = i + j;
			if (!i || !j)
				continue;
			*best = WL_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
			*best = WL_MIN(*best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				*best = WL_MIN(*best, cost[i - 2][j - 2] + 1);
		}
	}
	return cost[a_length][b_length];
}

void suggestion_consider(struct suggestion *suggestion, const char *known)
{
	size_t length = strlen(suggestion->typed), distance = 1;

	if (!length || length > LONGEST_WORD || strlen(known) > LONGEST_WORD)
		return;
	if (length < 3 || !wl_starts_with(known, suggestion->typed))
		distance = edit_distance(suggestion->typed, length, known, strlen(known));
	if (distance > (length + 1) / 3 || (suggestion->best && distance >= suggestion->distance))
		return;
	suggestion->best = known;
	suggestion->distance = distance;
}
