// SPDX-License-Identifier: GPL-2.0-or-later
/* The schema and the manual have every row of the tables of causes and reasons. */
#include <stdio.h>
#include <string.h>

#include "scenario.h"

/* Whether the file at @path holds @name between @before and @after. */
static void assert_names(const char *path, const char *before, const char *name, const char *after)
{
	FILE *file = fopen(path, "r");
	char *text = NULL, wanted[128];
	size_t size = 0;
	bool found;

	snprintf(wanted, sizeof(wanted), "%s%s%s", before, name, after);
	found = file && getdelim(&text, &size, '\0', file) > 0 && strstr(text, wanted);
	free(text);
	if (file)
		fclose(file);
	if (!found)
		fail_msg("%s lacks %s", path, wanted);
}

static void every_cause_is_documented(void **state)
{
	(void)state;
	for (enum wl_cause cause = 0; cause < WL_CAUSES; cause++) {
		assert_names("docs/schemas/explain.json", "\"", wl_cause_name(cause), "\"");
		assert_names("docs/causes.md", " `", wl_cause_name(cause), "`");
		assert_names("docs/man/whylate-explain.1.scd", "", wl_cause_name(cause), "");
		assert_true(wl_causes[cause].has_culprit || wl_causes[cause].gloss);
	}
}

static void every_reason_is_documented(void **state)
{
	(void)state;
	for (const struct wl_reason *reason = wl_reasons; reason->name; reason++)
		assert_names("docs/causes.md", "`", reason->name, "`");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_cause_is_documented),
		cmocka_unit_test(every_reason_is_documented),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
