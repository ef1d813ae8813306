#include "harness/worker/protocol.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

bool send_all(int socket, const void *bytes, size_t size)
{
    while (size) {
        ssize_t sent = TEMP_FAILURE_RETRY(send(socket, bytes, size, MSG_NOSIGNAL));
        if (sent <= 0)
            return false;
        bytes = (const char *)bytes + sent;
        size -= sent;
    }
    return true;
}

bool receive_all(int socket, void *bytes, size_t size)
{
    while (size) {
        ssize_t received = TEMP_FAILURE_RETRY(recv(socket, bytes, size, MSG_WAITALL));
        if (received <= 0)
            return false;
        bytes = (char *)bytes + received;
        size -= received;
    }
    return true;
}
