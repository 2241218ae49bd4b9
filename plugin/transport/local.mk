# TCP first and ARRF.
libpq5unbound_a_SOURCES += \
	plugin/transport/exchange.c \
	plugin/transport/failure.c \
	plugin/transport/feature.c \
	plugin/transport/forecast.c \
	plugin/transport/tcp.c \
	plugin/transport/transfer.c \
	plugin/transport/udp.c
