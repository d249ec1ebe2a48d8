// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * libdw parses the rules, and they are applied here. libdwfl's own unwinder wants a copy of every
 * file's tables per process, and where rules are missing it follows a frame pointer that the
 * program may not keep.
 */
#include "unwind/step.h"

#include <dwarf.h>
#include <string.h>

#define MAX_OPERANDS 8

/* The kernel's asm/perf_regs.h and each processor's ABI give the two numberings. */
static const struct wl_arch x86_64 = {
	.perf_mask = 0xff01ff,
	.registers = 17,
	.perf_numbers =
		(const uint8_t[]){ 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
	.sp = 7,
	.perf_ip = 8,
	.code_mask = UINT64_MAX,
};

static const struct wl_arch arm64 = {
	.perf_mask = (UINT64_C(1) << 33) - 1,
	.registers = 32,
	.sp = 31,
	.perf_ip = 32,
	.code_mask = (UINT64_C(1) << 48) - 1,
};

const struct wl_arch *wl_arch_find(const char *machine)
{
	if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
		return NULL;
	if (!strcmp(machine, "x86_64"))
		return &x86_64;
	return !strcmp(machine, "aarch64") ? &arm64 : NULL;
}

struct evaluation {
	const struct wl_frame_state *state;
	uint64_t cfa;
	uint64_t operands[MAX_OPERANDS];
	unsigned int depth;
};

static bool push(struct evaluation *e, uint64_t value)
{
	if (e->depth == MAX_OPERANDS)
		return false;
	e->operands[e->depth++] = value;
	return true;
}

static bool push_register(struct evaluation *e, uint64_t number, uint64_t offset)
{
	return number < WL_MAX_REGISTERS && e->state->known >> number & 1 &&
	       push(e, e->state->registers[number] + offset);
}

/* Replaces an address by the word that the stack held there. */
static bool load(const struct wl_frame_state *state, uint64_t *word)
{
	uint64_t offset = *word - state->stack_address;

	if (offset >= state->stack_size || state->stack_size - offset < sizeof(*word))
		return false;
	memcpy(word, state->stack + offset, sizeof(*word));
	return true;
}

static bool apply_binary(uint8_t atom, uint64_t *left, uint64_t right)
{
	if (atom == DW_OP_plus)
		*left += right;
	else if (atom == DW_OP_minus)
		*left -= right;
	else if (atom == DW_OP_mul)
		*left *= right;
	else if (atom == DW_OP_and)
		*left &= right;
	else if (atom == DW_OP_shl && right < 64)
		*left <<= right;
	else if (atom == DW_OP_ge)
		*left = (int64_t)*left >= (int64_t)right;
	else
		return false;
	return true;
}

/* What compilers, PLTs and signal trampolines use. */
static bool apply(struct evaluation *e, const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(e, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(e, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(e, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return push_register(e, op->number, op->number2);
	case DW_OP_regx:
		return push_register(e, op->number, 0);
	case DW_OP_call_frame_cfa:
		return push(e, e->cfa);
	case DW_OP_stack_value:
		return true;
	case DW_OP_plus_uconst:
		return e->depth && apply_binary(DW_OP_plus, &e->operands[e->depth - 1], op->number);
	case DW_OP_deref:
		return e->depth && load(e->state, &e->operands[e->depth - 1]);
	default:
		if (e->depth < 2)
			return false;
		e->depth--;
		return apply_binary(op->atom, &e->operands[e->depth - 1], e->operands[e->depth]);
	}
}

static bool evaluate(const struct wl_frame_state *state, uint64_t cfa, const Dwarf_Op *ops,
		     size_t count, uint64_t *result)
{
	struct evaluation e = { .state = state, .cfa = cfa };

	for (size_t i = 0; i < count; i++)
		if (!apply(&e, &ops[i]))
			return false;
	if (e.depth)
		*result = e.operands[e.depth - 1];
	return e.depth;
}

/* Gives @caller register @number. Returns false if the rules call it undefined. */
static bool restore(const struct wl_frame_state *state, Dwarf_Frame *rules, uint64_t cfa,
		    int number, struct wl_frame_state *caller)
{
	uint64_t *value = &caller->registers[number];
	Dwarf_Op room[3], *ops;
	size_t count;

	caller->known &= ~(UINT32_C(1) << number);
	if (dwarf_frame_register(rules, number, room, &ops, &count))
		return true;
	/* libdw calls a register undefined when the rules leave it out, even x86's saved %rbx. */
	if (!count) {
		caller->known |= state->known & UINT32_C(1) << number;
		return !ops;
	}
	if (evaluate(state, cfa, ops, count, value) &&
	    (ops[count - 1].atom == DW_OP_stack_value || ops[count - 1].atom == DW_OP_regx ||
	     load(state, value)))
		caller->known |= UINT32_C(1) << number;
	return true;
}

enum wl_unwound wl_step_out(struct wl_frame_state *state, Dwarf_Frame *rules)
{
	const struct wl_arch *arch = state->arch;
	struct wl_frame_state caller = *state;
	int link = dwarf_frame_info(rules, NULL, NULL, &caller.pc_is_exact);
	Dwarf_Op *ops;
	size_t count;
	uint64_t cfa;

	if (link < 0 || link >= (int)arch->registers || dwarf_frame_cfa(rules, &ops, &count) ||
	    !evaluate(state, 0, ops, count, &cfa))
		return WL_STEP_STUCK;
	for (int number = 0; number < (int)arch->registers; number++)
		if (!restore(state, rules, cfa, number, &caller) && number == link)
			return WL_STEP_OUTERMOST;
	if (!(caller.known >> link & 1))
		return WL_STEP_STUCK;
	caller.pc = caller.registers[link] & arch->code_mask;
	if (!caller.pc)
		return WL_STEP_OUTERMOST;
	/* Only a signal's frame says where the stack pointer was: it may be another stack. */
	if (!caller.pc_is_exact) {
		caller.registers[arch->sp] = cfa;
		caller.known |= UINT32_C(1) << arch->sp;
	}
	if (caller.pc == state->pc && cfa <= state->registers[arch->sp])
		return WL_STEP_STUCK;
	*state = caller;
	return WL_STEP_CALLER;
}
