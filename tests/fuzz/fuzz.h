/* SPDX-License-Identifier: MIT */
/* What libFuzzer calls, and what the fuzzers of rtview's input share. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include "lib/base/base.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* Gives @bytes, as a file, to one of rtview's commands; its size picks which. */
void view_bytes(const void *bytes, size_t size);

#endif
