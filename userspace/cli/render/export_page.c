// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/export_page.h"

#include <errno.h>

#include "render/export_data.h"

/* What the data may take of a page that stays under 1 MB, for every ten windows. */
#define DATA_BYTES 880000
#define WINDOWS_IN_BUDGET 10
/* By then there is nothing left to merge. */
#define MAX_COARSENESS 10

/* report.mk has the dependencies. */
#define REPORT_FILE(name) ".incbin \"userspace/report/" name "\"\n"
#define EMBED(symbol, files)                                                              \
	__asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol \
		":\n" files ".byte 0\n.popsection");                                      \
	extern const char symbol[] /* NOLINT(bugprone-macro-parentheses) */

/* clang-format off */
EMBED(page_style, REPORT_FILE("page.css"));
EMBED(page_script,
      REPORT_FILE("dom.js")
      REPORT_FILE("data.js")
      REPORT_FILE("address.js")
      REPORT_FILE("gestures.js")
      REPORT_FILE("chart.js")
      REPORT_FILE("calls.js")
      REPORT_FILE("timeline.js")
      REPORT_FILE("window.js")
      REPORT_FILE("overview.js")
      REPORT_FILE("search.js")
      REPORT_FILE("sleeps.js")
      REPORT_FILE("main.js"));
/* clang-format on */

void export_page_begin(FILE *out)
{
	fprintf(out,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<title>whylate</title>\n<style>\n%s</style>\n<body>\n"
		"<noscript>This page is drawn by the script that it holds. Allow it, or run "
		"<code>whylate explain</code> on the trace.</noscript>\n",
		page_style);
}

void export_page_end(FILE *out)
{
	fprintf(out, "<script>\n%s</script>\n</html>\n", page_script);
}

/* Writes the finest data that fits in @room bytes. Returns 0 or -ENOMEM. */
static int write_data(FILE *out, const struct page *page, size_t room, bool alone)
{
	for (unsigned int coarseness = 0;; coarseness++) {
		char *data = NULL;
		size_t size = 0;
		FILE *draft = open_memstream(&data, &size);
		bool failed = !draft || page_data(draft, page, coarseness) || ferror(draft), fits;

		failed |= draft && fclose(draft);
		fits = size <= room || coarseness == MAX_COARSENESS;
		if (fits && !failed)
			fprintf(out, "<script %s type=\"application/json\">\n%s</script>\n",
				alone ? "id=\"data\"" : "class=\"data\"", data);
		free(data);
		if (fits || failed)
			return failed ? -ENOMEM : 0;
	}
}

static int gather(struct page *page, struct input *input, struct wl_error *error)
{
	const struct wl_explanation *explanation = page->report->explanation;
	int ret = wl_histories_find(input->trace, explanation, &page->report->options->ranking,
				    &page->histories, error);

	if (!ret)
		ret = wl_surroundings_find(input->trace, explanation, page->surroundings, error);
	if (!ret && explanation->has_stacks)
		ret = wl_sleeps_find(input->trace, &input->selection, &page->sleeps, error);
	return ret;
}

int export_page_add(FILE *out, struct input *input, const struct wl_explain_options *options,
		    const struct wl_explanation *explanation, size_t traces, struct wl_error *error)
{
	size_t count = explanation->windows.count;
	size_t room = WL_MAX(DATA_BYTES / WL_MIN(traces, WINDOWS_IN_BUDGET),
			     DATA_BYTES / WINDOWS_IN_BUDGET * count);
	struct wl_findings findings = { 0 };
	const struct report report = { input, options, explanation, &findings, -1 };
	struct page page = { .report = &report,
			     .surroundings = calloc(count + 1, sizeof(*page.surroundings)) };
	int ret;

	if (!page.surroundings || wl_findings_collect(&findings, explanation))
		ret = wl_fail_memory(error);
	else
		ret = gather(&page, input, error);
	if (!ret && write_data(out, &page, room, traces == 1))
		ret = wl_fail_memory(error);
	for (size_t i = 0; page.surroundings && i < count; i++)
		wl_surroundings_free(&page.surroundings[i]);
	free(page.surroundings);
	wl_sleeps_free(&page.sleeps);
	wl_histories_free(&page.histories);
	wl_findings_free(&findings);
	return ret;
}
