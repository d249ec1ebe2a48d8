// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/explain_text.h"

#include <inttypes.h>

#include "render/advice.h"
#include "render/asides.h"
#include "render/window_text.h"
#include "state/thresholds.h"
#include "support/wrap.h"

#define SHOWN_FINDINGS 3
/* A finding whose worst window is shorter than this share of the first is not worth a line. */
#define FINDING_PERCENT 10

static int count_notable(const struct wl_window *windows, size_t count, uint64_t floor_ns,
			 struct wl_findings *findings, size_t *total)
{
	for (size_t i = 0; i < count; i++) {
		struct wl_finding finding = wl_finding_of(&windows[i]);

		if (windows[i].duration_ns < floor_ns || wl_window_is_ordinary(&windows[i]) ||
		    wl_window_is_mostly_tracer(&windows[i]))
			continue;
		if (!wl_findings_add(findings, &finding))
			return -1;
		++*total;
	}
	return 0;
}

/* Tells a pattern from an accident, among the windows that stand out. */
static void print_findings(const struct wl_explanation *explanation)
{
	uint64_t floor_ns = explanation->windows.items->duration_ns / 100 * FINDING_PERCENT;
	struct wl_findings findings = { 0 };
	size_t total = 0;

	if (!count_notable(explanation->windows.items, explanation->windows.count, floor_ns,
			   &findings, &total) &&
	    !count_notable(explanation->runners_up.items, explanation->runners_up.count, floor_ns,
			   &findings, &total) &&
	    total > 1) {
		wl_findings_sort(&findings);
		putchar('\n');
		for (size_t i = 0; i < WL_MIN(findings.list.count, SHOWN_FINDINGS); i++) {
			const struct wl_finding *finding = &findings.list.items[i];

			printf("  %2" PRIu64 " of the %zu worst, up to %7s: %s\n", finding->count,
			       total, show_duration(finding->max_ns).text,
			       describe_finding(finding).text);
		}
	}
	wl_findings_free(&findings);
}

static void print_machine(const struct wl_trace *trace)
{
	static const char *const facts[][2] = { { WL_FACT_KERNEL, "Linux" },
						{ WL_FACT_PREEMPTION, "preemption" },
						{ WL_FACT_CLOCKSOURCE, "clocksource" },
						{ WL_FACT_GOVERNOR, "governor" },
						{ WL_FACT_MECHANISM, "calls by" } };
	char word[sizeof(struct shown) + 16];
	struct wrap wrap = { 0 };

	if (!wl_trace_fact(trace, WL_FACT_KERNEL))
		return;
	printf("\n%s", style(STYLE_DIM));
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++) {
		const char *value = wl_trace_fact(trace, facts[i][0]);

		if (!value)
			continue;
		snprintf(word, sizeof(word), "%s %s", facts[i][1], show_text(value).text);
		wrap_word(&wrap, ", ", word);
	}
	printf("%s\n", style(STYLE_PLAIN));
}

/* @context says whether anything has been printed. */
static void print_paragraph(const char *text, void *context)
{
	bool *follows = context;

	if (*follows)
		putchar('\n');
	*follows = true;
	wrap_text(0, text);
}

void report_print(const struct report *report)
{
	const struct wl_explanation *explanation = report->explanation;
	bool follows = false, notable = !is_nothing_notable(report);

	say_preface(report, print_paragraph, &follows);
	for (size_t i = 0; i < explanation->windows.count && (notable || report->options->top > 1);
	     i++) {
		if (follows)
			putchar('\n');
		follows = true;
		print_window(report->input->trace, &explanation->windows.items[i]);
		if (!i && notable)
			print_advice(report, explanation->windows.items);
	}
	if (explanation->windows.count && notable && report->options->at_ns == WL_UNKNOWN)
		print_findings(explanation);
	say_asides(report, print_paragraph, &follows);
	print_machine(report->input->trace);
}
