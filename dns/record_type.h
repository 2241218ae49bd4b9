/* The IANA record types that code without Unbound's or ldns's headers has to tell apart. */
#ifndef PQ5_DNS_RECORD_TYPE_H
#define PQ5_DNS_RECORD_TYPE_H

#define PQ5_TYPE_NS 2
#define PQ5_TYPE_CNAME 5
#define PQ5_TYPE_SOA 6
#define PQ5_TYPE_DNAME 39
#define PQ5_TYPE_OPT 41
#define PQ5_TYPE_DS 43
#define PQ5_TYPE_RRSIG 46
#define PQ5_TYPE_NSEC 47
#define PQ5_TYPE_DNSKEY 48
#define PQ5_TYPE_NSEC3 50
#define PQ5_TYPE_ANY 255

#endif
