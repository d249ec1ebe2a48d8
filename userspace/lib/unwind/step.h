/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One step from a frame to its caller, by call frame information alone: nothing is guessed. */
#ifndef WL_UNWIND_STEP_H
#define WL_UNWIND_STEP_H

#include <elfutils/libdw.h>

#include "base/util.h"

#define WL_MAX_REGISTERS 32

struct wl_arch {
	uint64_t perf_mask;	     /* sample_regs_user for all that unwinding can use */
	unsigned int registers;	     /* how many, in DWARF's numbering */
	const uint8_t *perf_numbers; /* by DWARF's numbers; NULL if they are the same */
	unsigned int sp;	     /* DWARF's number */
	unsigned int perf_ip;
	uint64_t code_mask; /* clears what pointer authentication adds to a return address */
};

/* For a machine as `uname -m` names it, or NULL. All are 64-bit and little-endian. */
const struct wl_arch *wl_arch_find(const char *machine);

/* A thread's registers in one frame, and the copy of its stack. */
struct wl_frame_state {
	const struct wl_arch *arch;
	uint64_t registers[WL_MAX_REGISTERS];
	uint32_t known; /* a bit for each register */
	uint64_t pc;
	bool pc_is_exact; /* else it is a return address, which may lie past the caller's end */
	uint64_t stack_address;
	const uint8_t *stack;
	uint64_t stack_size;
};

enum wl_unwound {
	WL_STEP_CALLER,
	WL_STEP_OUTERMOST,
	WL_STEP_STUCK, /* the copy of the stack ends here, or the rules cannot be followed */
};

enum wl_unwound wl_step_out(struct wl_frame_state *state, Dwarf_Frame *rules);

#endif
