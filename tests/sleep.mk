# SPDX-License-Identifier: GPL-2.0-or-later
# Whatever the compiler's default is: the tests are to show that unwinding needs no frame pointer.
build/tests/guest/programs/sleeper: GUEST_CFLAGS += -fomit-frame-pointer
