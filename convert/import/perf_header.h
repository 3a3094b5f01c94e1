/* SPDX-License-Identifier: MIT */
/* What `perf script --header` says of the machine and the recording. */
#ifndef CONVERT_IMPORT_PERF_HEADER_H
#define CONVERT_IMPORT_PERF_HEADER_H

#include "convert/import/log_builder.h"

void perf_header_take(struct log_builder *builder, const char *line);

#endif
