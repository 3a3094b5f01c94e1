/* SPDX-License-Identifier: MIT */
/*
 * Writes CTF 1.8, laid out as an LTTng kernel trace.  A class of events is a
 * list of members, from which both its metadata and its bytes are made.
 */
#ifndef CONVERT_EXPORT_CTF_CTF_H
#define CONVERT_EXPORT_CTF_CTF_H

#include "convert/ctf/schema.h"
#include "convert/export/titles.h"
#include "convert/export/values.h"

#define CTF_UUID_SIZE 16
#define MAX_MEMBERS (MAX_FIELDS + 8)

/* Events with no CPU go in a class of stream whose packets have no cpu_id. */
enum stream_class { STREAM_OF_CPU, STREAM_OF_NO_CPU };

enum member_type {
	HOLDS_INTEGER,
	HOLDS_ENUM,
	HOLDS_COMM,
	HOLDS_STRING,
	HOLDS_LIST,
	HOLDS_PAIRS,
};

struct class_member {
	char *name;
	const struct field_def *field; /* or NULL */
	enum ctf_source source;
	enum member_type type;
	u8 size; /* of an integer, in bytes */
	bool is_signed;
};

struct event_class {
	char *name;
	u8 record;
	enum stream_class stream;
	unsigned int member_count;
	struct class_member members[MAX_MEMBERS];
};

struct ctf_stream {
	struct text events; /* of the open packet */
	s64 since_ns;
	s64 lost_until_ns; /* the open packet stands for a loss; or NO_TIME */
	u64 sequence;
	u64 discarded;
	bool exists;
};

struct ctf {
	struct export_walk walk;
	int directory;
	int first_cpu; /* or NO_CPU */
	u8 uuid[CTF_UUID_SIZE];
	u64 start_ns; /* on the trace's clock */
	ARRAY(struct ctf_stream) streams; /* by CPU plus one */
	ARRAY(struct event_class *) classes; /* by id */
	struct map rtmon_ids;
	struct map lttng_ids;
	struct map entries; /* that went out under LTTng's names, and are open */
	struct text name;
};

/*
 * classes.c.  These functions and lttng.c's return a class's id.  The class has
 * LTTng's @fields, unless that is NULL, and then each field of @record that
 * those do not carry.
 */
u32 ctf_class(struct ctf *ctf, const char *name, u8 record,
	      enum stream_class stream, const struct lttng_field *fields);
/* The class has the name that the dictionary gives @record. */
u32 ctf_rtmon_class(struct ctf *ctf, u8 record, enum stream_class stream);
void ctf_free_classes(struct ctf *ctf);

/* lttng.c */
/*
 * @event is from a CPU's ring.  If LTTng has no such event, it gets our own
 * class.
 */
u32 ctf_lttng_class(struct ctf *ctf, const struct event *event);
/* @kind is an event of LTTng's that stands for no record of ours. */
u32 ctf_added_class(struct ctf *ctf, enum lttng_kind kind,
		    enum stream_class stream);
void ctf_declare_dictionary(struct ctf *ctf);

/* payload.c */
void ctf_put_event(struct ctf *ctf, u32 class, const struct event *event,
		   u8 origin);

/* streams.c */
/* Returns the open packet of @cpu's stream, for an event at the walk's time. */
struct text *ctf_packet(struct ctf *ctf, int cpu);
/* Records a loss.  A @count of 0 means that the count is not known. */
void ctf_lose(struct ctf *ctf, int cpu, u64 count, s64 until_ns);
/* Ends a loss whose end was not known. */
void ctf_recover(struct ctf *ctf, int cpu);
void ctf_end_streams(struct ctf *ctf);
void ctf_write_file(struct ctf *ctf, const char *name, bool is_new);

/* metadata.c */
void ctf_make_uuid(struct ctf *ctf);
void ctf_write_metadata(struct ctf *ctf);

/* The trace is little-endian on any machine. */
static inline void ctf_integer(struct text *out, u64 number, size_t size)
{
	number = htole64(number);
	array_reserve(out, sizeof(number));
	memcpy(out->at + out->count, &number, sizeof(number));
	out->count += size;
}

static inline enum stream_class stream_class_of(int cpu)
{
	return cpu == NO_CPU ? STREAM_OF_NO_CPU : STREAM_OF_CPU;
}

static inline bool is_interrupt_edge(u8 id)
{
	return id == EV_INTRENTRY || id == EV_TICK || id == EV_INTREXIT;
}

static inline bool is_call_edge(u8 id)
{
	return id == EV_SYSCALL_BEGIN || id == EV_SYSCALL_END;
}

/* Returns NULL unless the field is an enumeration. */
static inline const struct enum_value *
ctf_enum_values(const struct field_def *field)
{
	return enum_values(field->meaning == MEANS_LABEL_ITS_KIND ?
				   MEANS_LABEL_KIND :
				   field->meaning);
}

#endif
