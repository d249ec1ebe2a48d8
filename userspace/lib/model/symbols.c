// SPDX-License-Identifier: LGPL-2.1-or-later
#include "model/symbols.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/intern.h"
#include "base/text.h"
#include "base/vec.h"
#include "model/limits.h"

/* The kernel's KSYM_NAME_LEN is 512. */
#define LINE_SIZE 1024
/* No function is this long: a farther address lies in code that the table does not list. */
#define MAX_FUNCTION_BYTES (UINT64_C(256) * 1024)
/* Addresses that stand for names. No machine has kernel code here. */
#define NAMED_BASE UINT64_C(0x7e00000000000000)
#define CACHE_SLOTS 8192

struct entry {
	struct wl_symbol symbol; /* without a name, it only ends the function before it */
	uint32_t line;
};

struct wl_symbols {
	WL_VEC(struct entry) table;
	size_t functions;
	uint64_t text_start, image_start; /* _stext and _text */
	bool complete;
	char line[LINE_SIZE];
	size_t line_length;
	struct wl_arena arena;
	struct wl_pool names; /* of modules, and of functions given by name */
	struct wl_map by_name;
	struct wl_map unlisted; /* by address: named and unknown functions */
	struct {
		uint64_t address;
		const struct wl_symbol *symbol;
	} cache[CACHE_SLOTS];
};

struct wl_symbols *wl_symbols_new(void)
{
	return calloc(1, sizeof(struct wl_symbols));
}

void wl_symbols_free(struct wl_symbols *symbols)
{
	if (!symbols)
		return;
	wl_vec_free(&symbols->table);
	wl_arena_free(&symbols->arena);
	wl_pool_free(&symbols->names);
	wl_map_free(&symbols->by_name);
	wl_map_free(&symbols->unlisted);
	free(symbols);
}

/* Reads the "[module]" that may follow a name. */
static const char *module_in(struct wl_symbols *symbols, const char *text)
{
	const char *name = strchr(text, '[');

	return name ? wl_intern(&symbols->names, name + 1, strcspn(name + 1, "]")) : NULL;
}

/* Arm's mapping symbols and x86's padding before each function are not functions. */
static bool is_marker(const char *name)
{
	return name[0] == '$' || wl_starts_with(name, "__pfx_") || wl_starts_with(name, "__cfi_");
}

/* strtoull() would take half the time of reading the table. */
static uint64_t read_address(char *text, char **end)
{
	uint64_t address = 0;

	text += strspn(text, " \t");
	if (text[0] == '0' && text[1] == 'x')
		text += 2;
	for (; isxdigit((unsigned char)*text); text++)
		address = address << 4 | (uint64_t)((*text & 0xf) + (*text > '9' ? 9 : 0));
	*end = text;
	return address;
}

static int add_line(struct wl_symbols *symbols, char *line)
{
	uint64_t address;
	struct entry *entry;
	size_t length;
	bool is_code;
	char *at;

	address = read_address(wl_starts_with(line, "\xef\xbb\xbf") ? line + 3 : line, &at);
	if (!address || !isblank((unsigned char)*at))
		return 0;
	at += strspn(at, " \t");
	if (!at[0] || !isblank((unsigned char)at[1]))
		return 0;
	is_code = strchr("tTwW", at[0]);
	at += 1 + strspn(at + 1, " \t");
	length = strcspn(at, " \t\r");
	if (!length || is_marker(at))
		return 0;
	/* The table is in address order but for modules: one end mark per run of data will do. */
	if (!is_code &&
	    (!symbols->table.count || !symbols->table.items[symbols->table.count - 1].symbol.name))
		return 0;
	if (symbols->table.count == WL_MAX_SYMBOLS)
		return -E2BIG;
	entry = wl_vec_add(&symbols->table);
	if (!entry)
		return -ENOMEM;
	entry->symbol.address = address;
	entry->line = symbols->table.count;
	if (!is_code)
		return 0;
	entry->symbol.name = wl_arena_string(&symbols->arena, at, length);
	entry->symbol.module = module_in(symbols, at + length);
	symbols->functions++;
	if (entry->symbol.name && !strcmp(entry->symbol.name, "_stext"))
		symbols->text_start = address;
	if (entry->symbol.name && !strcmp(entry->symbol.name, "_text"))
		symbols->image_start = address;
	return entry->symbol.name ? 0 : -ENOMEM;
}

/* Of several names for one address the kernel prints the first that it lists. */
static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	if (a->symbol.address != b->symbol.address)
		return WL_ORDER(a->symbol.address, b->symbol.address);
	if (!a->symbol.name != !b->symbol.name)
		return a->symbol.name ? -1 : 1;
	return WL_ORDER(a->line, b->line);
}

static void finish_table(struct wl_symbols *symbols)
{
	struct entry *table = symbols->table.items;
	size_t kept = 0, sorted = 1;

	if (!symbols->functions)
		return;
	while (sorted < symbols->table.count &&
	       compare_entries(&table[sorted - 1], &table[sorted]) < 0)
		sorted++;
	if (sorted < symbols->table.count)
		wl_vec_sort(&symbols->table, compare_entries);
	wl_vec_for_each(entry, &symbols->table)
		if (!kept || entry->symbol.address != table[kept - 1].symbol.address)
			table[kept++] = *entry;
	symbols->table.count = kept;
	symbols->complete = true;
	memset(symbols->cache, 0, sizeof(symbols->cache));
}

static int end_line(struct wl_symbols *symbols, struct wl_error *error)
{
	int ret;

	symbols->line[symbols->line_length] = '\0';
	symbols->line_length = 0;
	ret = add_line(symbols, symbols->line);
	if (ret == -E2BIG)
		return wl_fail(error, E2BIG, "more kernel symbols than the limit of %d",
			       WL_MAX_SYMBOLS);
	return ret ? wl_fail_memory(error) : 0;
}

int wl_symbols_feed(struct wl_symbols *symbols, const char *text, size_t length,
		    struct wl_error *error)
{
	int ret = 0;

	if (symbols->complete)
		return 0;
	if (!length) {
		ret = end_line(symbols, error);
		finish_table(symbols);
	}
	while (length && !ret) {
		const char *newline = memchr(text, '\n', length);
		size_t part = newline ? (size_t)(newline - text) : length;
		size_t kept = WL_MIN(part, LINE_SIZE - 1 - symbols->line_length);

		memcpy(symbols->line + symbols->line_length, text, kept);
		symbols->line_length += kept;
		if (!newline)
			break;
		ret = end_line(symbols, error);
		text += part + 1;
		length -= part + 1;
	}
	return ret;
}

size_t wl_symbols_count(const struct wl_symbols *symbols)
{
	return symbols->complete ? symbols->functions : 0;
}

bool wl_symbols_were_missed(const struct wl_symbols *symbols)
{
	return symbols->unlisted.count && !symbols->complete && !symbols->by_name.count;
}

uint64_t wl_symbols_text_start(const struct wl_symbols *symbols)
{
	return symbols->text_start;
}

/* Some architectures do not list _text. The kernel moves by whole steps of at least this. */
#define MIN_KERNEL_STEP (UINT64_C(2) << 20)

bool wl_symbols_move_kernel(struct wl_symbols *symbols, uint64_t text)
{
	uint64_t shift = symbols->image_start ?
				 text - symbols->image_start :
				 text / MIN_KERNEL_STEP * MIN_KERNEL_STEP -
					 symbols->text_start / MIN_KERNEL_STEP * MIN_KERNEL_STEP;
	size_t kept = 0;

	if (!shift || !symbols->complete || !(symbols->image_start || symbols->text_start))
		return true;
	wl_vec_for_each(entry, &symbols->table) {
		entry->symbol.address += shift;
		if (!entry->symbol.module)
			symbols->table.items[kept++] = *entry;
	}
	symbols->table.count = kept;
	symbols->text_start += shift;
	symbols->image_start += symbols->image_start ? shift : 0;
	finish_table(symbols);
	return false;
}

static struct wl_symbol *add_unlisted(struct wl_symbols *symbols, uint64_t address,
				      const char *name)
{
	struct wl_symbol *symbol = wl_arena_zalloc(&symbols->arena, sizeof(*symbol));

	if (!symbol || !name || wl_map_put(&symbols->unlisted, address, symbol))
		return NULL;
	symbol->address = address;
	symbol->name = name;
	return symbol;
}

/* Bare addresses are printed with "0x", or else as all 8 or 16 digits. */
static uint64_t parse_address(const char *text, size_t length)
{
	uint64_t address;
	char *end;

	if (!wl_starts_with(text, "0x") && text[0] != '0' && length != 8 && length != 16)
		return 0;
	address = strtoull(text, &end, 16);
	return end == text + length ? address : 0;
}

uint64_t wl_symbols_address(struct wl_symbols *symbols, const char *text, size_t length)
{
	struct wl_symbol *symbol;
	char copy[LINE_SIZE];
	const char *name;
	uint64_t address;

	wl_copy_text(copy, sizeof(copy), text, length);
	length = strcspn(copy, "+ \t");
	address = parse_address(copy, length);
	if (address)
		return address;
	name = wl_intern(&symbols->names, copy, length);
	symbol = wl_map_get(&symbols->by_name, (uintptr_t)name);
	if (!symbol) {
		symbol = add_unlisted(symbols, NAMED_BASE + symbols->by_name.count, name);
		if (!symbol || wl_map_put(&symbols->by_name, (uintptr_t)name, symbol))
			return 0;
	}
	if (!symbol->module)
		symbol->module = module_in(symbols, copy + length);
	return symbol->address;
}

static const struct wl_symbol *search(const struct wl_symbols *symbols, uint64_t address)
{
	size_t low = 0, high = symbols->complete ? symbols->table.count : 0;
	const struct wl_symbol *symbol;

	if (address - NAMED_BASE < symbols->by_name.count)
		return wl_map_get(&symbols->unlisted, address);
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symbols->table.items[middle].symbol.address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	symbol = &symbols->table.items[low - 1].symbol;
	return symbol->name && address - symbol->address < MAX_FUNCTION_BYTES ? symbol : NULL;
}

const struct wl_symbol *wl_symbols_find(struct wl_symbols *symbols, uint64_t address)
{
	size_t slot = wl_hash_mix(0, address) % CACHE_SLOTS;

	if (unlikely(symbols->cache[slot].address != address || !symbols->cache[slot].symbol)) {
		symbols->cache[slot].address = address;
		symbols->cache[slot].symbol = search(symbols, address);
	}
	return symbols->cache[slot].symbol;
}

const struct wl_symbol *wl_symbols_get(struct wl_symbols *symbols, uint64_t address)
{
	const struct wl_symbol *symbol = wl_symbols_find(symbols, address);
	char name[24];

	if (!symbol)
		symbol = wl_map_get(&symbols->unlisted, address);
	if (symbol)
		return symbol;
	snprintf(name, sizeof(name), "0x%" PRIx64, address);
	return add_unlisted(symbols, address, wl_arena_string(&symbols->arena, name, strlen(name)));
}

void wl_symbols_span(const struct wl_symbols *symbols, bool (*wanted)(const char *name),
		     uint64_t *first, uint64_t *last)
{
	const struct entry *table = symbols->table.items;

	*first = *last = 0;
	for (size_t i = 0; symbols->complete && i + 1 < symbols->table.count; i++) {
		if (!table[i].symbol.name || !wanted(table[i].symbol.name))
			continue;
		if (!*first)
			*first = table[i].symbol.address;
		*last = table[i + 1].symbol.address - 1;
	}
}
