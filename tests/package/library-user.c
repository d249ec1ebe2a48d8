// SPDX-License-Identifier: GPL-2.0-or-later
/* What whylate.h promises beyond the example. Takes a whole trace and one that lost events. */
#include <assert.h>
#include <errno.h>
#include <string.h>
#include <whylate.h>

static int explain(const char *path, const void *options, struct whylate_report **report)
{
	return whylate_explain(path, options, report, NULL, 0);
}

static void check_options(const char *path)
{
	struct {
		struct whylate_options known;
		uint64_t added;
	} later = { .known = { .size = sizeof(later), .top = 2 } };
	struct whylate_report *report;

	assert(explain(path, &later, &report) == 0);
	assert(whylate_window_at(report, 1) && !whylate_window_at(report, 2));
	whylate_free(report);
	later.added = 1;
	assert(explain(path, &later, &report) == -EOPNOTSUPP && !report);
	later.known.size = sizeof(later.known);
	later.known.flags = 1u << 31;
	assert(explain(path, &later, &report) == -EOPNOTSUPP);
	later.known.size = 0;
	assert(explain(path, &later, &report) == -EINVAL);
}

int main(int argc, char **argv)
{
	struct whylate_report *whole, *lossy, *none;
	char message[5];

	assert(argc == 3);
	check_options(argv[1]);
	assert(explain(argv[1], NULL, &whole) == 0 && explain(argv[2], NULL, &lossy) == 0);
	assert(whylate_is_complete(whole) && !whylate_window_at(whole, 1));
	assert(!whylate_is_complete(lossy) && whylate_warning_at(lossy, 0));
	whylate_free(lossy);
	assert(!strcmp(whylate_cause_at(whylate_window_at(whole, 0), 0)->comm, "flusher"));
	whylate_free(whole);
	assert(whylate_explain("none.dat", NULL, &none, message, sizeof(message)) == -ENOENT);
	assert(strlen(message) == sizeof(message) - 1);
	whylate_free(none);
	return 0;
}
