/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the commands that read traces share: their files, their tasks and their ending. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "support/choice.h"

#define DEFAULT_FILE "whylate.dat"

struct input {
	struct operands files;
	struct task_choice choice;
	const char *kallsyms;
	bool same_clock;
	bool only_events; /* the command shows events, and analyses none */

	struct wl_trace *trace;
	struct wl_selection selection; /* from @choice */
};

#define INPUT_OPTIONS(input)                                                     \
	TASK_OPTIONS(&(input)->choice),                                          \
		OPTION("kallsyms", OPTION_STRING, &(input)->kallsyms, "FILE",    \
		       "the traced kernel's symbols, for a file that has none"), \
		OPTION("same-clock", OPTION_FLAG, &(input)->same_clock, NULL,    \
		       "merge files that do not name their clock")

#define JSON_OPTION(flag) OPTION("json", OPTION_FLAG, flag, NULL, "print JSON")

/* Returns an exit status; on failure it has said why. input_close() follows either way. */
int input_open(struct input *input);

/* Prints the trace's warnings and damage, frees all, and returns @status with damage counted. */
int input_close(struct input *input, int status);

#endif
