# NSEC5.
libpq5unbound_a_SOURCES += \
	plugin/nsec5/answer.c \
	plugin/nsec5/ds.c \
	plugin/nsec5/feature.c \
	plugin/nsec5/judge.c \
	plugin/nsec5/keys.c \
	plugin/nsec5/proofs.c \
	plugin/nsec5/type_names.c \
	plugin/nsec5/types.c
