// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/export_page.h"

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
      REPORT_FILE("chart.js")
      REPORT_FILE("timeline.js")
      REPORT_FILE("window.js")
      REPORT_FILE("delays.js")
      REPORT_FILE("sleeps.js")
      REPORT_FILE("main.js"));
/* clang-format on */

static int write_page(FILE *out, const struct page *page)
{
	int ret;

	fprintf(out,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<title>whylate</title>\n<style>\n%s</style>\n<body>\n"
		"<noscript>This page is drawn by the script that it holds. Allow it, or run "
		"<code>whylate explain</code> on the trace.</noscript>\n"
		"<script id=\"data\" type=\"application/json\">\n",
		page_style);
	ret = export_page_data(out, page);
	fprintf(out, "</script>\n<script>\n%s</script>\n</html>\n", page_script);
	return ret;
}

int export_page(FILE *out, struct input *input, const struct wl_explain_options *options,
		const struct wl_explanation *explanation, struct wl_error *error)
{
	struct page page = { .input = input, .explanation = explanation };
	int ret = wl_histories_find(input->trace, explanation, &options->ranking, &page.histories,
				    error);

	if (!ret && explanation->has_stacks)
		ret = wl_sleeps_find(input->trace, &input->selection, &page.sleeps, error);
	if (!ret && write_page(out, &page))
		ret = wl_fail_memory(error);
	wl_sleeps_free(&page.sleeps);
	wl_histories_free(&page.histories);
	return ret;
}
