# What all features share: options, start and stop, remote control, RRsets.
libpq5unbound_a_SOURCES += \
	plugin/core/control.c \
	plugin/core/defaults.c \
	plugin/core/feature.c \
	plugin/core/option.c \
	plugin/core/option_routes.c \
	plugin/core/rrset_subset.c
