# Algorithms, and the texts of the verdicts that depend on them.
libpq5unbound_a_SOURCES += \
	plugin/algorithm/anchor_review.c \
	plugin/algorithm/cache_dump.c \
	plugin/algorithm/explanation.c \
	plugin/algorithm/feature.c \
	plugin/algorithm/key_records.c \
	plugin/algorithm/listing.c \
	plugin/algorithm/signature.c

# All that the patches up to 0101 call.
SIGNATURE_GLUE = plugin/algorithm/signature.c
