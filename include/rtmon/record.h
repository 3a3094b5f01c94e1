/* SPDX-License-Identifier: MIT */
/*
 * Records, as they lie in the module's rings, in a program's pool and in a
 * log: packed, unaligned, in the machine's byte order.
 *
 *	0    1              4
 *	+----+--------------+----------------+- - - - -+- - - - -+
 *	| id | clock 23..0  | fixed fields   | u16 n   | n bytes |
 *	+----+--------------+----------------+- - - - -+- - - - -+
 *
 * The clock's high bits, its epoch, are those of the last TIME or CHUNK record.
 * An entry of events.def tagged (FOO, foo) gives EV_FOO and struct rec_foo.
 */
#ifndef RTMON_RECORD_H
#define RTMON_RECORD_H

#include <linux/types.h>

#define RECORD_TIME_BITS 24
#define RECORD_TIME_MASK ((1ULL << RECORD_TIME_BITS) - 1)
#define RECORD_IDS 256
#define RECORD_COMM_SIZE 16
#define RECORD_BUILD_ID_SIZE 20
#define BRIEF_NR_LIMIT 4096

/* An OPTIONAL field that is not known. */
#define UNKNOWN_8 0xffU
#define UNKNOWN_16 0xffffU
#define UNKNOWN_24 0xffffffU
#define UNKNOWN_32 0xffffffffU

/*
 * A priority is the kernel's plus one, so that it fits a byte: 0 is
 * SCHED_DEADLINE, 1 to 99 are real-time 99 to 1, 101 to 140 are nice -20 to 19.
 */
#define RECORD_PRIO(kernel_prio) ((kernel_prio) + 1)

enum record_class {
	CLASS_INTR,
	CLASS_TASK,
	CLASS_SIGNAL,
	CLASS_TIMER,
	CLASS_USER,
	CLASS_FRAMESCHED,
	CLASS_SYSCALL,
	CLASS_VM,
	CLASS_DISK,
	CLASS_NET,
	CLASS_ALLOC,
	CLASS_PROFILE,
	CLASS_META, /* about the recording itself; always on */
	CLASS_COUNT
};

enum record_id {
	EV_PADDING = 0,
#define EVENT(id, TAG, ...) EV_##TAG = (id),
#define NOTE EVENT
#include "expand.h"
};

#define V(number, TAG, name, text) TAG = (number),
#define ENUM(TAG, values) enum { values };
#include "expand.h"

struct rec_head {
	__u32 id : 8;
	__u32 time : RECORD_TIME_BITS;
} __attribute__((packed));

#define MEMBER_u8(name) __u8 name;
#define MEMBER_u16(name) __u16 name;
#define MEMBER_u24(name) __u32 name : 24;
#define MEMBER_u32(name) __u32 name;
#define MEMBER_u64(name) __u64 name;
#define MEMBER_s16(name) __s16 name;
#define MEMBER_s32(name) __s32 name;
#define MEMBER_s48(name) __s64 name : 48;
#define MEMBER_s64(name) __s64 name;
#define MEMBER_u64x2(name) __u64 name[2];
#define MEMBER_u64x4(name) __u64 name[4];
#define MEMBER_u64x6(name) __u64 name[6];
#define MEMBER_comm(name) char name[RECORD_COMM_SIZE];
#define MEMBER_id20(name) __u8 name[RECORD_BUILD_ID_SIZE];
#define MEMBER_TAIL(type, name) \
	__u16 name##_size;      \
	type name[];
#define MEMBER_text(name) MEMBER_TAIL(char, name)
#define MEMBER_bytes(name) MEMBER_TAIL(__u8, name)
#define MEMBER_words(name) MEMBER_TAIL(__u64, name)
#define MEMBER_derived(name)

#define RECORD_STRUCT(tag, fields)    \
	struct rec_##tag {            \
		struct rec_head head; \
		fields                \
	} __attribute__((packed));

#define F(type, name, ...) MEMBER_##type(name)
#define EVENT(id, TAG, tag, name, k, class, glyph, ascii, fields, ...) \
	RECORD_STRUCT(tag, fields)
#define NOTE(id, TAG, tag, fields, summary) RECORD_STRUCT(tag, fields)
#include "expand.h"

/* One store, which the compiler does not make of the two bit-fields. */
static inline void record_stamp(void *record, __u8 id, __u64 clock)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
	__u32 word = (__u32)clock << 8 | id;
#else
	__u32 word = (__u32)id << RECORD_TIME_BITS | (clock & RECORD_TIME_MASK);
#endif

	__builtin_memcpy(record, &word, sizeof(word));
}

static inline __u64 record_epoch(__u64 clock)
{
	return clock & ~RECORD_TIME_MASK;
}

#endif
