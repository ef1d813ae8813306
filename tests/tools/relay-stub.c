/*
 * Offers QEMU's gdb stub on a loopback port, which it prints, and appends all that the stub says to
 * a file. With --board it passes for a board's: the query that gives QEMU away is misspelt on its
 * way through. With --bare-board so is each request for a breakpoint, as if it had none.
 *
 *   relay-stub [--board|--bare-board] UNIX_SOCKET TRANSCRIPT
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

/* Swaps its first two letters, which keeps the checksum. */
static void misspell(char *bytes, size_t size, const char *word)
{
    char *found = memmem(bytes, size, word, strlen(word));
    if (found) {
        found[0] = word[1];
        found[1] = word[0];
    }
}

static bool relay(int from, int to, const char *option, int transcript)
{
    char bytes[16384];
    ssize_t size = read(from, bytes, sizeof(bytes));
    if (size <= 0)
        return false;
    if (g_str_has_suffix(option, "-board"))
        misspell(bytes, size, "emu.sstep");
    if (g_str_equal(option, "--bare-board"))
        misspell(bytes, size, "Z0,");
    return (transcript < 0 || write(transcript, bytes, size) == size) &&
           write(to, bytes, size) == size;
}

int main(int count, char **words)
{
    if (count < 3)
        return 2;
    const char *option = count > 3 ? words[1] : "";
    int transcript = open(words[count - 1], O_WRONLY | O_CREAT | O_APPEND, 0666);
    int stub = connect_to_address(words[count - 2], NULL);
    int client = stub < 0 || transcript < 0 ? -1 : accept_one();
    struct pollfd ends[] = {{stub, POLLIN, 0}, {client, POLLIN, 0}};
    while (client >= 0 && poll(ends, 2, -1) > 0)
        if ((ends[0].revents && !relay(stub, client, "", transcript)) ||
            (ends[1].revents && !relay(client, stub, option, -1)))
            return 0;
    return 1;
}
