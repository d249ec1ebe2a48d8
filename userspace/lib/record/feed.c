// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/feed.h"

int wl_feed_open(struct wl_feed *feed, const struct wl_trace_options *options,
		 struct wl_error *error)
{
	int ret = wl_session_open(&feed->session, options, error);

	for (size_t i = 0; !ret && i < feed->session.cpus.count; i++) {
		struct wl_cpu_reader *reader = wl_vec_add(&feed->readers);

		ret = reader ? wl_cpu_reader_open(reader, &feed->session,
						  feed->session.cpus.items[i], error) :
			       wl_fail_memory(error);
	}
	return ret;
}

int wl_feed_add_rings(struct wl_feed *feed, size_t bytes, struct wl_error *error)
{
	wl_vec_for_each(cpu, &feed->session.cpus) {
		struct wl_ring *ring = wl_vec_add(&feed->rings);

		if (!ring)
			return wl_fail_memory(error);
		*ring = (struct wl_ring){ .cpu = *cpu,
					  .page_size = feed->session.page_size,
					  .layout = feed->session.layout };
		if (wl_ring_init(ring, bytes))
			return wl_fail_memory(error);
	}
	return 0;
}

/* @ts_ns gets the time at which the page begins. */
static int pull(struct wl_feed *feed, size_t index, bool restore, uint64_t *ts_ns,
		struct wl_error *error)
{
	struct wl_ring *ring = &feed->rings.items[index];
	void *page = wl_ring_reserve(ring);
	int ret = wl_cpu_reader_read(&feed->readers.items[index], page, error);
	struct wl_page opened;

	if (ret <= 0)
		return ret;
	if (restore || (wl_page_open(&opened, page, ring->page_size, ring->layout) && opened.lost))
		wl_markers_restore(&feed->markers, ring->cpu, page);
	wl_ring_push(ring);
	*ts_ns = wl_load(page, sizeof(*ts_ns), false);
	return 1;
}

int wl_feed_pull(struct wl_feed *feed, size_t index, struct wl_error *error)
{
	return pull(feed, index, false, &(uint64_t){ 0 }, error);
}

int wl_feed_drain(struct wl_feed *feed, uint64_t to_ns, struct wl_error *error)
{
	for (size_t i = 0; i < feed->rings.count; i++) {
		uint64_t ts_ns = 0;
		int ret;

		while ((ret = pull(feed, i, true, &ts_ns, error)) > 0 && ts_ns <= to_ns)
			continue;
		if (ret < 0)
			return ret;
	}
	return 0;
}

void wl_feed_stop(struct wl_feed *feed)
{
	wl_markers_stop(&feed->markers);
	wl_session_stop(&feed->session);
}

void wl_feed_close(struct wl_feed *feed, struct wl_notes *warnings)
{
	struct wl_error error;

	wl_markers_stop(&feed->markers);
	wl_markers_free(&feed->markers);
	wl_vec_for_each(reader, &feed->readers)
		wl_cpu_reader_close(reader);
	wl_vec_free(&feed->readers);
	wl_vec_for_each(ring, &feed->rings)
		wl_ring_free(ring);
	wl_vec_free(&feed->rings);
	if (wl_session_close(&feed->session, &error))
		wl_note(warnings, "%s", error.text);
}

uint64_t wl_feed_whole_since(const struct wl_feed *feed, uint64_t ts_ns)
{
	uint64_t latest_ns = 0;

	wl_vec_for_each(ring, &feed->rings) {
		uint64_t since_ns = wl_ring_whole_since(ring, ts_ns);

		latest_ns = WL_MAX(latest_ns, since_ns);
	}
	return latest_ns;
}

uint64_t wl_feed_time_within(const struct wl_feed *feed, size_t bytes)
{
	uint64_t latest_ns = 0;

	wl_vec_for_each(ring, &feed->rings) {
		uint64_t ts_ns = wl_ring_time_within(ring, bytes);

		latest_ns = WL_MAX(latest_ns, ts_ns);
	}
	return latest_ns;
}
