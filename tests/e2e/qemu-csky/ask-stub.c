/* ask-stub SOCKET PACKET...: sends each packet to the gdb stub on a unix socket, and prints each
   reply on a line. */
#include <err.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* The stub may not be listening yet. */
static int connect_to(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int stub = socket(AF_UNIX, SOCK_STREAM, 0);

    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    for (int tries = 0; tries < 3000; tries++, usleep(10000))
        if (connect(stub, (struct sockaddr *)&address, sizeof address) == 0)
            return stub;
    err(3, "%s", path);
}

static char next_byte(int stub)
{
    char byte;

    if (read(stub, &byte, 1) != 1)
        errx(3, "the stub hung up");
    return byte;
}

static void ask(int stub, const char *packet)
{
    unsigned char sum = 0;

    for (const char *c = packet; *c; c++)
        sum += *c;
    dprintf(stub, "+$%s#%02x", packet, sum);
    while (next_byte(stub) != '$')
        continue;
    for (char c; (c = next_byte(stub)) != '#';)
        putchar(c == '\n' ? ' ' : c);
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(2, "usage: ask-stub SOCKET PACKET...");
    int stub = connect_to(argv[1]);
    for (int i = 2; i < argc; i++)
        ask(stub, argv[i]);
    return 0;
}
