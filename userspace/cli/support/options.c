// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/options.h"

#include <stdlib.h>
#include <string.h>

#include "support/suggest.h"
#include "support/terminal.h"

#define HELP_COLUMN 26

static void print_option(const struct option_spec *option)
{
	int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");

	width += printf("--%s%s%s", option->name, option->value ? " " : "",
			option->value ? option->value : "");
	if (width > HELP_COLUMN - 2) {
		putchar('\n');
		width = 0;
	}
	printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static void print_help(const struct command *command, const struct option_spec *options)
{
	static const struct option_spec help = { .name = "help",
						 .help = "show this text",
						 .letter = 'h' };

	printf("Usage: whylate %s [options]%s%s\n\n%s\nOptions:\n", command->name,
	       command->operands[0] ? " " : "", command->operands, command->description);
	for (; options->name; options++)
		print_option(options);
	print_option(&help);
	printf("\nExamples:\n%s", command->examples);
}

static void add_word(struct words *words, const char *word)
{
	if (words->count == MAX_WORDS)
		exit(fail("more than %d arguments of one kind, at '%s'", MAX_WORDS, word));
	words->items[words->count++] = word;
}

static bool parse_choice(const char *text, const char *choices, int *index)
{
	for (*index = 0;; ++*index) {
		size_t length = strcspn(choices, "|");

		if (strlen(text) == length && !memcmp(text, choices, length))
			return true;
		if (!choices[length])
			return false;
		choices += length + 1;
	}
}

/* Returns NULL, or what the value should have been. */
static const char *store(const struct option_spec *option, const char *text)
{
	void *target = option->target;

	switch (option->type) {
	case OPTION_FLAG:
		*(bool *)target = true;
		return text ? "no value" : NULL;
	case OPTION_STRING:
		*(const char **)target = text;
		return text[0] ? NULL : option->value;
	case OPTION_WORDS:
		add_word(target, text);
		return text[0] ? NULL : option->value;
	case OPTION_TIME:
		return parse_time(text, target) ? NULL : "a time such as 200us, 1.5ms, 10s or 2h";
	case OPTION_SECONDS:
		return parse_seconds(text, target) ? NULL : "a trace timestamp such as 2.700688";
	case OPTION_SIZE:
		return parse_size(text, target) ? NULL : "a size such as 512K or 16M";
	case OPTION_COUNT:
		return parse_count(text, target) ? NULL : "a whole number from 1 up";
	case OPTION_CPUS:
		return parse_cpus(text, target) ? NULL : "a list of CPUs such as 0,2-5";
	case OPTION_CHOICE:
		return parse_choice(text, option->value, target) ? NULL : option->value;
	}
	return NULL;
}

/* Abbreviations are not taken: a later option could make a script's ambiguous. */
static const struct option_spec *find_option(const struct command *command,
					     const struct option_spec *options, const char *word,
					     const char **value)
{
	bool is_long = word[1] == '-';
	char name[64];
	struct suggestion suggestion = { .typed = name };
	size_t length = strcspn(word + 2, "=");

	snprintf(name, sizeof(name), "%.*s", (int)length, word + 2);
	if (is_long)
		*value = word[2 + length] ? word + 3 + length : NULL;
	else
		*value = word[2] ? word + 2 : NULL;
	for (; options->name; options++) {
		if (is_long ? !strcmp(name, options->name) : word[1] == options->letter)
			return options;
		suggestion_consider(&suggestion, options->name);
	}
	if (suggestion.best)
		exit(fail("unknown option '%s'; did you mean '--%s'?", word, suggestion.best));
	exit(fail("unknown option '%s'; see `whylate %s --help`", word, command->name));
}

void parse_options(const struct command *command, const struct option_spec *options, int argc,
		   char **argv, struct operands *operands)
{
	operands->words.count = 0;
	operands->rest = NULL;
	for (int i = 1; i < argc; i++) {
		const struct option_spec *option;
		const char *value, *wanted;

		if (!strcmp(argv[i], "--")) {
			operands->rest = i + 1 < argc ? &argv[i + 1] : NULL;
			return;
		}
		if (argv[i][0] != '-' || !argv[i][1]) {
			add_word(&operands->words, argv[i]);
			continue;
		}
		if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h")) {
			print_help(command, options);
			exit(EXIT_DONE);
		}
		option = find_option(command, options, argv[i], &value);
		if (option->type != OPTION_FLAG && !value) {
			if (++i == argc)
				exit(fail("--%s needs a value: %s", option->name, option->value));
			value = argv[i];
		}
		wanted = store(option, value);
		if (wanted)
			exit(fail("--%s takes %s, not '%s'", option->name, wanted, value));
	}
}
