# Whose keys may vouch for what, and for how long.
libpq5unbound_a_SOURCES += \
	plugin/anchor/apex_any.c \
	plugin/anchor/authority.c \
	plugin/anchor/changes.c \
	plugin/anchor/forget.c
