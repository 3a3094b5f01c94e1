/* SPDX-License-Identifier: MIT */
/* events.def as tables, for code that handles any record. */
#ifndef LOG_DICTIONARY_H
#define LOG_DICTIONARY_H

#include <rtmon/record.h>
#include <string.h>

#include "lib/base/error.h"

#define NO_K (-1)
#define MAX_FIELDS 16

/* What a field's value stands for, and so how to show it. */
#define FIELD_MEANINGS(M)                                                  \
	M(DEC) /* a number */                                              \
	M(HEX) /* a "0x..." string in JSON */                              \
	M(BOOL)                                                            \
	M(TEXT) /* not trusted, and not always terminated or UTF-8 */      \
	M(BYTES)                                                           \
	M(PAIRS) /* names and values, each ended by a NUL */               \
	M(CPUS)                                                            \
	M(NS) /* a duration */                                             \
	M(CLOCK) /* a time on the record's clock: see log_clock_to_ns() */ \
	M(TID)                                                             \
	M(PRIO) /* see RECORD_PRIO() */                                    \
	M(SIGNAL)                                                          \
	M(ERRNO)                                                           \
	M(USER_CODE)                                                       \
	M(KERNEL_CODE)                                                     \
	M(ON_CPU) /* the reader takes the event's CPU from it */           \
	M(LABEL) /* the name in that LABEL note */                         \
	M(LABEL_LEVEL) /* derived from the record's LABEL field */         \
	M(LABEL_IRQ)                                                       \
	M(LABEL_VECTOR)                                                    \
	M(LABEL_ITS_KIND)                                                  \
	M(OWN_TID) /* derived from the event */                            \
	M(OWN_TIME)                                                        \
	M(SYSCALL_NAME) /* derived from the fields nr and abi */           \
	M(ERRNO_OF_RET) /* derived from the field ret */                   \
	M(DURATION) /* derived from the event that this one ends */        \
	M(DISK_ASKER) /* derived from the DISK_QUEUE in this one's range */

enum field_meaning {
#define MEANING(TAG) MEANS_##TAG,
	FIELD_MEANINGS(MEANING)
#define ENUM(TAG, values) MEANING(TAG)
#include <rtmon/expand.h>
#undef MEANING
		MEANS_COUNT
};

enum field_flag {
	FIELD_SAFE = 1,
	FIELD_OPTIONAL = 2,
	FIELD_HIDDEN = 4,
	FIELD_REDACTED = 8, /* never stored: the reader sets it */
};

struct field_type {
	const char *name;
	u8 size; /* of one element; 0 for a derived field */
	u8 count; /* 0 for a tail, whose size in bytes precedes it */
	bool is_signed;
};

struct field_def {
	const char *name;
	const char *text;
	const struct field_type *type;
	enum field_meaning meaning;
	u8 flags;
	u16 offset; /* of the first element, from the record's start */
};

struct record_def {
	const char *name; /* NULL if the id is not defined */
	const char *description;
	const char *summary;
	const char *causes;
	const char *effect;
	const char *glyph;
	char ascii;
	bool is_event;
	int k_number;
	enum record_class class;
	unsigned int field_count;
	struct field_def fields[MAX_FIELDS];
};

/* All that a walk over records needs of each id, kept dense. */
struct record_shape {
	u8 size; /* without the tail; 0 if the id is not defined */
	bool has_tail;
	bool has_cpu; /* the first field is ON_CPU */
	bool is_event;
};

struct dictionary {
	struct record_shape shapes[RECORD_IDS];
	struct record_def records[RECORD_IDS];
};

struct enum_value {
	unsigned int number;
	const char *name; /* NULL ends the list */
	const char *text;
};

/* This build's events.def. */
const struct dictionary *dictionary_builtin(void);

/* Works out the offsets and the shape of @id from its fields. */
int dictionary_lay_out(struct dictionary *dictionary, u8 id);

/*
 * Adds a record of another release, whose strings must last.  One that is known
 * stays as it is, or gives -EPROTO if @def lays it out differently.
 */
int dictionary_learn(struct dictionary *dictionary, u8 id,
		     const struct record_def *def);
/* Flags the fields that a redacted log no longer has, so that readers hide them. */
void dictionary_mark_redacted(struct dictionary *dictionary);

/* A dictionary's words go to terminals and into JSON as they are. */
bool dictionary_name_is_valid(const char *word);
bool dictionary_text_is_valid(const char *text);

#define for_each_field(field, def)                          \
	for (const struct field_def *field = (def)->fields; \
	     (field) < (def)->fields + (def)->field_count; (field)++)

/* A meaning of a later release is taken for DEC, and a class for META. */
enum field_meaning meaning_find(const char *name);
enum record_class class_find(const char *name);
const struct field_type *field_type_find(const char *name);
const char *meaning_name(enum field_meaning meaning);
const char *class_name(enum record_class class);

/* NULL unless @meaning is an enumeration. */
const struct enum_value *enum_values(enum field_meaning meaning);
/* NULL for a number that has no name. */
const char *enum_name(enum field_meaning meaning, u64 number);

/* Element @index of a stored field, sign-extended if its type is signed. */
u64 field_number(const struct field_def *field, const void *record,
		 unsigned int index);
/* Keeps as many of @number's low bytes as the field has. */
void field_store(const struct field_def *field, void *record,
		 unsigned int index, u64 number);
/* How many elements a stored field has; for text, how many bytes of room. */
unsigned int field_count(const struct field_def *field, const void *record);
bool field_is_unknown(const struct field_def *field, const void *record);

/* A CLOCK field of under 64 bits cannot hold a whole clock, so is no time. */
static inline bool field_is_time(const struct field_def *field)
{
	return field->meaning == MEANS_CLOCK &&
	       field->type->size == sizeof(u64);
}

static inline bool field_is_hex(const struct field_def *field)
{
	return field->meaning == MEANS_HEX ||
	       field->meaning == MEANS_USER_CODE ||
	       field->meaning == MEANS_KERNEL_CODE;
}

static inline bool record_is_sample(u8 id)
{
	return id == EV_SAMPLE_KERNEL || id == EV_SAMPLE_USER;
}

/* A loss that nobody counted adds nothing to a total. */
static inline u64 record_dropped_count(const struct rec_dropped *dropped)
{
	return dropped->count == UINT64_MAX ? 0 : dropped->count;
}

/* The record's whole size, or 0 if it is undefined or runs past @room. */
static inline size_t record_size(const struct dictionary *dictionary,
				 const void *record, size_t room)
{
	struct record_shape shape = dictionary->shapes[*(const u8 *)record];
	size_t size = shape.size;
	u16 tail;

	if (shape.has_tail && size <= room) {
		memcpy(&tail, record + size - sizeof(tail), sizeof(tail));
		size += tail;
	}
	return size <= room ? size : 0;
}

#endif
