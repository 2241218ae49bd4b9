#include "authority/base/memory.h"
#include "authority/net/worker.h"

#include <netinet/in.h>

/* Then TCP and the other sockets get their turn. */
#define DATAGRAMS_PER_TURN 32

/* A longer datagram is cut short, and so gets FORMERR. */
#define MAX_QUERY_SIZE 4096

/* Lives from a query's arrival to its reply. */
typedef struct {
    pq5_request request;
    int socket;
    struct iovec content;
    struct msghdr header; /* both ends' addresses, as received and as sent back */
    _Alignas(struct cmsghdr) uint8_t control[CMSG_SPACE(sizeof(struct in6_pktinfo))];
    uint8_t message[MAX_QUERY_SIZE];
} exchange;

/* Keeps the source address, but leaves the interface to the routing table. */
static void forget_interface(struct msghdr *header)
{
    struct cmsghdr *control = CMSG_FIRSTHDR(header);
    if (control && control->cmsg_level == IPPROTO_IP)
        ((struct in_pktinfo *)CMSG_DATA(control))->ipi_ifindex = 0;
    else if (control)
        ((struct in6_pktinfo *)CMSG_DATA(control))->ipi6_ifindex = 0;
}

static void send_answer(void *context, pq5_bytes answer)
{
    exchange *self = context;
    if (answer.size > pq5_query_udp_limit(&self->request.query)) {
        uint16_t kept = pq5_message_flags(answer) & (PQ5_FLAG_AA | PQ5_RCODE_MASK);
        pq5_reply_empty(&self->request, (pq5_reply){send_answer, self}, kept | PQ5_FLAG_TC, 0);
        return;
    }
    self->content = (struct iovec){(void *)answer.data, answer.size};
    forget_interface(&self->header);
    if (answer.size > 0)
        sendmsg(self->socket, &self->header, 0);
    free(self);
}

/* False if no datagram was waiting. */
static bool receive(const pq5_worker *worker, int socket)
{
    exchange *self = pq5_allocated(malloc(sizeof *self));
    self->request = (pq5_request){.worker = worker->index, .events = worker->events};
    self->socket = socket;
    self->content = (struct iovec){self->message, sizeof self->message};
    self->header = (struct msghdr){.msg_name = &self->request.client,
                                   .msg_namelen = sizeof self->request.client,
                                   .msg_iov = &self->content,
                                   .msg_iovlen = 1,
                                   .msg_control = self->control,
                                   .msg_controllen = sizeof self->control};
    ssize_t size = recvmsg(socket, &self->header, 0);
    self->request.message = pq5_bytes_of(self->message, size > 0 ? (size_t)size : 0);
    if (pq5_query_parse(self->request.message, &self->request.query))
        worker->responder->respond(worker->responder, &self->request,
                                   (pq5_reply){send_answer, self});
    else
        free(self);
    return size >= 0;
}

void pq5_on_datagrams(evutil_socket_t socket, short what, void *context)
{
    (void)what;
    for (int i = 0; i < DATAGRAMS_PER_TURN && receive(context, socket); i++)
        continue;
}
