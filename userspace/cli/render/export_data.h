/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The results for one trace, as the page's script reads them. report/data.js has the types. */
#ifndef CLI_EXPORT_DATA_H
#define CLI_EXPORT_DATA_H

#include "render/export_writer.h"

/* Returns 0 or -ENOMEM. */
int page_data(FILE *out, const struct page *page, unsigned int coarseness);

#endif
