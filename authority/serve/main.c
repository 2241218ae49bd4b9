/* pq5-serve: stacks the responders, starts the server and waits for signals. */
#include "authority/arrf/responder.h"
#include "authority/arrf/upstream.h"
#include "authority/base/memory.h"
#include "authority/base/parallel.h"
#include "authority/secondary/responder.h"
#include "authority/serve/arguments.h"
#include "authority/serve/zone_responder.h"
#include "authority/sk/responder.h"

#include <signal.h>

/* Those in use, from the source of answers outwards. */
typedef struct {
    pq5_responder *zones, *upstream, *sk, *arrf, *secondary;
    pq5_responder *outermost;
} responder_stack;

static bool build_stack(responder_stack *stack, const pq5_serve_arguments *arguments)
{
    unsigned workers = arguments->server.workers;
    if (arguments->upstream.ss_family == AF_UNSPEC)
        stack->outermost = stack->zones = pq5_zone_responder_create(
            arguments->zone_files, arguments->zone_count, &arguments->keys);
    else
        stack->outermost = stack->upstream = pq5_allocated(pq5_upstream_create(
            &arguments->upstream, arguments->fronted_zones, arguments->fronted_count, workers));
    if (!stack->outermost)
        return false;
#ifdef PQ5_SK_DNSSEC
    if (pq5_sk_has_keys(&arguments->sk))
        stack->outermost = stack->sk = pq5_sk_responder_create(stack->outermost, &arguments->sk);
    if (!stack->outermost)
        return false;
#endif
    if (arguments->arrf)
        stack->outermost = stack->arrf = pq5_allocated(
            pq5_arrf_responder_create(stack->outermost, workers, arguments->arrf_memory));
    if (arguments->secondary_count > 0)
        stack->outermost = stack->secondary = pq5_secondary_responder_create(
            stack->outermost, stack->zones, arguments->secondaries, arguments->secondary_count);
    return stack->outermost != NULL;
}

static void destroy_stack(const responder_stack *stack)
{
    if (stack->secondary)
        pq5_secondary_responder_destroy(stack->secondary);
    if (stack->arrf)
        pq5_arrf_responder_destroy(stack->arrf);
#ifdef PQ5_SK_DNSSEC
    if (stack->sk)
        pq5_sk_responder_destroy(stack->sk);
#endif
    if (stack->upstream)
        pq5_upstream_destroy(stack->upstream);
    if (stack->zones)
        pq5_zone_responder_destroy(stack->zones);
}

/* Threads started later inherit the mask, which leaves these signals to sigwait. */
static void block_signals(sigset_t *blocked, int first, int second)
{
    sigaddset(blocked, first);
    sigaddset(blocked, second);
    pthread_sigmask(SIG_BLOCK, blocked, NULL);
}

static bool serve(const pq5_server_settings *settings, const responder_stack *stack,
                  const sigset_t *signals)
{
    pq5_server *server = pq5_server_start(settings, stack->outermost);
    if (!server)
        return false;
    for (size_t i = 0; i < settings->listener_count; i++) {
        char *address = pq5_address_text(&settings->listeners[i].address);
        pq5_inform("listening on %s", address);
        free(address);
    }
    bool ok = !stack->secondary || pq5_secondary_responder_start(stack->secondary);
    for (int number;
         ok && sigwait(signals, &number) == 0 && number != SIGINT && number != SIGTERM;) {
#ifdef PQ5_SK_DNSSEC
        if (stack->sk)
            (number == SIGHUP ? pq5_sk_responder_reload : pq5_sk_responder_report)(stack->sk);
#endif
        if (stack->secondary && number == SIGHUP)
            pq5_secondary_responder_refresh(stack->secondary);
        if (stack->zones && number == SIGHUP)
            pq5_zone_responder_reload(stack->zones);
        else if (stack->zones)
            pq5_zone_responder_report(stack->zones);
    }
    pq5_server_stop(server);
    return ok;
}

int main(int argc, char **argv)
{
    pq5_serve_arguments arguments;
    pq5_serve_arguments_parse(&arguments, argc, argv);
    pq5_enable_progress();
    signal(SIGPIPE, SIG_IGN);
    sigset_t signals;
    sigemptyset(&signals);
    block_signals(&signals, SIGHUP, SIGUSR1);

    responder_stack stack = {0};
    bool ok = build_stack(&stack, &arguments);
    /* Only now, so that they can end a long first load. */
    block_signals(&signals, SIGINT, SIGTERM);
    ok = ok && serve(&arguments.server, &stack, &signals);
    destroy_stack(&stack);
    pq5_serve_arguments_free(&arguments);
    return ok ? PQ5_EXIT_OK : PQ5_EXIT_FAILURE;
}
