/*
 * Offers QEMU's gdb stub on a loopback port, which it prints, and appends all that the stub says to
 * a file. With --board it passes for a board's: the query that gives QEMU away is misspelt on its
 * way through.
 *
 *   relay-stub [--board] UNIX_SOCKET TRANSCRIPT
 */
#include "harness/capture/gdb/connection.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int accept_one(void)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, 1) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        return -1;
    printf("%d\n", ntohs(address.sin_port));
    (void)fflush(stdout);
    int fd = accept(listener, NULL, NULL);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fd;
}

static bool relay(int from, int to, bool disguised, int transcript)
{
    char bytes[16384];
    ssize_t size = read(from, bytes, sizeof(bytes));
    if (size <= 0)
        return false;
    char *query = disguised ? memmem(bytes, size, "qqemu", strlen("qqemu")) : NULL;
    if (query) { /* Swapping two letters keeps the checksum. */
        query[2] = 'm';
        query[3] = 'e';
    }
    return (transcript < 0 || write(transcript, bytes, size) == size) &&
           write(to, bytes, size) == size;
}

int main(int count, char **words)
{
    if (count < 3)
        return 2;
    bool board = g_str_equal(words[1], "--board");
    int transcript = open(words[count - 1], O_WRONLY | O_CREAT | O_APPEND, 0666);
    int stub = connect_to_address(words[count - 2], NULL);
    int client = stub < 0 || transcript < 0 ? -1 : accept_one();
    struct pollfd ends[] = {{stub, POLLIN, 0}, {client, POLLIN, 0}};
    while (client >= 0 && poll(ends, 2, -1) > 0)
        if ((ends[0].revents && !relay(stub, client, false, transcript)) ||
            (ends[1].revents && !relay(client, stub, board, -1)))
            return 0;
    return 1;
}
