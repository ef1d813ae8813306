/*
 * Drives headless Chromium through its DevTools pipe.
 *
 *   drive-browser CHROMIUM STEP...
 *
 * The steps are open=URL, reload, print=EXPRESSION, key=NAME, type=TEXT, width=PIXELS, scheme=dark
 * and picture=FILE.png. It also prints each request for another URL, each dialog and each error.
 */
#include "harness/support/cleanup.h"
#include "harness/support/json.h"
#include "harness/support/process.h"
#include "harness/worker/protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define PATIENCE_SECONDS 120
#define HEIGHT 900

static const char ready[] = "new Promise(done => (function look() { document.body?.dataset.ready "
                            "? done() : setTimeout(look, 10); })())";
static int channel;
static FILE *replies;
static char *session;
static bool page_loaded;

G_NORETURN static void die(const char *what)
{
    g_printerr("drive-browser: %s\n", what);
    exit(1);
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_text_at(object, key);
    return text ? text : "";
}

static json_t *next_message(void)
{
    g_autofree char *text = NULL;
    size_t room = 0;
    if (getdelim(&text, &room, 0, replies) <= 0)
        die("the browser doesn't answer");
    json_t *message = json_loads(text, JSON_ALLOW_NUL, NULL);
    const char *event = text_of(message, "method");
    const json_t *details = json_object_get(message, "params");
    const char *url = text_of(json_object_get(details, "request"), "url");
    page_loaded |= g_str_equal(event, "Page.loadEventFired");
    if (g_str_equal(event, "Network.requestWillBeSent") && !g_str_has_prefix(url, "data:") &&
        !g_str_equal(text_of(details, "type"), "Document"))
        printf("request: %s\n", url);
    if (g_strv_contains((const char *[]){"Runtime.exceptionThrown", "Log.entryAdded",
                                         "Page.javascriptDialogOpening", NULL},
                        event))
        printf("trouble: %s\n", text);
    return message;
}

static json_t *call(const char *method, json_t *parameters)
{
    static unsigned last_id;
    json_auto_t *request = json_pack("{si ss so* ss*}", "id", ++last_id, "method", method, "params",
                                     parameters, "sessionId", session);
    g_autofree char *text = json_dumps(request, 0);
    if (!send_all(channel, text, strlen(text) + 1))
        die("the browser has gone");
    for (;;) {
        json_auto_t *message = next_message();
        if (json_integer_at(message, "id") != last_id)
            continue;
        if (json_object_get(message, "error"))
            die(json_dumps(message, 0));
        return json_incref(json_object_get(message, "result"));
    }
}

static void tell(const char *method, json_t *parameters)
{
    json_decref(call(method, parameters));
}

static void evaluate(const char *expression, bool printed)
{
    json_auto_t *answer =
        call("Runtime.evaluate", json_pack("{ss sb sb}", "expression", expression, "awaitPromise",
                                           true, "returnByValue", true));
    const json_t *value = json_object_get(json_object_get(answer, "result"), "value");
    g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
    if (json_object_get(answer, "exceptionDetails"))
        die(json_dumps(answer, 0));
    if (printed)
        printf("%s\n", json_is_string(value) ? json_string_value(value)
                       : text                ? text
                                             : "undefined");
}

static void load(const char *method, json_t *parameters)
{
    page_loaded = false;
    tell(method, parameters);
    while (!page_loaded)
        json_decref(next_message());
}

static void open_page(const char *url)
{
    load("Page.navigate", json_pack("{ss}", "url", "about:blank"));
    load("Page.navigate", json_pack("{ss}", "url", url));
    if (!g_str_has_suffix(url, ".svg"))
        evaluate(ready, false);
}

static void reload(void)
{
    load("Page.reload", NULL);
    evaluate(ready, false);
}

static void press(const char *name)
{
    static const struct {
        const char *name, *text;
        int code;
    } keys[] = {{"Tab", "", 9},        {"Enter", "\r", 13}, {"Escape", "", 27},
                {"ArrowLeft", "", 37}, {"ArrowUp", "", 38}, {"ArrowRight", "", 39},
                {"ArrowDown", "", 40}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        for (int up = 0; up < 2 && g_str_equal(keys[i].name, name); up++)
            tell("Input.dispatchKeyEvent",
                 json_pack("{ss ss ss si}", "type", up ? "keyUp" : "keyDown", "key", name, "text",
                           keys[i].text, "windowsVirtualKeyCode", keys[i].code));
}

static void take_picture(const char *path)
{
    json_auto_t *answer =
        call("Page.captureScreenshot", json_pack("{sb}", "captureBeyondViewport", true));
    size_t size;
    g_autofree char *bytes = (char *)g_base64_decode(text_of(answer, "data"), &size);
    if (!g_file_set_contents(path, bytes, (gssize)size, NULL))
        die("can't write the picture");
}

static void take_step(const char *step)
{
    const char *value = step + strcspn(step, "=") + (strchr(step, '=') != NULL);
    if (g_str_has_prefix(step, "open="))
        open_page(value);
    else if (g_str_equal(step, "reload"))
        reload();
    else if (g_str_has_prefix(step, "print="))
        evaluate(value, true);
    else if (g_str_has_prefix(step, "key="))
        press(value);
    else if (g_str_has_prefix(step, "type="))
        tell("Input.insertText", json_pack("{ss}", "text", value));
    else if (g_str_has_prefix(step, "width="))
        tell("Emulation.setDeviceMetricsOverride",
             json_pack("{si si si sb}", "width", (int)g_ascii_strtoll(value, NULL, 10), "height",
                       HEIGHT, "deviceScaleFactor", 1, "mobile", false));
    else if (g_str_has_prefix(step, "scheme="))
        tell("Emulation.setEmulatedMedia",
             json_pack("{s[{ss ss}]}", "features", "name", "prefers-color-scheme", "value", value));
    else if (g_str_has_prefix(step, "picture="))
        take_picture(value);
    else
        die(step);
}

static void start(struct process *browser, const char *program)
{
    g_autofree char *directory = scratch_directory(NULL);
    g_autoptr(GPtrArray) arguments = arguments_new();
    int sockets[2];
    if (!directory || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        die("no room to start");
    arguments_add(arguments, program, "--headless", "--remote-debugging-pipe", "--disable-gpu",
                  "--hide-scrollbars", "--disable-quic", "--no-first-run",
                  "--disable-background-networking", "--disable-component-update", "--disable-sync",
                  "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND", "about:blank",
                  geteuid() == 0 ? "--no-sandbox" : NULL, NULL);
    g_ptr_array_add(arguments, g_strconcat("--user-data-dir=", directory, NULL));
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", directory, true);
    struct process_options options = {.environment = environment,
                                      .output = "/dev/null",
                                      .errors_to_output = true,
                                      .passed = {sockets[1], sockets[1]}};
    if (!process_start(browser, (const char **)arguments->pdata, &options, NULL))
        die("can't start the browser");
    close(sockets[1]);
    channel = sockets[0];
    setsockopt(channel, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){PATIENCE_SECONDS, 0},
               sizeof(struct timeval));
    replies = fdopen(channel, "r");
}

int main(int argc, char **argv)
{
    static const char *const watched[] = {"Page.enable", "Network.enable", "Runtime.enable",
                                          "Log.enable"};
    struct process browser;
    if (argc < 3)
        die("usage: drive-browser CHROMIUM STEP...");
    cleanup_install();
    start(&browser, argv[1]);
    json_auto_t *tab = call("Target.createTarget", json_pack("{ss}", "url", "about:blank"));
    json_auto_t *attached =
        call("Target.attachToTarget",
             json_pack("{ss sb}", "targetId", text_of(tab, "targetId"), "flatten", true));
    session = g_strdup(text_of(attached, "sessionId"));
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++)
        tell(watched[i], NULL);
    take_step("width=1200");
    for (int i = 2; i < argc; i++)
        take_step(argv[i]);
    process_kill(&browser);
    return 0;
}
