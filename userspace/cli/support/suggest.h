/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the known word that a mistyped one was meant to be. */
#ifndef CLI_SUGGEST_H
#define CLI_SUGGEST_H

#include <stddef.h>

struct suggestion {
	const char *typed;
	const char *best; /* NULL while nothing is near enough */
	size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *known);

#endif
