# The glue between Unbound and the rest.
include plugin/core/local.mk
include plugin/algorithm/local.mk
include plugin/anchor/local.mk
include plugin/downgrade/local.mk
include plugin/wildcard/local.mk
include plugin/nsec5/local.mk
include plugin/timing/local.mk
include plugin/service/local.mk
include plugin/budget/local.mk
include plugin/transport/local.mk
include plugin/sk/local.mk
