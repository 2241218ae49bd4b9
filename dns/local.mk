# Names, records and messages in wire format.
libpq5_a_SOURCES += \
	dns/algorithm_map.c \
	dns/dname.c \
	dns/edns.c \
	dns/lru_table.c \
	dns/message.c \
	dns/nsec5_record.c \
	dns/packet.c \
	dns/random.c
check_PROGRAMS += tests/unit/dns/test_lru_table
check_PROGRAMS += tests/unit/dns/test_random
