// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/wrap.h"

#include <stdio.h>
#include <string.h>

static void put(struct wrap *wrap, const char *separator, const char *word, int length)
{
	int kept = (int)strlen(separator);

	if (wrap->column && wrap->column + kept + length + 2 > WRAP_COLUMNS) {
		printf("%.*s\n", kept - 1, separator);
		wrap->column = 0;
	}
	wrap->column += wrap->column ? printf("%s", separator) : printf("%*s", wrap->indent, "");
	wrap->column += printf("%.*s", length, word);
}

void wrap_word(struct wrap *wrap, const char *separator, const char *word)
{
	put(wrap, separator, word, (int)strlen(word));
}

void wrap_end(struct wrap *wrap)
{
	if (wrap->column)
		putchar('\n');
	wrap->column = 0;
}

void wrap_text(int indent, const char *text)
{
	struct wrap wrap = { .indent = indent };

	for (size_t length; *text; text += length + (text[length] == ' ')) {
		length = strcspn(text, " ");
		put(&wrap, " ", text, (int)length);
	}
	wrap_end(&wrap);
}
