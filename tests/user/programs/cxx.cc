// SPDX-License-Identifier: MIT
#include <sys/rtmon.h>

namespace
{

struct span {
	explicit span(const char *name)
	{
		rtmon_span_begin(name);
	}
	~span()
	{
		rtmon_span_end();
	}
};

span whole_program("static");

} // namespace

int main()
{
	try {
		span attempt("attempt");

		rtmon_log_user_tstamp(event_t{ 7 }, 1, 2, 3, 4);
		throw 0;
	} catch (int) {
		rtmon_mark("caught", 0);
	}
}
