/* SPDX-License-Identifier: MIT */
/* The file's bytes, private to this directory.  See doc/internals/log-format.md. */
#ifndef LOG_FORMAT_H
#define LOG_FORMAT_H

#ifdef __x86_64__
/* The same sums, by the widest vectors that the CPU has. */
#include <xxh_x86dispatch.h>
#else
#include <xxhash.h>
#endif

#include "lib/base/base.h"

/* The high bit and the line ends show a transfer in text mode. */
#define FILE_MAGIC "\x89RTM\r\n\x1a\n"
#define FILE_BYTE_ORDER 0x01020304U
#define FILE_VERSION 1
#define CHUNK_MAGIC "\xc7RTc"
#define FEATURE_ZSTD "zstd"

/* An index lists no more than this, which bounds the writer's memory. */
#define INDEX_ENTRIES 1024

struct file_header {
	char magic[8];
	u32 byte_order;
	u32 version;
};

enum chunk_type {
	CHUNK_PREAMBLE = 1,
	CHUNK_RECORDS,
	CHUNK_SYNC, /* one SYNC record; `first` repeats the log's start */
	CHUNK_INDEX, /* the headers since the index at offset `first` */
	CHUNK_END, /* empty; the last index is at offset `first` */
};

enum chunk_encoding {
	ENCODING_PLAIN,
	ENCODING_ZSTD,
	ENCODING_PLANES, /* zstd of the records, rearranged as in planes.h */
};

struct chunk_header {
	char magic[4];
	u8 type;
	u8 encoding;
	u8 origin;
	u8 clock;
	u32 size; /* of the payload in the file */
	u32 raw_size;
	s16 cpu;
	u16 sequence; /* counts a CPU's chunks, to show which are missing */
	u32 pid;
	u32 tid;
	u64 first;
	u64 last;
	u32 payload_sum;
	u32 header_sum; /* of all the above */
} __attribute__((packed));

static inline u32 chunk_checksum(const void *bytes, size_t size)
{
	return XXH3_64bits(bytes, size);
}

static inline u32 chunk_header_checksum(const struct chunk_header *header)
{
	return chunk_checksum(header,
			      offsetof(struct chunk_header, header_sum));
}

#endif
