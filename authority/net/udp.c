#include "authority/base/memory.h"
#include "authority/net/worker.h"

#include <netinet/in.h>

/* Then TCP and the other sockets get their turn. */
#define DATAGRAMS_PER_TURN 32

/* While queries are waiting, so many answers leave in one call. */
#define ANSWERS_PER_CALL 8

/* A longer query is cut short, and so gets FORMERR. */
#define MAX_DATAGRAM_SIZE 4096
_Static_assert(PQ5_SERVER_UDP_SIZE <= MAX_DATAGRAM_SIZE, "an answer takes the place of its query");

/* Lives from a query's arrival to its reply. */
typedef struct {
    pq5_request request;
    int socket;
    enum {
        RESPONDING,
        ANSWERED, /* while responding: the answer has replaced the query, and joins a batch */
        DEFERRED
    } state;
    struct iovec content;
    struct msghdr header; /* both ends' addresses, as received and as sent back */
    _Alignas(struct cmsghdr) uint8_t control[CMSG_SPACE(sizeof(struct in6_pktinfo))];
    uint8_t message[MAX_DATAGRAM_SIZE];
} exchange;

typedef struct {
    exchange *answered[ANSWERS_PER_CALL];
    unsigned count;
} batch;

/* Keeps the source address, but leaves the interface to the routing table. */
static void forget_interface(struct msghdr *header)
{
    struct cmsghdr *control = CMSG_FIRSTHDR(header);
    if (control && control->cmsg_level == IPPROTO_IP)
        ((struct in_pktinfo *)CMSG_DATA(control))->ipi_ifindex = 0;
    else if (control)
        ((struct in6_pktinfo *)CMSG_DATA(control))->ipi6_ifindex = 0;
}

/* A call ends before a datagram that cannot be sent, and the next call fails on it. */
static void send_batch(batch *answers)
{
    struct mmsghdr datagrams[ANSWERS_PER_CALL];
    unsigned count = 0;
    for (unsigned i = 0; i < answers->count; i++) {
        if (answers->answered[i]->content.iov_len > 0)
            datagrams[count++] = (struct mmsghdr){.msg_hdr = answers->answered[i]->header};
    }
    for (unsigned done = 0; done < count;) {
        int sent = sendmmsg(answers->answered[0]->socket, datagrams + done, count - done, 0);
        done += sent > 0 ? (unsigned)sent : 1;
    }
    while (answers->count > 0)
        free(answers->answered[--answers->count]);
}

static void take_answer(void *context, pq5_bytes answer)
{
    exchange *self = context;
    if (answer.size > pq5_query_udp_limit(&self->request.query)) {
        uint16_t kept = pq5_message_flags(answer) & (PQ5_FLAG_AA | PQ5_RCODE_MASK);
        pq5_reply_empty(&self->request, (pq5_reply){take_answer, self}, kept | PQ5_FLAG_TC, 0);
        return;
    }
    if (answer.size > 0)
        memmove(self->message, answer.data, answer.size);
    self->content.iov_len = answer.size;
    forget_interface(&self->header);
    if (self->state == DEFERRED)
        send_batch(&(batch){{self}, 1});
    else
        self->state = ANSWERED;
}

static void respond(const pq5_worker *worker, exchange *self, batch *answers)
{
    self->state = RESPONDING;
    worker->responder->respond(worker->responder, &self->request, (pq5_reply){take_answer, self});
    if (self->state == ANSWERED)
        answers->answered[answers->count++] = self;
    else
        self->state = DEFERRED;
}

/* False if no datagram was waiting. */
static bool receive(const pq5_worker *worker, int socket, batch *answers)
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
        respond(worker, self, answers);
    else
        free(self);
    return size >= 0;
}

void pq5_on_datagrams(evutil_socket_t socket, short what, void *context)
{
    (void)what;
    batch answers = {.count = 0};
    for (int i = 0; i < DATAGRAMS_PER_TURN && receive(context, socket, &answers); i++) {
        if (answers.count == ANSWERS_PER_CALL)
            send_batch(&answers);
    }
    send_batch(&answers);
}
