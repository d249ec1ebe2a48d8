// SPDX-License-Identifier: GPL-2.0-or-later
/* whylate check */
#include "tracefs/check.h"

#include "render/json.h"
#include "support/input.h"
#include "support/terminal.h"
#include "tracefs/instance.h"

static const struct {
	const char *word;
	enum style style;
} statuses[] = {
	[WL_CHECK_OK] = { "ok", STYLE_PLAIN },
	[WL_CHECK_LIMITED] = { "limited", STYLE_BOLD },
	[WL_CHECK_FAILED] = { "failed", STYLE_ALERT },
	[WL_CHECK_UNKNOWN] = { "unknown", STYLE_DIM },
};

static void print_text(const struct wl_check *findings, bool can_record)
{
	printf("%swhylate %s record here.%s\n\n", style(STYLE_BOLD), can_record ? "can" : "cannot",
	       style(STYLE_PLAIN));
	for (const struct wl_check *each = findings; each < findings + WL_CHECKS; each++) {
		printf("  %s%-9s%-13s%s%s\n", style(statuses[each->status].style),
		       statuses[each->status].word, each->name, show_text(each->text).text,
		       style(STYLE_PLAIN));
		if (each->remedy)
			printf("  %22sremedy: %s\n", "", each->remedy);
	}
}

static void print_json(const struct wl_check *findings, bool can_record)
{
	struct json json = { .out = stdout };

	json_document(&json, NULL, &(struct wl_notes){ 0 });
	json_bool(&json, "can_record", can_record);
	json_array(&json, "checks");
	for (const struct wl_check *each = findings; each < findings + WL_CHECKS; each++) {
		json_object(&json, NULL);
		json_string(&json, "name", each->name);
		json_string(&json, "status", statuses[each->status].word);
		json_string(&json, "finding", each->text);
		json_string(&json, "remedy", each->remedy);
		json_object_end(&json);
	}
	json_array_end(&json);
	json_object_end(&json);
}

static int clean_up(void)
{
	struct wl_notes left = { 0 };
	struct wl_error error;
	const char *tracefs;
	int status = EXIT_DONE;

	if (wl_tracefs_find(&tracefs, &error))
		return fail("%s", error.text);
	wl_find_leftovers(true, 0, &left);
	for (size_t i = 0; i < left.count; i++)
		status = fail("%s", left.texts[i]);
	wl_notes_free(&left);
	return status;
}

static int run(int argc, char **argv)
{
	struct wl_check findings[WL_CHECKS];
	bool json = false, clean = false, can_record;
	const struct option_spec table[] = {
		OPTION("clean", OPTION_FLAG, &clean, NULL,
		       "only remove what killed runs have left in tracefs"),
		JSON_OPTION(&json),
		{ 0 },
	};
	struct operands operands;

	parse_options(&command_check, table, argc, argv, &operands);
	if (operands.words.count || operands.rest)
		return fail("check looks at this machine, and takes no file or command");
	if (clean && json)
		return fail("--clean prints nothing, so it takes no --json");
	if (clean)
		return clean_up();
	can_record = wl_check_machine(findings);
	(json ? print_json : print_text)(findings, can_record);
	fflush(stdout);
	for (size_t i = 0; i < WL_CHECKS; i++)
		if (findings[i].status == WL_CHECK_FAILED)
			return fail("%s: %s; %s", findings[i].name, findings[i].text,
				    findings[i].remedy);
	return EXIT_DONE;
}

const struct command command_check = {
	.name = "check",
	.summary = "say what this kernel allows, and the remedy for each lack",
	.operands = "",
	.description =
		"Looks at the running kernel, and without --clean changes nothing. The exit\n"
		"status is 2 if nothing can be recorded. Without root it can see only a part.\n",
	.examples = "  sudo whylate check\n",
	.run = run,
};
