/* The table as unbound -V and unbound-control list_algorithms show it. */
#include "config.h"

#include "plugin/algorithm/feature.h"
#include "plugin/algorithm/hooks.h"
#include "util/data/packed_rrset.h"
#include "validator/core/algorithm_table.h"
#include "validator/val_secalgo.h"

static void print_row(const pq5_output *output, uint8_t number, const pq5_scheme *scheme)
{
    const char *state = dnskey_algo_id_is_supported(number) ? "on" : "off";
    const char *name = scheme ? scheme->name : pq5_algorithm_mnemonic(number);
    const char *library = scheme ? pq5_scheme_library(scheme) : "unbound";
    if (scheme && !pq5_scheme_available(scheme))
        state = "unavailable";
    pq5_print(output, "%-3u %-20s %-12s %s\n", number, name ? name : "-", name ? library : "-",
              state);
}

/* Our own numbers are listed while they are off too, to show what can be switched on. */
static void print_table(const pq5_output *output)
{
    const pq5_algorithm_table *table = pq5_algorithms();
    pq5_algorithm_map optional = {0};
    pq5_algorithm_map_add_preset(&optional, "pq5");
    pq5_algorithm_map_add_nsec5_aliases(&optional);
    for (int number = 1; number <= UINT8_MAX; number++) {
        const pq5_scheme *scheme = table->map.schemes[number];
        if (!scheme)
            scheme = optional.schemes[number];
        if (scheme || table->states[number] == PQ5_ROW_OFF || dnskey_algo_id_is_supported(number))
            print_row(output, (uint8_t)number, scheme);
    }
}

void pq5_list_algorithms(struct module_env *env, const char *arguments, const pq5_output *output)
{
    (void)env;
    if (arguments[0])
        pq5_print(output, "error command list_algorithms takes no arguments\n");
    else
        print_table(output);
}

static int print_to_stdout(struct remote_stream *stream, const char *text)
{
    (void)stream;
    return fputs(text, stdout) >= 0;
}

void pq5_print_default_algorithms(void)
{
    puts("\nDNSSEC algorithms (number, scheme, library, default state):");
    print_table(&(pq5_output){print_to_stdout, NULL});
}
