/* SPDX-License-Identifier: MIT */
/* LTTng's list of a stream file's packets, index/FILE.idx.  It is big-endian. */
#ifndef CONVERT_IMPORT_CTF_PACKET_INDEX_H
#define CONVERT_IMPORT_CTF_PACKET_INDEX_H

#include "lib/base/alloc.h"

#define INDEX_MAGIC 0xc1f1dcc1

struct index_header {
	u32 magic;
	u32 major;
	u32 minor;
	u32 entry_size;
};

/* This is version 1.0.  Later versions add to its end. */
struct index_entry {
	u64 offset;
	u64 packet_bits;
	u64 content_bits;
	u64 begin_time;
	u64 end_time;
	u64 events_discarded;
	u64 stream_class;
};

#endif
