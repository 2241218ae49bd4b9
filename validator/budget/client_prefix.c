#include "validator/budget/client_prefix.h"

#include <arpa/inet.h>
#include <stdio.h>

/* The layout of a key. */
enum {
    CHANNEL,
    LENGTH,
    ADDRESS
};

enum {
    IPV4_SIZE = 4,
    IPV6_SIZE = 16
};

static pq5_bytes address_bytes(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET)
        return pq5_bytes_of(&((const struct sockaddr_in *)address)->sin_addr, IPV4_SIZE);
    const struct in6_addr *ipv6 = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return pq5_bytes_from(pq5_bytes_of(ipv6, IPV6_SIZE),
                          IN6_IS_ADDR_V4MAPPED(ipv6) ? IPV6_SIZE - IPV4_SIZE : 0);
}

size_t pq5_client_key(const struct sockaddr_storage *address, pq5_client_channel channel,
                      pq5_prefix_lengths lengths, uint8_t key[PQ5_CLIENT_KEY_SIZE])
{
    pq5_bytes bytes = address_bytes(address);
    key[CHANNEL] = (uint8_t)channel;
    key[LENGTH] = bytes.size == IPV4_SIZE ? lengths.ipv4 : lengths.ipv6;
    unsigned bits_left = key[LENGTH];
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned bits = bits_left < 8 ? bits_left : 8;
        key[ADDRESS + i] = bytes.data[i] & (uint8_t)(0xff00U >> bits);
        bits_left -= bits;
    }
    return ADDRESS + bytes.size;
}

const char *pq5_client_text(pq5_bytes key, char text[PQ5_CLIENT_TEXT_SIZE])
{
    static const char *const channels[] = {
        [PQ5_CLIENT_UDP] = "udp",
        [PQ5_CLIENT_COOKIE] = "cookie",
        [PQ5_CLIENT_TCP] = "tcp",
    };
    char address[INET6_ADDRSTRLEN];
    inet_ntop(key.size == ADDRESS + IPV4_SIZE ? AF_INET : AF_INET6, key.data + ADDRESS, address,
              sizeof address);
    snprintf(text, PQ5_CLIENT_TEXT_SIZE, "%s/%u %s", address, key.data[LENGTH],
             channels[key.data[CHANNEL]]);
    return text;
}
