// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the command and runs it. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "support/command.h"
#include "support/suggest.h"
#include "support/terminal.h"

static const struct command *const commands[] = {
	&command_record,  &command_watch, &command_explain,
	&command_latency, &command_diff,  &command_sleep,
	&command_stream,  &command_count, &command_export,
	&command_check,	  NULL,
};

static void print_help(FILE *out)
{
	fputs("whylate: a task ran late; what was the CPU doing meanwhile?\n\n"
	      "Usage: whylate [record options] -- COMMAND...    record, then explain\n"
	      "       whylate NAME [options]\n\n"
	      "Commands:\n",
	      out);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(out, "  %-9s%s\n", (*command)->name, (*command)->summary);
	fputs("\nOptions:\n"
	      "  -h, --help     show this text; `whylate NAME --help` shows a command's\n"
	      "      --version  show the version\n\n"
	      "Examples:\n"
	      "  sudo whylate -- ./player song.flac\n"
	      "  sudo whylate --task audio --threshold 2ms\n"
	      "  whylate explain trace.dat --task audio\n",
	      out);
}

static int run_named(int argc, char **argv)
{
	struct suggestion suggestion = { .typed = argv[0] };

	for (const struct command *const *command = commands; *command; command++) {
		if (!strcmp(argv[0], (*command)->name))
			return (*command)->run(argc, argv);
		suggestion_consider(&suggestion, (*command)->name);
	}
	if (suggestion.best)
		return fail("no command '%s'; did you mean '%s'?", argv[0], suggestion.best);
	return fail("no command '%s'; see `whylate --help`, or record a program with "
		    "`whylate -- %s`",
		    argv[0], argv[0]);
}

static int run(int argc, char **argv)
{
	if (argc < 2) {
		print_help(stderr);
		return EXIT_FAILED;
	}
	if (!strcmp(argv[1], "help") && argc > 2)
		return run_named(2, (char *[]){ argv[2], "--help", NULL });
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		print_help(stdout);
		return EXIT_DONE;
	}
	if (!strcmp(argv[1], "--version")) {
		puts("whylate " WHYLATE_VERSION);
		return EXIT_DONE;
	}
	if (argv[1][0] == '-')
		return record_and_explain(argc, argv);
	return run_named(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	int status = run(argc, argv);

	/* A reader that has seen enough is no failure. */
	if ((fflush(stdout) || ferror(stdout)) && errno != EPIPE)
		return fail("cannot write to standard output: %s", strerror(errno));
	return status;
}
