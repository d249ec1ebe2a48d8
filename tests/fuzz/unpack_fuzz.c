// SPDX-License-Identifier: GPL-2.0-or-later
/* Compression, archives, `atrace -z` and UTF-16 around a file. */
#include <unistd.h>

#include "harness.h"
#include "read/unwrap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct wl_notes damage = { 0 };
	struct wl_error error = { 0 };
	struct wl_input input;

	if (wl_input_open(&input, as_file(data, size), wl_text_is_trace, &damage, &error)) {
		require(error.text[0], "a refusal has a message");
	} else {
		require(input.size && (uint64_t)lseek(input.fd, 0, SEEK_END) == input.size,
			"the size is that of the content");
		wl_input_close(&input);
	}
	wl_notes_free(&damage);
	return 0;
}
