// SPDX-License-Identifier: GPL-2.0-or-later
#include "perfdata_builder.h"

#include <linux/perf_event.h>
#include <string.h>
#include <zstd.h>

#define ATTR_BYTES 136
#define WAKING_ID 300
#define PLACE (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)
#define DWARF                                                                  \
	(PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK | \
	 PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

static const uint64_t sample_types[] = {
	[PERF_WAKING] = PLACE | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW,
	[PERF_DWARF] = PLACE | PERF_SAMPLE_RAW | DWARF,
	[PERF_CYCLES] = PLACE | PERF_SAMPLE_IP,
};

static const char waking_format[] =
	"name: sched_waking\nID: 300\nformat:\n"
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
	"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
	"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
	"\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;\n"
	"\tfield:pid_t pid;\toffset:24;\tsize:4;\tsigned:1;\n"
	"\tfield:int prio;\toffset:28;\tsize:4;\tsigned:1;\n"
	"\tfield:int target_cpu;\toffset:32;\tsize:4;\tsigned:1;\n\n"
	"print fmt: \"pid=%d\", REC->pid\n";

static const char page_format[] = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
				  "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
				  "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n";

/* Zeros if @data is NULL. */
static void put(struct perf_bytes *out, const void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		*wl_vec_add(&out->data) = data ? ((const uint8_t *)data)[i] : 0;
}

static void set_number(struct perf_bytes *out, size_t at, uint64_t number, size_t size)
{
	for (size_t i = 0; i < size; i++)
		out->data.items[at + (out->big_endian ? size - 1 - i : i)] = number >> 8 * i;
}

static void put_number(struct perf_bytes *out, uint64_t number, size_t size)
{
	put(out, NULL, size);
	set_number(out, out->data.count - size, number, size);
}

#define PUT_EACH(out, size, ...)                                 \
	do {                                                     \
		const uint64_t numbers[] = { __VA_ARGS__ };      \
		for (size_t n = 0; n < ARRAY_SIZE(numbers); n++) \
			put_number(out, numbers[n], size);       \
	} while (0)

static size_t begin_record(struct perf_bytes *out, uint32_t type)
{
	PUT_EACH(out, 4, type, 0);
	return out->data.count - 8;
}

static void end_record(struct perf_bytes *out, size_t start)
{
	set_number(out, start + 6, out->data.count - start, 2);
}

static struct perf_bytes *records_of(struct perf_builder *builder)
{
	builder->records.big_endian = builder->big_endian;
	return &builder->records;
}

static uint64_t id_of(enum perf_event_kind kind, int cpu)
{
	return 100 * (kind + 1) + cpu;
}

static void put_place(struct perf_bytes *out, int tid, uint64_t ts_ns, int cpu)
{
	PUT_EACH(out, 4, tid, tid);
	put_number(out, ts_ns, 8);
	PUT_EACH(out, 4, cpu, 0);
}

static void put_raw(struct perf_bytes *out, const struct perf_sample *sample)
{
	put_number(out, 36, 4);
	put_number(out, WAKING_ID, 2);
	PUT_EACH(out, 1, 0, 3); /* flags and the preempt count */
	put_number(out, sample->tid, 4);
	put(out, (char[16]){ "woken" }, 16);
	PUT_EACH(out, 4, sample->woken, 120, sample->cpu);
}

static void put_dwarf(struct perf_bytes *out, const struct perf_sample *sample)
{
	PUT_EACH(out, 8, 2, 1000, 7, 100, 8, 200); /* a group of two counts, each with its id */
	PUT_EACH(out, 8, 5, PERF_CONTEXT_KERNEL, PERF_KERNEL_IP, PERF_KERNEL_IP + 1,
		 PERF_CONTEXT_USER, 0x401000);
	put_raw(out, sample);
	PUT_EACH(out, 8, 1, 0x10, 0x20, 0); /* one branch */
	if (sample->kernel_thread)
		PUT_EACH(out, 8, PERF_SAMPLE_REGS_ABI_NONE, 0);
	else
		PUT_EACH(out, 8, PERF_SAMPLE_REGS_ABI_64, 1, 2, 16, 0xaa, 0xbb, 8);
}

void perf_add_sample(struct perf_builder *builder, struct perf_sample sample)
{
	struct perf_bytes *out = records_of(builder);
	size_t start = begin_record(out, PERF_RECORD_SAMPLE);

	put_number(out, id_of(sample.kind, sample.cpu), 8);
	if (sample.kind != PERF_DWARF)
		put_number(out, PERF_KERNEL_IP, 8);
	put_place(out, sample.ns_tid ?: sample.tid, sample.ts_ns, sample.cpu);
	if (sample.kind == PERF_WAKING) {
		put_number(out, 1, 8);
		put_raw(out, &sample);
	} else if (sample.kind == PERF_DWARF) {
		put_dwarf(out, &sample);
	}
	end_record(out, start);
}

static void end_with_id(struct perf_bytes *out, size_t start, uint64_t ts_ns, int cpu)
{
	/* perf gives its totals an id and nothing else. */
	put_place(out, 0, ts_ns, ts_ns ? cpu : 0);
	put_number(out, id_of(PERF_WAKING, cpu), 8);
	end_record(out, start);
}

void perf_add_comm(struct perf_builder *builder, uint64_t ts_ns, int ns_tid, const char *comm)
{
	struct perf_bytes *out = records_of(builder);
	size_t start = begin_record(out, PERF_RECORD_COMM);

	PUT_EACH(out, 4, ns_tid, ns_tid);
	put(out, comm, strlen(comm));
	put(out, NULL, 8 - strlen(comm) % 8);
	end_with_id(out, start, ts_ns, 0);
}

void perf_add_lost(struct perf_builder *builder, uint64_t ts_ns, int cpu, uint64_t count)
{
	struct perf_bytes *out = records_of(builder);
	size_t start = begin_record(out, PERF_RECORD_LOST);

	PUT_EACH(out, 8, id_of(PERF_WAKING, cpu), count);
	end_with_id(out, start, ts_ns, cpu);
}

void perf_add_lost_total(struct perf_builder *builder, int cpu, uint64_t count)
{
	struct perf_bytes *out = records_of(builder);
	size_t start = begin_record(out, PERF_RECORD_LOST_SAMPLES);

	put_number(out, count, 8);
	end_with_id(out, start, 0, cpu);
}

void perf_add_record(struct perf_builder *builder, uint32_t type, size_t size)
{
	struct perf_bytes *out = records_of(builder);
	size_t start = begin_record(out, type);

	put(out, NULL, size);
	end_record(out, start);
}

static void put_attr(struct perf_bytes *out, const struct perf_builder *builder,
		     enum perf_event_kind kind)
{
	/* sample_id_all, use_clockid, write_backward */
	uint64_t bits = 1 << 18 | 1 << 25 | (uint64_t)builder->overwrite << 27, reversed = 0;
	size_t start = out->data.count;

	for (int bit = 0; bit < 64; bit++)
		reversed |= (bits >> bit & 1) << (63 - bit);
	PUT_EACH(out, 4, kind == PERF_CYCLES ? PERF_TYPE_HARDWARE : PERF_TYPE_TRACEPOINT,
		 ATTR_BYTES);
	PUT_EACH(out, 8, kind == PERF_CYCLES ? 0 : WAKING_ID, 1, sample_types[kind],
		 PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED,
		 out->big_endian ? reversed : bits, 0, 0, 0, 0, 0x81);
	PUT_EACH(out, 4, 16, 1); /* the stack's size, and CLOCK_MONOTONIC */
	put(out, NULL, start + ATTR_BYTES - out->data.count);
}

static void put_ids(struct perf_bytes *out, enum perf_event_kind kind)
{
	for (int cpu = 0; cpu < PERF_CPUS; cpu++)
		put_number(out, id_of(kind, cpu), 8);
}

static void put_text(struct perf_bytes *out, const char *text)
{
	put_number(out, strlen(text), 8);
	put(out, text, strlen(text));
}

static void put_tracing_data(struct perf_bytes *out)
{
	put(out, "\027\010\104tracing0.6", 14);
	PUT_EACH(out, 1, out->big_endian, 8);
	put_number(out, 4096, 4);
	put(out, "header_page", 12);
	put_text(out, page_format);
	put(out, "header_event", 13);
	put_text(out, "");
	PUT_EACH(out, 4, 0, 1); /* ftrace's own formats, and systems */
	put(out, "sched", 6);
	put_number(out, 1, 4);
	put_text(out, waking_format);
	PUT_EACH(out, 4, 0, 0); /* kallsyms and printk formats */
	put_text(out, "");
	put(out, NULL, -out->data.count % 8);
}

/* In pieces of a size that makes records straddle them. */
static void put_compressed(struct perf_bytes *out, const struct perf_builder *builder)
{
	ZSTD_CStream *stream = ZSTD_createCStream();

	for (size_t at = 0; at < builder->records.data.count; at += 1001) {
		ZSTD_inBuffer in = { builder->records.data.items + at,
				     WL_MIN(1001, builder->records.data.count - at), 0 };
		uint8_t bytes[2048];
		ZSTD_outBuffer packed = { bytes, sizeof(bytes), 0 };
		size_t start = begin_record(out, builder->compressed_type);

		ZSTD_compressStream2(stream, &packed, &in, ZSTD_e_flush);
		if (builder->compressed_type == 83)
			put_number(out, packed.pos, 8);
		put(out, bytes, packed.pos);
		if (builder->compressed_type == 83)
			put(out, NULL, -packed.pos % 8);
		end_record(out, start);
	}
	ZSTD_freeCStream(stream);
}

static void put_data(struct perf_bytes *out, const struct perf_builder *builder)
{
	size_t start = begin_record(out, 69);

	put_number(out, PERF_CPUS, 8);
	for (int cpu = 0; cpu < PERF_CPUS; cpu++)
		PUT_EACH(out, 8, id_of(PERF_WAKING, cpu), cpu, cpu, builder->per_task ? 10 : -1);
	end_record(out, start);
	if (builder->compressed_type)
		put_compressed(out, builder);
	else
		put(out, builder->records.data.items, builder->records.data.count);
}

static void put_pipe_form(struct perf_bytes *out, const struct perf_builder *builder)
{
	size_t start;

	put_number(out, 16, 8);
	for (int kind = 0; kind < PERF_EVENT_KINDS; kind++) {
		start = begin_record(out, 64);
		put_attr(out, builder, kind);
		put_ids(out, kind);
		end_record(out, start);
	}
	start = begin_record(out, 80);
	put_number(out, 7, 8);
	PUT_EACH(out, 4, PERF_CPUS, PERF_CPUS);
	end_record(out, start);
	start = begin_record(out, 66);
	put(out, NULL, 8);
	end_record(out, start);
	put_tracing_data(out);
	set_number(out, start + 8, out->data.count - start - 16, 4);
	put_data(out, builder);
}

/* Points the section at @at to what was put since @start. */
static void set_section(struct perf_bytes *out, size_t at, size_t start)
{
	set_number(out, at, start, 8);
	set_number(out, at + 8, out->data.count - start, 8);
}

static void put_file_form(struct perf_bytes *out, const struct perf_builder *builder)
{
	size_t start, table;

	/* The features are the tracing data, the host's name and the number of CPUs. */
	PUT_EACH(out, 8, 104, ATTR_BYTES + 16, 0, 0, 0, 0, 0, 0, 1 << 1 | 1 << 3 | 1 << 7, 0, 0, 0);
	for (int kind = 0; kind < PERF_EVENT_KINDS; kind++)
		put_ids(out, kind);
	start = out->data.count;
	for (int kind = 0; kind < PERF_EVENT_KINDS; kind++) {
		put_attr(out, builder, kind);
		PUT_EACH(out, 8, 104 + kind * PERF_CPUS * 8, PERF_CPUS * 8);
	}
	set_section(out, 24, start);
	start = out->data.count;
	put_data(out, builder);
	set_section(out, 40, start);
	table = out->data.count;
	put(out, NULL, 3 * 16);
	put_tracing_data(out);
	set_section(out, table, table + 3 * 16);
	PUT_EACH(out, 4, PERF_CPUS, PERF_CPUS);
	set_section(out, table + 2 * 16, out->data.count - 8);
}

struct perf_bytes perf_finish(struct perf_builder *builder)
{
	struct perf_bytes out = { .big_endian = builder->big_endian };

	put_number(&out, UINT64_C(0x32454c4946524550), 8);
	if (builder->pipe)
		put_pipe_form(&out, builder);
	else
		put_file_form(&out, builder);
	wl_vec_free(&builder->records.data);
	return out;
}
