/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prints words to standard output, breaking lines between them. */
#ifndef CLI_WRAP_H
#define CLI_WRAP_H

#define WRAP_COLUMNS 100

struct wrap {
	int indent; /* of every line */
	int column; /* 0 before the first word */
};

/* @separator ends the line or stands before @word, unless that is the first. */
void wrap_word(struct wrap *wrap, const char *separator, const char *word);
void wrap_end(struct wrap *wrap);
/* A whole paragraph. */
void wrap_text(int indent, const char *text);

#endif
