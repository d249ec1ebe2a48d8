// SPDX-License-Identifier: GPL-2.0-or-later
#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

#include "scene.h"

#define RAW_SOCKETS 3000
#define DISCARD_PORT 9

static int udp_socket;

void *map_memory(size_t size, int flags)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags,
			    -1, 0);

	must(memory != MAP_FAILED, "mmap");
	return memory;
}

void arm_timers(int count, int64_t expiry_ns)
{
	struct itimerspec due = { .it_value = { expiry_ns / NS_PER_S, expiry_ns % NS_PER_S } };

	while (count--) {
		int fd = timerfd_create(CLOCK_MONOTONIC, 0);

		must(fd >= 0 && !timerfd_settime(fd, TFD_TIMER_ABSTIME, &due, NULL), "timerfd");
	}
}

/* Each gets its own copy of every UDP packet. */
void open_raw_sockets(void)
{
	struct sockaddr_in self = { .sin_family = AF_INET,
				    .sin_port = htons(DISCARD_PORT),
				    .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };

	for (int i = 0; i < RAW_SOCKETS; i++)
		must(socket(AF_INET, SOCK_RAW, IPPROTO_UDP) >= 0, "a raw socket");
	udp_socket = socket(AF_INET, SOCK_DGRAM, 0);
	must(udp_socket >= 0 && !bind(udp_socket, (struct sockaddr *)&self, sizeof(self)) &&
		     !connect(udp_socket, (struct sockaddr *)&self, sizeof(self)),
	     "a UDP socket on loopback");
}

void send_packet(void)
{
	must(send(udp_socket, "ping", 4, 0) == 4, "send");
}
