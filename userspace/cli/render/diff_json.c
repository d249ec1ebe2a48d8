// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/diff.h"
#include "render/explain_json.h"

static const char *const side_keys[WL_SIDES] = { "before", "after" };

static void write_judgement(struct json *json, const struct wl_judgement *judgement)
{
	json_string(json, "change", wl_change_name(judgement->change));
	json_bool(json, "conclusive", judgement->conclusive);
	if (judgement->needed)
		json_uint(json, "needed_waits", judgement->needed);
}

static void write_figures(struct json *json, const char *key, const struct wl_task_figures *figures)
{
	if (!figures->present) {
		json_string(json, key, NULL);
		return;
	}
	json_object(json, key);
	json_uint(json, "waits", figures->lengths.count);
	json_uint(json, "p50_ns", wl_histogram_percentile(&figures->lengths, 50));
	json_uint(json, "p99_ns", wl_histogram_percentile(&figures->lengths, 99));
	json_uint(json, "max_delay_ns", figures->max_ns);
	if (figures->open_ns)
		json_uint(json, "open_delay_ns", figures->open_ns);
	json_object_end(json);
}

static void write_counts(struct json *json, const char *key, const struct wl_finding *finding)
{
	if (!finding) {
		json_string(json, key, NULL);
		return;
	}
	json_object(json, key);
	json_uint(json, "count", finding->count);
	json_uint(json, "max_ns", finding->max_ns);
	json_object_end(json);
}

void diff_write_json(const struct wl_diff *diff, const struct wl_notes *warnings)
{
	struct json json = { .out = stdout };

	json_document(&json, NULL, warnings);
	json_array(&json, "tasks");
	wl_vec_for_each(task, &diff->tasks) {
		json_object(&json, NULL);
		json_string(&json, "comm", task->comm);
		for (enum wl_side side = 0; side < WL_SIDES; side++)
			write_figures(&json, side_keys[side], &task->sides[side]);
		write_judgement(&json, &task->judgement);
		json_object_end(&json);
	}
	json_array_end(&json);
	json_array(&json, "findings");
	wl_vec_for_each(row, &diff->findings) {
		json_object(&json, NULL);
		json_finding_members(&json, wl_diff_finding(row));
		for (enum wl_side side = 0; side < WL_SIDES; side++)
			write_counts(&json, side_keys[side], row->sides[side]);
		write_judgement(&json, &row->judgement);
		json_object_end(&json);
	}
	json_array_end(&json);
	json_object_end(&json);
}
