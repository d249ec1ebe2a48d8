// SPDX-License-Identifier: GPL-2.0-or-later
#include "support/export_folder.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "support/terminal.h"

#define PATTERN "/*.dat"

const char *export_folder_named(const struct operands *operands)
{
	const char *name = operands->words.count ? operands->words.items[0] : NULL;
	size_t count = operands->words.count;
	struct stat status;

	for (char **rest = operands->rest; rest && *rest; rest++, count++)
		name = *rest;
	return count == 1 && strcmp(name, "-") != 0 && !stat(name, &status) &&
			       S_ISDIR(status.st_mode) ?
		       name :
		       NULL;
}

int export_folder_list(const char *folder, glob_t *found, struct operands *operands)
{
	char pattern[2 * (size_t)PATH_MAX + sizeof(PATTERN)], *at = pattern;
	int ret;

	/* The folder exists, so its name is shorter than PATH_MAX. */
	for (const char *in = folder; *in; in++) {
		if (strchr("*?[\\", *in))
			*at++ = '\\';
		*at++ = *in;
	}
	while (at > pattern && at[-1] == '/')
		at--;
	memcpy(at, PATTERN, sizeof(PATTERN));
	ret = glob(pattern, GLOB_ERR, NULL, found);
	if (ret == GLOB_NOMATCH)
		return fail(
			"%s holds no recording (*.dat); `whylate watch` saves one at each catch",
			folder);
	if (ret)
		return fail("cannot read %s: %s", folder, strerror(errno));
	if (found->gl_pathc > MAX_WORDS)
		return fail("%s holds more than %d recordings", folder, MAX_WORDS);
	*operands = (struct operands){ .words.count = found->gl_pathc };
	for (size_t i = 0; i < found->gl_pathc; i++)
		operands->words.items[i] = found->gl_pathv[i];
	return EXIT_DONE;
}
