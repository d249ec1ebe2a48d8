/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The program's commands: one file each. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

enum exit_status {
	EXIT_DONE = 0,
	EXIT_OVER_MAX = 1,
	EXIT_FAILED = 2,
	EXIT_PARTIAL = 3,
};

struct command {
	const char *name;
	const char *summary;	 /* one line, for the list of commands */
	const char *operands;	 /* what follows the options in the synopsis */
	const char *description; /* whole lines */
	const char *examples;	 /* whole lines */
	/* argv[0] is the command's name. Returns an exit status. */
	int (*run)(int argc, char **argv);
};

extern const struct command command_check;
extern const struct command command_count;
extern const struct command command_diff;
extern const struct command command_explain;
extern const struct command command_export;
extern const struct command command_latency;
extern const struct command command_stream;
extern const struct command command_record;
extern const struct command command_sleep;
extern const struct command command_watch;

/* whylate [record options] -- COMMAND. argv[0] is the program's name. */
int record_and_explain(int argc, char **argv);

#endif
