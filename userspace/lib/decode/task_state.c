// SPDX-License-Identifier: LGPL-2.1-or-later
#include "decode/task_state.h"

#include <stdlib.h>

/* Reads each { 0x02, "D" } of sched_switch's __print_flags(). */
void wl_task_states_parse(struct wl_task_states *states, const char *print_format)
{
	for (const char *at = strchr(print_format, '{'); at; at = strchr(at + 1, '{')) {
		char *end;
		uint64_t bit = strtoull(at + 1, &end, 0);

		end += strspn(end, " ,");
		if (!bit || bit > UINT32_MAX || bit & (bit - 1) || end[0] != '"' || !end[1])
			continue;
		states->letters[__builtin_ctzll(bit)] = end[1];
		states->known |= bit;
	}
}

static bool has_letter(const struct wl_task_states *states, uint64_t bits, char letter)
{
	for (; bits; bits &= bits - 1)
		if (states->letters[__builtin_ctzll(bits)] == letter)
			return true;
	return false;
}

char wl_task_state(const struct wl_task_states *states, uint64_t bits, bool *preempted)
{
	uint64_t named = bits & states->known;
	char letter;

	/* The mark of preemption is a bit above all the states. */
	*preempted = states->known && !named && bits > states->known;
	if (!bits || *preempted)
		return 'R';
	if (!named)
		return '?';
	letter = states->letters[__builtin_ctzll(named)];
	/* Before 4.14 the raw state was recorded: "D|N" is an idle sleep, and "x" a dead task. */
	if (letter == 'D' && has_letter(states, named, 'N'))
		return 'I';
	if (letter == 'x')
		return 'X';
	if (letter == 'S')
		return letter;
	return strchr("SDTtXZPI", letter) ? letter : '?';
}
