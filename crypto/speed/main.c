/* pq5-speed: the cost of signing and verifying with each scheme and VRF, as JSON. */
#include "crypto/speed/measure.h"
#include "crypto/speed/report.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define EXIT_USAGE 2
#define MAX_MILLISECONDS 10000
#define MAX_SUBJECTS (PQ5_MAX_SCHEMES + PQ5_VRF_COUNT)

static pq5_subject subjects[MAX_SUBJECTS];
static size_t subject_count;
static unsigned rounds = 9, milliseconds = 10;

static void add_scheme(const pq5_scheme *scheme)
{
    pq5_subject *subject = &subjects[subject_count++];
    subject->scheme = scheme;
    snprintf(subject->name, sizeof subject->name, "%s", scheme->name);
}

static void list_subjects(void)
{
    for (size_t i = 0; i < pq5_scheme_count(); i++)
        add_scheme(pq5_scheme_at(i));
    for (uint8_t algorithm = 1; algorithm <= PQ5_VRF_COUNT; algorithm++) {
        pq5_subject *subject = &subjects[subject_count++];
        subject->vrf = pq5_vrf_by_algorithm(algorithm);
        snprintf(subject->name, sizeof subject->name, "vrf-%s", subject->vrf->name);
    }
}

/* Adds a library's scheme when it is first named. */
static size_t find_subject(const char *name)
{
    const pq5_scheme *scheme = NULL;
    const char *problem = strchr(name, ':') ? pq5_scheme_find(name, &scheme) : NULL;
    if (problem)
        errx(EXIT_USAGE, "%s: %s", name, problem);
    for (size_t i = 0; i < subject_count; i++)
        if (strcasecmp(subjects[i].name, scheme ? scheme->name : name) == 0)
            return i;
    if (!scheme)
        errx(EXIT_USAGE, "no scheme or VRF is called '%s'; see --help", name);
    add_scheme(scheme);
    return subject_count - 1;
}

static void keep_named_subjects(char *const *names, int count)
{
    bool named[MAX_SUBJECTS] = {0};
    for (int n = 0; n < count; n++)
        named[find_subject(names[n])] = true;
    size_t kept = 0;
    for (size_t i = 0; i < subject_count; i++)
        if (named[i])
            subjects[kept++] = subjects[i];
    subject_count = kept;
}

static void print_help(void)
{
    puts("Usage: pq5-speed [--rounds N] [--milliseconds MS] [NAME...]\n"
         "Prints as JSON the CPU time of signing and verifying, beside stock Unbound's way.\n\n"
         "  --rounds N         samples of each operation, interleaved (default 9)\n"
         "  --milliseconds MS  CPU time for one sample (default 10)\n"
         "  --help, --version\n\n"
         "A name is oqs:NAME or openssl:NAME, as pq5-keygen --list shows them, or one of these,\n"
         "all of which are measured by default:");
    for (size_t i = 0; i < subject_count; i++)
        printf("  %s\n", subjects[i].name);
}

static unsigned read_number(const char *option, unsigned max)
{
    char *end;
    unsigned long number = strtoul(optarg, &end, 10);
    if (*end || number < 1 || number > max)
        errx(EXIT_USAGE, "%s takes a number from 1 to %u, not '%s'", option, max, optarg);
    return (unsigned)number;
}

static void read_arguments(int argc, char **argv)
{
    static const struct option options[] = {{"rounds", required_argument, NULL, 'r'},
                                            {"milliseconds", required_argument, NULL, 'm'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'V'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "hV", options, NULL)) != -1;) {
        switch (option) {
        case 'r':
            rounds = read_number("--rounds", PQ5_SPEED_MAX_ROUNDS);
            break;
        case 'm':
            milliseconds = read_number("--milliseconds", MAX_MILLISECONDS);
            break;
        case 'h':
            print_help();
            exit(EXIT_SUCCESS);
        case 'V':
            puts("pq5-speed " PQ5_VERSION);
            exit(EXIT_SUCCESS);
        default:
            errx(EXIT_USAGE, "see --help");
        }
    }
    if (optind < argc)
        keep_named_subjects(argv + optind, argc - optind);
}

int main(int argc, char **argv)
{
    list_subjects();
    read_arguments(argc, argv);
    pq5_subject *end = subjects + subject_count;
    for (pq5_subject *subject = subjects; subject < end; subject++)
        if ((subject->vrf || pq5_scheme_available(subject->scheme)) && !pq5_subject_open(subject))
            errx(EXIT_FAILURE, "%s: cannot make a key", subject->name);
    for (size_t round = 0; round < rounds; round++)
        for (pq5_subject *subject = subjects; subject < end; subject++)
            if (subject->key.data && !pq5_measure_round(subject, round, milliseconds))
                errx(EXIT_FAILURE, "%s: signing or verifying failed", subject->name);

    pq5_print_speeds(subjects, subject_count, rounds);
    for (pq5_subject *subject = subjects; subject < end; subject++)
        pq5_subject_close(subject);
    if (fflush(stdout) != 0 || ferror(stdout))
        err(EXIT_FAILURE, "cannot write the results");
    return EXIT_SUCCESS;
}
