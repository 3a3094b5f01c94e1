// SPDX-License-Identifier: MIT
/* ftrace's text and our own; the seeds decide which. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	/* These start trace.dat and gzip, which are other people's parsers. */
	if (size && (*data == 0x17 || *data == 0x1f))
		return -1;
	view_bytes(data, size);
	return 0;
}
