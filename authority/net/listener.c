#include "authority/net/listener.h"

#include "authority/base/memory.h"
#include "authority/base/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#define RECEIVE_BUFFER_SIZE (1 << 20)
#define FREE_PORT_ATTEMPTS 16

bool pq5_address_parse(const char *text, struct sockaddr_storage *address)
{
    char *host = pq5_format("%s", text);
    const char *port = "53";
    char *mark = strchr(host, '@');
    if (mark) {
        *mark = 0;
        port = mark + 1;
    }
    uint32_t number;
    struct addrinfo *found = NULL;
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    /* getaddrinfo alone would read a bare port, 5353, as the address 0.0.20.233. */
    bool ok = (strchr(host, ':') || inet_pton(AF_INET, host, &(struct in_addr){0}) == 1) &&
              pq5_parse_decimal(port, UINT16_MAX, &number) &&
              getaddrinfo(host, port, &hints, &found) == 0;
    if (ok) {
        *address = (struct sockaddr_storage){0};
        memcpy(address, found->ai_addr, found->ai_addrlen);
        freeaddrinfo(found);
    }
    free(host);
    return ok;
}

char *pq5_address_text(const struct sockaddr_storage *address)
{
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getnameinfo((const struct sockaddr *)address, sizeof *address, host, sizeof host, port,
                sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    return pq5_format("%s@%s", host, port);
}

static bool set_option(int descriptor, int level, int name, int value)
{
    return setsockopt(descriptor, level, name, &value, sizeof value) == 0;
}

static bool configure(int descriptor, int family, int type, bool shared)
{
    if (family == AF_INET6 && !set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 1))
        return false;
    if (type == SOCK_STREAM)
        return set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1) &&
               set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
    /* On a wildcard address, a reply must leave from the address that was asked. */
    return set_option(descriptor, SOL_SOCKET, SO_REUSEPORT, shared) &&
           set_option(descriptor, SOL_SOCKET, SO_RCVBUF, RECEIVE_BUFFER_SIZE) &&
           (family == AF_INET6 ? set_option(descriptor, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1)
                               : set_option(descriptor, IPPROTO_IP, IP_PKTINFO, 1));
}

/* Gives -1 and leaves errno. Writes the port back into the address. */
static int open_socket(struct sockaddr_storage *address, int type, bool shared)
{
    int descriptor = socket(address->ss_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    socklen_t size = sizeof *address;
    if (descriptor < 0)
        return -1;
    if (configure(descriptor, address->ss_family, type, shared) &&
        bind(descriptor, (struct sockaddr *)address, size) == 0 &&
        getsockname(descriptor, (struct sockaddr *)address, &size) == 0 &&
        (type != SOCK_STREAM || listen(descriptor, SOMAXCONN) == 0))
        return descriptor;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return -1;
}

/* TCP comes last, so that whoever can connect may also send datagrams. */
static bool open_sockets(pq5_listener *listener, unsigned workers, bool with_tcp)
{
    /* Sockets that share a port would also share it with a forgotten server: try alone first. */
    int probe = open_socket(&listener->address, SOCK_DGRAM, false);
    if (probe < 0)
        return false;
    close(probe);
    for (; listener->udp_count < workers; listener->udp_count++) {
        listener->udp[listener->udp_count] = open_socket(&listener->address, SOCK_DGRAM, true);
        if (listener->udp[listener->udp_count] < 0)
            return false;
    }
    if (with_tcp)
        listener->tcp = open_socket(&listener->address, SOCK_STREAM, false);
    return !with_tcp || listener->tcp >= 0;
}

bool pq5_listener_open(pq5_listener *listener, unsigned workers, bool with_tcp)
{
    struct sockaddr_storage wanted = listener->address;
    int cause = EADDRINUSE;
    for (int attempt = 0; attempt < FREE_PORT_ATTEMPTS && cause == EADDRINUSE; attempt++) {
        listener->address = wanted;
        listener->tcp = -1;
        listener->udp = pq5_allocate(workers, sizeof *listener->udp);
        if (open_sockets(listener, workers, with_tcp))
            return true;
        cause = errno;
        pq5_listener_close(listener);
    }
    char *text = pq5_address_text(&wanted);
    pq5_fail("cannot listen on %s: %s", text, strerror(cause));
    free(text);
    return false;
}

void pq5_listener_close(pq5_listener *listener)
{
    if (!listener->udp)
        return;
    if (listener->tcp >= 0)
        close(listener->tcp);
    while (listener->udp_count > 0)
        close(listener->udp[--listener->udp_count]);
    free(listener->udp);
    listener->udp = NULL;
}
