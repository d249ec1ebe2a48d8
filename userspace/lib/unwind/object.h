/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A program or library that processes have mapped. */
#ifndef WL_UNWIND_OBJECT_H
#define WL_UNWIND_OBJECT_H

#include <elfutils/libdw.h>
#include <sys/stat.h>

#include "base/map.h"

#define WL_BUILD_ID_SIZE 20

/* What tells a file from another of the same name. With neither member, no file is trusted. */
struct wl_file_id {
	uint8_t build_id[WL_BUILD_ID_SIZE]; /* padded with zeroes, as perf has it */
	uint32_t device;
	uint64_t inode; /* used where there is no build id */
};

struct wl_object {
	const char *path; /* as the process saw it */
	struct wl_file_id id;
	Elf *elf; /* NULL until the right file is found */
	int fd;
	struct stat opened;
	bool cfi_loaded;
	Dwarf_CFI *eh_frame;
	Dwarf *dwarf;	     /* for .debug_frame */
	struct wl_map sites; /* by file offset */
	struct wl_names *names;
};

bool wl_file_id_has_build_id(const struct wl_file_id *id);
bool wl_elf_has_build_id(Elf *elf, const uint8_t build_id[WL_BUILD_ID_SIZE]);
/* Opens @path for reading only if it is a regular file: a trace may name a FIFO or a device. */
int wl_open_regular(const char *path);

/* Takes the file at @path for the object's, if it is the one that was mapped. */
bool wl_object_open(struct wl_object *object, const char *path);
/* False once the open file has been written to. */
bool wl_object_is_intact(const struct wl_object *object);
/* The address that the file's own tables use for the byte at @offset. */
bool wl_object_address(const struct wl_object *object, uint64_t offset, uint64_t *address);
/* How to find the caller of the code at @offset, or NULL. The caller frees it. */
Dwarf_Frame *wl_object_frame(struct wl_object *object, uint64_t offset);
void wl_object_close(struct wl_object *object);

#endif
