/* Loads TLS files as the daemon does, but only to see that it can. */
#include "config.h"

#include "plugin/service/tls_files.h"

#include <openssl/ssl.h>
#include <sys/stat.h>

#include "plugin/service/hooks.h"
#include "plugin/service/path.h"
#include "util/config_file.h"
#include "util/log.h"
#include "util/net_help.h"

#define TICKET_KEY_SIZE 80

/* OpenSSL's own message for a file that it cannot open names neither the option nor the user. */
static bool readable(const char *option, const char *path)
{
    FILE *file = pq5_is_set(path) ? fopen(path, "r") : NULL;
    if (file)
        fclose(file);
    else if (pq5_is_set(path))
        log_err("%s: cannot read %s as user id %u: %s", option, path, geteuid(), strerror(errno));
    return file || !pq5_is_set(path);
}

static bool made(void *context)
{
    SSL_CTX_free(context);
    return context != NULL;
}

static bool ticket_keys_load(const struct config_strlist *keys, const char *root)
{
    if (!keys || !keys->str[0])
        return true;
    for (; keys; keys = keys->next) {
        const char *path = pq5_path_inside(root, keys->str);
        struct stat file;
        if (!readable("tls-session-ticket-keys", path))
            return false;
        if (stat(path, &file) != 0 || file.st_size < TICKET_KEY_SIZE) {
            log_err("tls-session-ticket-keys: %s must have %d bytes", path, TICKET_KEY_SIZE);
            return false;
        }
    }
    return true;
}

static bool service_keys_load(const struct config_file *cfg, const char *root)
{
    const char *key = pq5_path_inside(root, cfg->ssl_service_key);
    const char *pem = pq5_path_inside(root, cfg->ssl_service_pem);
    return readable("tls-service-key", key) && readable("tls-service-pem", pem) &&
           made(listen_sslctx_create(key, pem, NULL, cfg->tls_ciphers, cfg->tls_ciphersuites, 0, 1,
                                     0, cfg->tls_protocols)) &&
           ticket_keys_load(cfg->tls_session_ticket_keys.first, root);
}

bool pq5_tls_files_load(const struct config_file *cfg, const char *root)
{
    char *bundle = pq5_path_inside(root, cfg->tls_cert_bundle);
    return (!pq5_is_set(cfg->ssl_service_key) || service_keys_load(cfg, root)) &&
           readable("tls-cert-bundle", bundle) &&
           made(connect_sslctx_create(NULL, NULL, bundle, cfg->tls_win_cert));
}

bool pq5_control_keys_load(struct config_file *cfg)
{
    if (!options_remote_needs_tls(cfg))
        return true;
    char *key = fname_after_chroot(cfg->server_key_file, cfg, 1);
    char *pem = fname_after_chroot(cfg->server_cert_file, cfg, 1);
    bool load = readable("server-key-file", key) && readable("server-cert-file", pem) &&
                made(listen_sslctx_create(key, pem, pem, NULL, NULL, 0, 0, 0, cfg->tls_protocols));
    if (!load)
        log_err("a control-interface with an address needs the keys of unbound-control-setup");
    free(key);
    free(pem);
    return load;
}

bool pq5_dnstap_keys_load(const struct config_file *cfg)
{
    if (!cfg->dnstap || !cfg->dnstap_tls || !pq5_is_set(cfg->dnstap_ip))
        return true;
    return readable("dnstap-tls-client-key-file", cfg->dnstap_tls_client_key_file) &&
           readable("dnstap-tls-client-cert-file", cfg->dnstap_tls_client_cert_file) &&
           readable("dnstap-tls-cert-bundle", cfg->dnstap_tls_cert_bundle);
}
