/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Parses a command line from a table, which also gives the text of --help. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "support/command.h"
#include "support/values.h"

#define MAX_WORDS 1024

struct words {
	const char *items[MAX_WORDS];
	size_t count;
};

enum option_type {
	OPTION_FLAG,	/* bool */
	OPTION_STRING,	/* const char * */
	OPTION_WORDS,	/* struct words: the option may repeat */
	OPTION_TIME,	/* uint64_t nanoseconds */
	OPTION_SECONDS, /* uint64_t nanoseconds */
	OPTION_SIZE,	/* uint64_t bytes */
	OPTION_COUNT,	/* uint64_t */
	OPTION_CPUS,	/* struct cpu_list */
	OPTION_CHOICE,	/* int: the index of the value among those of @value, "a|b|c" */
};

/* A table ends with an entry that has no name. */
struct option_spec {
	const char *name;
	enum option_type type;
	void *target;
	const char *value; /* what --help calls the value */
	const char *help;
	char letter;
};

/* clang-format off */
#define OPTION(name_, type_, target_, value_, help_) \
	{ .name = (name_),                           \
	  .type = (type_),                           \
	  .target = (target_),                       \
	  .value = (value_),                         \
	  .help = (help_) }
/* clang-format on */

struct operands {
	struct words words; /* those before any "--" */
	char **rest;	    /* those after it, ending with NULL; NULL if there are none */
};

/* Exits on wrong usage, and after --help. */
void parse_options(const struct command *command, const struct option_spec *options, int argc,
		   char **argv, struct operands *operands);

#endif
