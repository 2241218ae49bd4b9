# Budgets.
libpq5unbound_a_SOURCES += \
	plugin/budget/admission.c \
	plugin/budget/charging.c \
	plugin/budget/feature.c \
	plugin/budget/overload.c \
	plugin/budget/report.c \
	plugin/budget/turns.c
