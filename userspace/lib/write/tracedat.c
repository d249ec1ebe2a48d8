// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The layout is that of trace-cmd.dat.v7(5). All that describes the events comes before them, so
 * that a file which was cut short still says what it holds.
 */
#include "write/tracedat.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <zstd.h>

/* A reader holds a chunk for each CPU. */
#define CHUNK_BYTES (64 << 10)
/* Readers limit the size of one option. */
#define FACTS_OPTION_BYTES (1 << 20)
#define ZSTD_LEVEL 1
#define SECTION_HEADER_BYTES 16
#define SECTION_COMPRESSED 1

/* Of options, and of the sections that they point to. */
enum id {
	ID_OPTIONS = 0, /* as an option, the last one, which points to further options */
	ID_CPU_STATS = 2,
	ID_BUFFER = 3,
	ID_CLOCK = 4,
	ID_UNAME = 5,
	ID_CPU_COUNT = 8,
	ID_STRINGS = 15,
	ID_HEADERS = 16,
	ID_FTRACE_FORMATS = 17,
	ID_FORMATS = 18,
	ID_KALLSYMS = 19,
	ID_PRINTK_FORMATS = 20,
	ID_CMDLINES = 21,
	ID_FACTS = 0x574c,
};

struct bytes {
	char *data;
	size_t size, capacity;
};

/* The first failure stays in @ret, and turns the steps after it into nothing. */
struct writer {
	const struct wl_tracedat *file;
	wl_write_fn write;
	void *context;
	struct wl_error *error;
	int ret;
	uint64_t offset;
	uint64_t link_offset; /* of the field that points to the next options */
	ZSTD_CCtx *zstd;
	struct bytes body, packed, options;
};

static char *grow(struct writer *writer, struct bytes *bytes, size_t size)
{
	if (writer->ret)
		return NULL;
	if (!bytes->data || size > bytes->capacity - bytes->size) {
		size_t capacity = 2 * bytes->capacity + size + 1;
		char *data = realloc(bytes->data, capacity);

		if (!data) {
			writer->ret = wl_fail_memory(writer->error);
			return NULL;
		}
		bytes->data = data;
		bytes->capacity = capacity;
	}
	bytes->size += size;
	return bytes->data + bytes->size - size;
}

static void put(struct writer *writer, struct bytes *bytes, const void *data, size_t size)
{
	char *room = grow(writer, bytes, size);

	if (room && size)
		memcpy(room, data, size);
}

#define put_number(writer, bytes, type, value) put(writer, bytes, &(type){ value }, sizeof(type))

static void add_string(struct writer *writer, const char *text)
{
	put(writer, &writer->body, text, strlen(text) + 1);
}

static void add_u32(struct writer *writer, size_t value)
{
	put_number(writer, &writer->body, uint32_t, (uint32_t)value);
}

static void add_u64(struct writer *writer, uint64_t value)
{
	put_number(writer, &writer->body, uint64_t, value);
}

static void add_sized_text(struct writer *writer, const char *text, size_t size_bytes)
{
	size_t length = text ? strlen(text) : 0;

	if (size_bytes == sizeof(uint32_t))
		add_u32(writer, length);
	else
		add_u64(writer, length);
	put(writer, &writer->body, text, length);
}

static void write_at(struct writer *writer, const void *data, size_t size, uint64_t offset)
{
	if (!writer->ret)
		writer->ret = writer->write(writer->context, data, size, offset, writer->error);
}

static void flush(struct writer *writer, struct bytes *bytes)
{
	write_at(writer, bytes->data, bytes->size, writer->offset);
	writer->offset += bytes->size;
	bytes->size = 0;
}

/* Turns the body into a block: its two sizes, then its compressed bytes. */
static void pack(struct writer *writer)
{
	uint32_t sizes[2] = { 0, (uint32_t)writer->body.size };
	size_t bound = ZSTD_compressBound(writer->body.size), size;
	char *room = grow(writer, &writer->packed, sizeof(sizes) + bound);

	if (!room)
		return;
	size = ZSTD_compress2(writer->zstd, room + sizeof(sizes), bound, writer->body.data,
			      writer->body.size);
	if (ZSTD_isError(size)) {
		writer->ret = wl_fail(writer->error, EIO, "cannot compress the recording: %s",
				      ZSTD_getErrorName(size));
		return;
	}
	sizes[0] = (uint32_t)size;
	memcpy(room, sizes, sizeof(sizes));
	writer->packed.size = sizeof(sizes) + size;
	writer->body.size = 0;
}

/* Every section has the first string as its description. */
static void write_section_header(struct writer *writer, enum id id, uint16_t flags, uint64_t size,
				 uint64_t offset)
{
	const struct {
		uint16_t id, flags;
		uint32_t description;
		uint64_t size;
	} header = { id, flags, 0, size };

	write_at(writer, &header, SECTION_HEADER_BYTES, offset);
}

static void write_section(struct writer *writer, enum id id, uint16_t flags, struct bytes *bytes)
{
	write_section_header(writer, id, flags, bytes->size, writer->offset);
	writer->offset += SECTION_HEADER_BYTES;
	flush(writer, bytes);
}

static void end_option(struct writer *writer, enum id id)
{
	put_number(writer, &writer->options, uint16_t, id);
	put_number(writer, &writer->options, uint32_t, (uint32_t)writer->body.size);
	put(writer, &writer->options, writer->body.data, writer->body.size);
	writer->body.size = 0;
}

static void end_section(struct writer *writer, enum id id)
{
	uint64_t offset = writer->offset;

	pack(writer);
	write_section(writer, id, SECTION_COMPRESSED, &writer->packed);
	add_u64(writer, offset);
	end_option(writer, id);
}

static void write_options(struct writer *writer)
{
	uint64_t offset = writer->offset;

	add_u64(writer, 0);
	end_option(writer, ID_OPTIONS);
	write_section(writer, ID_OPTIONS, 0, &writer->options);
	write_at(writer, &offset, sizeof(offset), writer->link_offset);
	writer->link_offset = writer->offset - sizeof(offset);
}

static void write_start(struct writer *writer)
{
	add_string(writer, "\027\010\104tracing7");
	put_number(writer, &writer->body, uint8_t, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	put_number(writer, &writer->body, uint8_t, (uint8_t)writer->file->long_size);
	add_u32(writer, writer->file->page_size);
	add_string(writer, "zstd");
	add_string(writer, ZSTD_versionString());
	writer->link_offset = writer->body.size;
	add_u64(writer, 0);
	flush(writer, &writer->body);
}

/* How many formats, from @first on, belong to its system. */
static size_t system_length(const struct wl_tracedat *file, size_t first)
{
	size_t end = first;

	while (end < file->format_count &&
	       !strcmp(file->formats[end].system, file->formats[first].system))
		end++;
	return end - first;
}

static void add_formats(struct writer *writer, size_t first, size_t count)
{
	add_u32(writer, count);
	for (size_t i = first; i < first + count; i++)
		add_sized_text(writer, writer->file->formats[i].text, sizeof(uint64_t));
}

static void write_formats(struct writer *writer)
{
	const struct wl_tracedat *file = writer->file;
	bool has_own = file->format_count && !strcmp(file->formats[0].system, "ftrace");
	size_t own = has_own ? system_length(file, 0) : 0, systems = 0;

	add_formats(writer, 0, own);
	end_section(writer, ID_FTRACE_FORMATS);
	for (size_t i = own; i < file->format_count; i += system_length(file, i))
		systems++;
	add_u32(writer, systems);
	for (size_t i = own; i < file->format_count; i += system_length(file, i)) {
		add_string(writer, file->formats[i].system);
		add_formats(writer, i, system_length(file, i));
	}
	end_section(writer, ID_FORMATS);
}

static void write_descriptions(struct writer *writer)
{
	const struct wl_tracedat *file = writer->file;

	add_string(writer, "header_page");
	add_sized_text(writer, file->header_page, sizeof(uint64_t));
	add_string(writer, "header_event");
	add_sized_text(writer, file->header_event, sizeof(uint64_t));
	end_section(writer, ID_HEADERS);
	write_formats(writer);
	add_sized_text(writer, file->kallsyms, sizeof(uint32_t));
	end_section(writer, ID_KALLSYMS);
	add_sized_text(writer, file->printk_formats, sizeof(uint32_t));
	end_section(writer, ID_PRINTK_FORMATS);
	add_sized_text(writer, file->cmdlines, sizeof(uint64_t));
	end_section(writer, ID_CMDLINES);
}

static void add_stats_options(struct writer *writer, const struct wl_tracedat_buffer *buffer)
{
	for (size_t i = 0; i < buffer->cpu_count; i++) {
		char label[32];

		if (!buffer->cpus[i].stats)
			continue;
		snprintf(label, sizeof(label), "CPU: %d\n", buffer->cpus[i].cpu);
		put(writer, &writer->body, label, strlen(label));
		add_string(writer, buffer->cpus[i].stats);
		end_option(writer, ID_CPU_STATS);
	}
}

static void add_options(struct writer *writer)
{
	const struct wl_tracedat *file = writer->file;
	char clock[64];

	add_u32(writer, (size_t)file->cpu_count);
	end_option(writer, ID_CPU_COUNT);
	snprintf(clock, sizeof(clock), "[%s]\n", file->clock);
	add_string(writer, clock);
	end_option(writer, ID_CLOCK);
	add_string(writer, file->uname ? file->uname : "");
	end_option(writer, ID_UNAME);
	if (file->buffer_count)
		add_stats_options(writer, &file->buffers[0]);
	for (size_t i = 0; i < file->fact_count; i++) {
		put(writer, &writer->body, file->facts[i].key, strlen(file->facts[i].key));
		put(writer, &writer->body, "=", 1);
		add_string(writer, file->facts[i].value);
		if (writer->body.size > FACTS_OPTION_BYTES)
			end_option(writer, ID_FACTS);
	}
	end_option(writer, ID_FACTS);
}

/* Returns whether there was anything to write. */
static bool write_chunk(struct writer *writer, const struct wl_tracedat_cpu *cpu)
{
	size_t wanted = WL_MAX(CHUNK_BYTES, writer->file->page_size);
	char *room = grow(writer, &writer->body, wanted);
	ssize_t size = room ? cpu->read(cpu->context, room, wanted, writer->error) : 0;

	if (size < 0)
		writer->ret = (int)size;
	writer->body.size = (size_t)WL_MAX(size, 0);
	if (size <= 0)
		return false;
	pack(writer);
	flush(writer, &writer->packed);
	return true;
}

/* As in trace-cmd's files, the size in @table leaves out the count that precedes the chunks. */
static uint32_t write_cpu(struct writer *writer, const struct wl_tracedat_cpu *cpu,
			  struct bytes *table)
{
	uint64_t start = writer->offset;
	uint32_t chunks = 0;

	writer->offset += sizeof(chunks);
	while (write_chunk(writer, cpu))
		chunks++;
	if (!chunks) {
		writer->offset = start;
		return 0;
	}
	write_at(writer, &chunks, sizeof(chunks), start);
	put_number(writer, table, uint32_t, (uint32_t)cpu->cpu);
	put_number(writer, table, uint64_t, start);
	put_number(writer, table, uint64_t, writer->offset - start - sizeof(chunks));
	return 1;
}

static void write_buffer(struct writer *writer, const struct wl_tracedat_buffer *buffer)
{
	uint64_t start = writer->offset;
	struct bytes table = { 0 };
	size_t used_cpus = 0;

	writer->offset += SECTION_HEADER_BYTES;
	for (size_t i = 0; i < buffer->cpu_count; i++)
		used_cpus += write_cpu(writer, &buffer->cpus[i], &table);
	write_section_header(writer, ID_BUFFER, SECTION_COMPRESSED,
			     writer->offset - start - SECTION_HEADER_BYTES, start);
	add_u64(writer, start);
	add_string(writer, buffer->name);
	add_string(writer, writer->file->clock);
	add_u32(writer, writer->file->page_size);
	add_u32(writer, used_cpus);
	put(writer, &writer->body, table.data, table.size);
	end_option(writer, ID_BUFFER);
	free(table.data);
}

int wl_tracedat_write(const struct wl_tracedat *file, wl_write_fn write, void *context,
		      struct wl_error *error)
{
	struct writer writer = { .file = file, .write = write, .context = context, .error = error };

	writer.zstd = ZSTD_createCCtx();
	if (!writer.zstd)
		return wl_fail_memory(error);
	ZSTD_CCtx_setParameter(writer.zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	/* The format has no check of its own, and a changed byte would give a wrong answer. */
	ZSTD_CCtx_setParameter(writer.zstd, ZSTD_c_checksumFlag, 1);
	write_start(&writer);
	add_string(&writer, "whylate");
	write_section(&writer, ID_STRINGS, 0, &writer.body);
	write_descriptions(&writer);
	add_options(&writer);
	write_options(&writer);
	for (size_t i = 0; i < file->buffer_count; i++)
		write_buffer(&writer, &file->buffers[i]);
	write_options(&writer);
	ZSTD_freeCCtx(writer.zstd);
	free(writer.body.data);
	free(writer.packed.data);
	free(writer.options.data);
	return writer.ret;
}
