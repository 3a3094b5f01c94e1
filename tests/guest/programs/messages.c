// SPDX-License-Identifier: MIT
/* Has the kernel allocate room for 50 messages of 777 bytes. */
#include <sys/msg.h>
#include "workload.h"

int main(void)
{
	struct {
		long type;
		char text[777];
	} message = { .type = 1 };
	int queue = MUST(msgget(IPC_PRIVATE, 0600));

	for (int i = 0; i < 50; i++) {
		MUST(msgsnd(queue, &message, sizeof(message.text), 0));
		MUST(msgrcv(queue, &message, sizeof(message.text), 0, 0));
	}
	MUST(msgctl(queue, IPC_RMID, NULL));
	return 0;
}
