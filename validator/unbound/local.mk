# The glue between Unbound and the rest. That of SK-DNSSEC is listed in transport/sk/local.mk.

# All that the patches up to 0101 call.
SIGNATURE_GLUE = validator/unbound/signature.c

# What all features share: options, start and stop, remote control, RRsets.
libpq5unbound_a_SOURCES += \
	validator/unbound/control.c \
	validator/unbound/feature.c \
	validator/unbound/option.c \
	validator/unbound/option_routes.c \
	validator/unbound/rrset_subset.c

# Algorithms, and the verdicts that depend on them.
libpq5unbound_a_SOURCES += $(SIGNATURE_GLUE) \
	validator/unbound/algorithm_feature.c \
	validator/unbound/algorithm_listing.c \
	validator/unbound/anchor_review.c \
	validator/unbound/cache_dump.c \
	validator/unbound/downgrade_cuts.c \
	validator/unbound/downgrade_data.c \
	validator/unbound/downgrade_keys.c \
	validator/unbound/downgrade_rfc5011.c \
	validator/unbound/explanation.c \
	validator/unbound/key_records.c

# NSEC5 and wildcard expansions.
libpq5unbound_a_SOURCES += \
	validator/unbound/expansion.c \
	validator/unbound/nsec5_answer.c \
	validator/unbound/nsec5_ds.c \
	validator/unbound/nsec5_feature.c \
	validator/unbound/nsec5_judge.c \
	validator/unbound/nsec5_keys.c \
	validator/unbound/nsec5_proofs.c \
	validator/unbound/nsec5_types.c

# The timing log and the traffic counters.
libpq5unbound_a_SOURCES += \
	validator/unbound/timing_feature.c \
	validator/unbound/timing_link.c \
	validator/unbound/timing_query.c \
	validator/unbound/traffic_feature.c

# Budgets.
libpq5unbound_a_SOURCES += \
	validator/unbound/budget_admission.c \
	validator/unbound/budget_charging.c \
	validator/unbound/budget_feature.c \
	validator/unbound/budget_report.c

# TCP first and ARRF.
libpq5unbound_a_SOURCES += \
	validator/unbound/transport_exchange.c \
	validator/unbound/transport_failure.c \
	validator/unbound/transport_feature.c \
	validator/unbound/transport_tcp.c \
	validator/unbound/transport_transfer.c \
	validator/unbound/transport_udp.c
