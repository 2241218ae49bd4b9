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

static size_t write_key(uint8_t channel, pq5_bytes address, uint8_t length, uint8_t *key)
{
    key[CHANNEL] = channel;
    key[LENGTH] = length;
    unsigned bits_left = length;
    for (size_t i = 0; i < address.size; i++) {
        unsigned bits = bits_left < 8 ? bits_left : 8;
        key[ADDRESS + i] = address.data[i] & (uint8_t)(0xff00U >> bits);
        bits_left -= bits;
    }
    return ADDRESS + address.size;
}

static uint8_t length_for(pq5_bytes address, pq5_prefix_lengths lengths)
{
    return address.size == IPV4_SIZE ? lengths.ipv4 : lengths.ipv6;
}

size_t pq5_client_key(const struct sockaddr_storage *address, pq5_client_channel channel,
                      pq5_prefix_lengths lengths, uint8_t key[PQ5_CLIENT_KEY_SIZE])
{
    pq5_bytes bytes = address_bytes(address);
    return write_key((uint8_t)channel, bytes, length_for(bytes, lengths), key);
}

pq5_bytes pq5_client_widen(pq5_bytes key, pq5_prefix_lengths lengths,
                           uint8_t wider[PQ5_CLIENT_KEY_SIZE])
{
    pq5_bytes address = pq5_bytes_from(key, ADDRESS);
    uint8_t length = length_for(address, lengths);
    if (length >= key.data[LENGTH])
        return key;
    return pq5_bytes_of(wider, write_key(key.data[CHANNEL], address, length, wider));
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
