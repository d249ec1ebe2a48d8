// SPDX-License-Identifier: LGPL-2.1-or-later
#include "unwind/names.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/vec.h"

#define MAX_NAME 256
#define DEBUG_DIRECTORY "/usr/lib/debug"

struct function {
	uint64_t address, size;
	const char *name;
};

struct wl_names {
	Dwfl *dwfl;
	Dwfl_Module *module; /* NULL if libdw cannot read the file */
	WL_VEC(struct function) functions;
	void *cxx_runtime;
};

static int open_with_build_id(const char *path, const uint8_t *build_id)
{
	int fd = wl_open_regular(path);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
	bool matches = elf && wl_elf_has_build_id(elf, build_id);

	elf_end(elf);
	if (!matches && fd >= 0)
		close(fd);
	return matches ? fd : -1;
}

/* Stands in for libdwfl's own search, which goes on to ask debuginfod servers. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			   const char *file, const char *link, GElf_Word crc, char **found)
{
	static const char *const places[][2] = { { "", "" },
						 { "", ".debug/" },
						 { DEBUG_DIRECTORY, "" } };
	uint8_t id[WL_BUILD_ID_SIZE] = { 0 };
	const unsigned char *bits;
	char path[PATH_MAX];
	const char *debug_file;
	GElf_Addr address;
	int size = dwfl_module_build_id(module, &bits, &address), length, fd;

	(void)data, (void)name, (void)base, (void)crc;
	/* Once it has the DWARF, it asks for the dwz file, which libdw finds by itself. */
	dwfl_module_info(module, NULL, NULL, NULL, &address, NULL, NULL, &debug_file);
	if (size < 2 || size > WL_BUILD_ID_SIZE || address != (GElf_Addr)-1 || debug_file)
		return -1;
	memcpy(id, bits, size);
	length = sprintf(path, DEBUG_DIRECTORY "/.build-id/%02x/", id[0]);
	for (int i = 1; i < size; i++)
		length += sprintf(path + length, "%02x", id[i]);
	sprintf(path + length, ".debug");
	fd = open_with_build_id(path, id);
	for (size_t i = 0; fd < 0 && link && i < ARRAY_SIZE(places); i++) {
		snprintf(path, sizeof(path), "%s%.*s%s%s", places[i][0],
			 (int)(basename(file) - file), file, places[i][1], link);
		if (strcmp(path, file) != 0)
			fd = open_with_build_id(path, id);
	}
	if (fd >= 0)
		*found = strdup(path);
	return fd;
}

/* Among aliases the public one comes last: "write" after "__libc_write". */
static int by_address(const void *a, const void *b)
{
	const struct function *left = a, *right = b;

	return WL_ORDER(left->address, right->address)				     ?:
		       WL_ORDER(strspn(right->name, "_"), strspn(left->name, "_"))   ?:
		       WL_ORDER(strcspn(right->name, "@"), strcspn(left->name, "@")) ?:
		       strcmp(right->name, left->name);
}

static int load_functions(struct wl_names *names)
{
	int count = dwfl_module_getsymtab(names->module);

	for (int i = 1; i < count; i++) {
		struct function found, *slot;
		GElf_Word section;
		GElf_Sym symbol;

		found.name = dwfl_module_getsym_info(names->module, i, &symbol, &found.address,
						     &section, NULL, NULL);
		if (!found.name || !found.name[0] || GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
		    section == SHN_UNDEF || !symbol.st_size)
			continue;
		found.size = symbol.st_size;
		slot = wl_vec_add(&names->functions);
		if (!slot)
			return -ENOMEM;
		*slot = found;
	}
	wl_vec_sort(&names->functions, by_address);
	return 0;
}

static int load_names(struct wl_object *object)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file };
	struct wl_names *names = object->names = calloc(1, sizeof(*names));
	int fd;

	if (!names || !(names->dwfl = dwfl_begin(&callbacks)))
		return -ENOMEM;
	fd = wl_object_is_intact(object) ? fcntl(object->fd, F_DUPFD_CLOEXEC, 0) : -1;
	if (fd < 0)
		return 0;
	names->module = dwfl_report_elf(names->dwfl, object->path, object->path, fd, 0, true);
	dwfl_report_end(names->dwfl, NULL, NULL);
	if (names->module)
		return load_functions(names);
	close(fd);
	return 0;
}

static const char *function_at(const struct wl_names *names, uint64_t address)
{
	const struct function *functions = names->functions.items;
	size_t low = 0, high = names->functions.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (functions[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low && address - functions[low - 1].address < functions[low - 1].size)
		return functions[low - 1].name;
	return NULL;
}

/* The C++ runtime is borrowed where it is installed, so that it need not be. */
static char *demangle(struct wl_names *names, const char *name)
{
	char *(*cxa_demangle)(const char *name, char *out, size_t *size, int *status);
	int status;

	if (!wl_starts_with(name, "_Z"))
		return NULL;
	if (!names->cxx_runtime)
		names->cxx_runtime = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NODELETE);
	cxa_demangle = names->cxx_runtime ? dlsym(names->cxx_runtime, "__cxa_demangle") : NULL;
	return cxa_demangle ? cxa_demangle(name, NULL, NULL, &status) : NULL;
}

/* Without a version ("@GLIBC_2.17") or a compiler's suffix (".constprop.0"); Go's dots stay. */
static const char *intern_function(struct wl_names *names, struct wl_pool *strings,
				   const char *symbol)
{
	static const char *const suffixes[] = { "@",	 ".constprop.", ".isra.", ".part.",
						".cold", ".lto_priv.",	".llvm." };
	char name[4 * MAX_NAME], *readable;
	const char *result;

	wl_copy_text(name, sizeof(name), symbol, strlen(symbol));
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *suffix = strstr(name + 1, suffixes[i]);

		if (suffix)
			*suffix = '\0';
	}
	readable = demangle(names, name);
	result = wl_intern(strings, readable ?: name, strnlen(readable ?: name, MAX_NAME));
	free(readable);
	return result;
}

static const char *intern_location(struct wl_pool *strings, const char *file, uint64_t line)
{
	char text[MAX_NAME];

	if (!file || !line)
		return NULL;
	snprintf(text, sizeof(text), "%.200s:%" PRIu64, basename(file), line);
	return wl_intern_string(strings, text);
}

/* clang writes no .debug_aranges, without which libdw finds no unit by itself. */
static Dwarf_Die *unit_at(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias)
{
	Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);

	if (unit && dwarf_haspc(unit, address - *bias) > 0)
		return unit;
	for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
		if (dwarf_haspc(unit, address - *bias) > 0)
			break;
	return unit;
}

static const char *call_location(struct wl_pool *strings, Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) ||
	    dwarf_getsrcfiles(unit, &files, NULL))
		return NULL;
	return intern_location(strings, dwarf_filesrc(files, file, NULL, NULL), line);
}

/* Fills in the inlined frames, and the location of the frame after them. Returns how many. */
static int name_inlined(struct wl_names *names, uint64_t address, struct wl_pool *strings,
			struct wl_user_frame *frames)
{
	Dwarf_Die *innermost = NULL, *scopes = NULL;
	Dwarf_Addr bias;
	Dwarf_Die *unit = unit_at(names->module, address, &bias);
	Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
	int count = 0, depth = 0, number;

	if (!line || dwarf_lineno(line, &number))
		return 0;
	frames[0].location = intern_location(strings, dwarf_linesrc(line, NULL, NULL), number);
	if (dwarf_getscopes(unit, address - bias, &innermost) > 0)
		depth = dwarf_getscopes_die(innermost, &scopes);
	for (int i = 0; i < depth && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++) {
		const char *name = dwarf_diename(&scopes[i]);

		if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
			continue;
		if (name && name[0] && count < WL_MAX_INLINED)
			frames[count++].function = intern_function(names, strings, name);
		frames[count].location = call_location(strings, unit, &scopes[i]);
	}
	free(innermost);
	free(scopes);
	return count;
}

int wl_object_name(struct wl_object *object, uint64_t offset, struct wl_pool *strings,
		   struct wl_user_frame frames[WL_MAX_INLINED + 1])
{
	const char *symbol = NULL;
	uint64_t address = offset;
	char text[MAX_NAME];
	int count = 0;

	frames[0].location = NULL;
	if (wl_object_address(object, offset, &address)) {
		if (!object->names && load_names(object))
			return -ENOMEM;
		symbol = function_at(object->names, address);
		if (object->names->module)
			count = name_inlined(object->names, address, strings, frames);
	}
	snprintf(text, sizeof(text), "%.200s+0x%" PRIx64, basename(object->path), address);
	frames[count++].function = symbol ? intern_function(object->names, strings, symbol) :
					    wl_intern_string(strings, text);
	for (int i = 0; i < count; i++)
		if (!frames[i].function)
			return -ENOMEM;
	return count;
}

void wl_names_free(struct wl_names *names)
{
	if (!names)
		return;
	if (names->cxx_runtime)
		dlclose(names->cxx_runtime);
	dwfl_end(names->dwfl);
	wl_vec_free(&names->functions);
	free(names);
}
