/* Everything that the patches to Unbound call, but for the optional sk/hooks.h. These headers name
 * Unbound's structures but never look inside them, so they compile with any leading part of the
 * patch series applied. */
#ifndef PQ5_PLUGIN_HOOKS_H
#define PQ5_PLUGIN_HOOKS_H

#include "dns/random.h"
#include "plugin/algorithm/cache_dump_hooks.h"
#include "plugin/algorithm/explanation_hooks.h"
#include "plugin/algorithm/hooks.h"
#include "plugin/anchor/hooks.h"
#include "plugin/budget/hooks.h"
#include "plugin/core/hooks.h"
#include "plugin/downgrade/hooks.h"
#include "plugin/nsec5/hooks.h"
#include "plugin/service/hooks.h"
#include "plugin/timing/hooks.h"
#include "plugin/transport/hooks.h"
#include "plugin/wildcard/hooks.h"

#endif
