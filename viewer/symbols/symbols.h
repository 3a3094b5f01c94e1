/* SPDX-License-Identifier: MIT */
/*
 * Turns a log's code addresses into functions, files and lines.  A name comes
 * only from a file that is the one that ran; otherwise the address stays bare,
 * and a notice says why.  Files are opened when first needed.
 *
 * Only one thread may call at a time.  Strings last until symbols_close().  They
 * come from untrusted files, so escape them.
 */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include "lib/log/reader.h"

#define MAX_STACK_FRAMES 128

struct symbols;

enum lookup_flag {
	/* The address follows a call: describe the call, not what comes next. */
	LOOKUP_RETURN = 1,
	/* Find the file and line too, which reads the debug information. */
	LOOKUP_LINE = 2,
};

struct location {
	u64 address;
	const char *function; /* demangled, or NULL */
	u64 offset; /* of the address in the function */
	u64 object_address; /* as addr2line takes it; 0 if the file was not found */
	u64 file_offset; /* of a program's address in @object, found or not */
	const char *object; /* the mapped file's path, "[kernel]", or NULL */
	const char *file; /* the source's path, or NULL */
	unsigned int line;
	bool kernel;
	bool is_reserved; /* the function has a name such as __read or std::mutex::lock */
};

/*
 * Files are sought under @sysroot, or under / if it is NULL.  Opening costs
 * nothing: each look-up reads the notes that the log has gained since the last.
 */
struct symbols *symbols_open(const struct log *log, const char *sysroot);
void symbols_close(struct symbols *symbols);

/* Looks up @address as process @pid had it mapped at @ns. */
struct location symbols_user(struct symbols *symbols, u32 pid, s64 ns,
			     u64 address, unsigned int flags);
struct location symbols_kernel(struct symbols *symbols, u64 address,
			       unsigned int flags);

/* Returns the global variable at @address, or NULL.  @offset is how far into it. */
const char *symbols_variable(struct symbols *symbols, u32 pid, s64 ns,
			     u64 address, u64 *offset);

/*
 * Looks up a USER_CODE or KERNEL_CODE @field of @record, an event of process
 * @pid.  This knows which fields are return addresses, so @flags is 0 or
 * LOOKUP_LINE.
 */
struct location symbols_field(struct symbols *symbols,
			      const struct log_record *record, u32 pid,
			      const struct field_def *field,
			      unsigned int flags);

/*
 * Gives the call stack of a profile sample or a USER_STACK, innermost first and
 * kernel before user.  Returns the number of stack frames, which is 0 for any
 * other record.  A USER_STACK needs its pid, so @record must be an event's.
 */
size_t symbols_stack(struct symbols *symbols, const struct log_record *record,
		     unsigned int flags,
		     struct location frames[MAX_STACK_FRAMES]);

/*
 * Gives the frames of @stack, which process @pid had at @ns, innermost first.
 * There is at least one, except in a redacted log.  They end where the copied
 * stack does, or at code whose file or unwind table is missing.
 */
size_t symbols_user_stack(struct symbols *symbols, u32 pid, s64 ns,
			  const struct rec_user_stack *stack,
			  unsigned int flags,
			  struct location frames[MAX_STACK_FRAMES]);

/*
 * Returns the innermost of @frames that is the program's own, and not the
 * kernel's or in a runtime library such as libc.  Returns NULL if they end before
 * that.  The frame has no function if its file is stripped or was not found.
 */
const struct location *symbols_call_site(const struct location *frames,
					 size_t count);

/*
 * A notice says, in one line for each file, why some of the addresses looked up
 * so far stayed bare.  Returns NULL past the last notice.  New notices are added
 * at the end.
 */
const char *symbols_notice(const struct symbols *symbols, size_t index);

#endif
