/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's softirqs. */
#ifndef WL_KERNEL_SOFTIRQS_H
#define WL_KERNEL_SOFTIRQS_H

/* Such as "NET_RX"; "softirq" for a vector that is not known. */
const char *wl_softirq_name(unsigned int vector);
/* The name of the softirq whose handler is @function, or NULL. */
const char *wl_softirq_of_handler(const char *function);

#endif
