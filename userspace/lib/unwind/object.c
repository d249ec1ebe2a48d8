// SPDX-License-Identifier: LGPL-2.1-or-later
#include "unwind/object.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool wl_file_id_has_build_id(const struct wl_file_id *id)
{
	static const uint8_t none[WL_BUILD_ID_SIZE];

	return memcmp(id->build_id, none, sizeof(none)) != 0;
}

bool wl_elf_has_build_id(Elf *elf, const uint8_t build_id[WL_BUILD_ID_SIZE])
{
	uint8_t padded[WL_BUILD_ID_SIZE] = { 0 };
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	if (size <= 0)
		return false;
	memcpy(padded, bytes, WL_MIN((size_t)size, sizeof(padded)));
	return !memcmp(padded, build_id, sizeof(padded));
}

int wl_open_regular(const char *path)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

/* The device is not compared: on btrfs and overlayfs, stat() gives another than the mapping's. */
static bool is_mapped_file(const struct wl_object *object, Elf *elf)
{
	if (elf_kind(elf) != ELF_K_ELF)
		return false;
	if (wl_file_id_has_build_id(&object->id))
		return wl_elf_has_build_id(elf, object->id.build_id);
	return object->id.inode && object->id.inode == object->opened.st_ino;
}

bool wl_object_open(struct wl_object *object, const char *path)
{
	int fd = wl_open_regular(path);
	Elf *elf;

	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);
	/* Read, not mapped: a file that is overwritten during a recording must not end it. */
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (elf && !fstat(fd, &object->opened) && is_mapped_file(object, elf)) {
		object->elf = elf;
		object->fd = fd;
		return true;
	}
	elf_end(elf);
	close(fd);
	return false;
}

bool wl_object_is_intact(const struct wl_object *object)
{
	struct stat now;

	return object->elf && !fstat(object->fd, &now) && now.st_size == object->opened.st_size &&
	       now.st_mtim.tv_sec == object->opened.st_mtim.tv_sec &&
	       now.st_mtim.tv_nsec == object->opened.st_mtim.tv_nsec;
}

bool wl_object_address(const struct wl_object *object, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	for (int i = 0; object->elf && gelf_getphdr(object->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	return false;
}

/* Loading DWARF reads all of it, so it is left alone unless it holds call frames. */
static bool has_debug_frame(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return false;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (name && (!strcmp(name, ".debug_frame") || !strcmp(name, ".zdebug_frame")))
			return true;
	}
	return false;
}

Dwarf_Frame *wl_object_frame(struct wl_object *object, uint64_t offset)
{
	Dwarf_Frame *frame;
	uint64_t address;

	if (!wl_object_is_intact(object) || !wl_object_address(object, offset, &address))
		return NULL;
	if (!object->cfi_loaded) {
		object->cfi_loaded = true;
		object->eh_frame = dwarf_getcfi_elf(object->elf);
		if (has_debug_frame(object->elf))
			object->dwarf = dwarf_begin_elf(object->elf, DWARF_C_READ, NULL);
	}
	if (!dwarf_cfi_addrframe(object->eh_frame, address, &frame) ||
	    !dwarf_cfi_addrframe(dwarf_getcfi(object->dwarf), address, &frame))
		return frame;
	return NULL;
}

void wl_object_close(struct wl_object *object)
{
	if (!object->elf)
		return;
	dwarf_cfi_end(object->eh_frame);
	dwarf_end(object->dwarf);
	elf_end(object->elf);
	close(object->fd);
}
