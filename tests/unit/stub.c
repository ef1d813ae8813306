/* The gdb remote protocol: its syntax, target descriptions, and a conversation with gdbserver. */
#include "harness/capture/gdb/remote.h"
#include "tests/unit/suite.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

static const struct {
    const char *bytes;
    enum packet_kind kind;
    size_t used;
    const char *payload;
} packets[] = {
    {"", PACKET_INCOMPLETE, 0, NULL},       {"+$OK#9a", PACKET_ACCEPTED, 1, NULL},
    {"-", PACKET_REJECTED, 1, NULL},        {"$OK#9a+", PACKET_DATA, 6, "OK"},
    {"$#00", PACKET_DATA, 4, ""},           {"$OK#9", PACKET_INCOMPLETE, 0, NULL},
    {"$OK", PACKET_INCOMPLETE, 0, NULL},    {"$OK#9b", PACKET_CORRUPT, 6, NULL},
    {"$OK#zz", PACKET_CORRUPT, 6, NULL},    {"$0* #7a", PACKET_DATA, 7, "0000"},
    {"$* #4a", PACKET_MALFORMED, 6, NULL},  {"$0*#5a", PACKET_MALFORMED, 6, NULL},
    {"SSH-2.0", PACKET_MALFORMED, 1, NULL},
};

START_TEST(packets_are_parsed)
{
    g_autoptr(GString) payload = g_string_new("stale");
    const char *bytes = packets[_i].bytes;
    size_t used;
    ck_assert_int_eq(packet_parse((const uint8_t *)bytes, strlen(bytes), &used, payload),
                     packets[_i].kind);
    ck_assert_uint_eq(used, packets[_i].used);
    if (packets[_i].payload)
        ck_assert_str_eq(payload->str, packets[_i].payload);
}

START_TEST(any_bytes_are_parsed_within_bounds)
{
    static const char alphabet[] = "$#*}+-0a;:Tpw.\0\xff";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) payload = g_string_new(NULL);
    for (int round = 0; round < 20000; round++) {
        size_t size = g_rand_int_range(random, 1, 12), used;
        g_autofree char *bytes = g_malloc(size), *text = NULL;
        struct stop stop;
        for (size_t i = 0; i < size; i++)
            bytes[i] = alphabet[g_rand_int_range(random, 0, sizeof(alphabet) - 1)];
        enum packet_kind kind = packet_parse((uint8_t *)bytes, size, &used, payload);
        if (used > size || (used == 0) != (kind == PACKET_INCOMPLETE))
            ck_abort_msg("round %d used %zu of %zu bytes", round, used, size);
        packet_unescape(bytes, size, g_string_truncate(payload, 0));
        packet_parse_stop(text = g_strndup(bytes, size), &stop);
    }
}

START_TEST(an_endless_packet_is_refused)
{
    g_autofree char *bytes = g_strnfill(MAX_PAYLOAD_SIZE + 2, '$');
    g_autoptr(GString) payload = g_string_new(NULL);
    size_t used;
    ck_assert_int_eq(packet_parse((uint8_t *)bytes, strlen(bytes), &used, payload),
                     PACKET_MALFORMED);
}

START_TEST(stops_are_parsed)
{
    struct stop stop;
    ck_assert(packet_parse_stop("T1e1d:00ff;thread:p1a.1b;core:0;", &stop));
    ck_assert(stop.kind == STOP_SIGNAL && stop.thread.process == 26 && stop.thread.thread == 27);
    ck_assert_int_eq(signal_from_gdb(stop.number), SIGUSR1);
    ck_assert(packet_parse_stop("T05fork:p2.2;thread:p1.1;", &stop));
    ck_assert(stop.kind == STOP_FORKED && stop.child.process == 2 && stop.thread.process == 1);
    ck_assert(packet_parse_stop("W2a;process:1", &stop));
    ck_assert(stop.kind == STOP_EXITED && stop.number == 42);
    ck_assert(packet_parse_stop("w0;p1.3", &stop));
    ck_assert(stop.kind == STOP_THREAD_EXITED && stop.thread.thread == 3);
    ck_assert(packet_parse_stop("X0a", &stop));
    ck_assert(stop.kind == STOP_KILLED && signal_from_gdb(stop.number) == SIGBUS);
    ck_assert(!packet_parse_stop("E01", &stop) && !packet_parse_stop("T5", &stop));
    ck_assert(!packet_parse_stop("", &stop) && !packet_parse_stop("W", &stop));
    ck_assert(signal_from_gdb(77) == 32 && signal_from_gdb(45) == 33 && !signal_from_gdb(143));
}

/* arm64's registers, with the pc numbered before the rest and a wide register in between. */
static char *describe_arm64(void)
{
    GString *text = g_string_new("<feature><reg name='x0' bitsize='64' regnum='2'/>");
    for (int i = 1; i <= 30; i++)
        g_string_append_printf(text, "<reg name='x%d' bitsize='64'/>", i);
    g_string_append(text, "<reg name='sp' bitsize='64'/><reg name='vg' bitsize='64' regnum='85'/>"
                          "<reg name='pc' bitsize='64' regnum='0'/><reg name='v0' bitsize='128'/>"
                          "</feature>");
    return g_string_free(text, false);
}

static GString *read_document(void *top, const char *name)
{
    if (g_str_equal(name, "core.xml")) {
        g_autofree char *text = describe_arm64();
        return g_string_new(text);
    }
    return g_str_equal(name, "target.xml") ? g_string_new(top) : NULL;
}

#define INCLUDING(name) "<!DOCTYPE target SYSTEM 'x'><target><xi:include href='" name "'/></target>"

START_TEST(registers_are_laid_out_by_number)
{
    const struct arch *arch = arch_by_name("arm64");
    struct description description;
    ck_assert(description_read(&description, arch, read_document, INCLUDING("core.xml"), NULL));
    ck_assert_uint_eq(description.places[arch->pc].offset, 0);
    ck_assert_uint_eq(description.places[0].offset, 24);
    ck_assert_uint_eq(description.places[arch->sp].number, 33);
    ck_assert(!(description.present >> arch->pac_mask & 1));
}

static const char *const bad_descriptions[][3] = {
    {"riscv64", INCLUDING("core.xml"), "isn't riscv64"},
    {"arm64", INCLUDING("target.xml"), "too many documents"},
    {"arm64", INCLUDING("other.xml"), "other.xml can't be read"},
    {"arm64", "<target><reg name='pc' bitsize='-8'/></target>", "bad name, size or number"},
    {"arm64", "<target><reg name='pc' bitsize='64' regnum='70000'/></target>", "bad name"},
    {"arm64", "<target>", "target description"},
};

START_TEST(bad_descriptions_are_refused)
{
    const char *const *bad = bad_descriptions[_i];
    struct description description;
    g_autoptr(GError) error = NULL;
    ck_assert(!description_read(&description, arch_by_name(bad[0]), read_document, (void *)bad[1],
                                &error));
    ck_assert_int_eq(error_status(error), STATUS_BAD_INPUT);
    ck_assert_msg(strstr(error->message, bad[2]), "%s", error->message);
}

/* Queues replies for a client that is yet to ask. The other end stays open, in ends[1]. */
static int script(int ends[2], const char *const *replies)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    for (; *replies; replies++)
        if (**replies == '!')
            g_string_append(bytes, *replies + 1);
        else
            packet_frame(bytes, *replies);
    ck_assert_int_eq(write(ends[1], bytes->str, bytes->len), bytes->len);
    return ends[0];
}

static char *requests_of(int fd)
{
    char *text = g_malloc0(4096);
    ck_assert_int_gt(read(fd, text, 4095), 0);
    close(fd);
    return text;
}

START_TEST(damaged_packets_are_sent_again)
{
    int ends[2];
    struct connection connection;
    connection_init(&connection, script(ends, (const char *[]){"!-+$OK#00", "OK", NULL}));
    ck_assert_str_eq(connection_ask(&connection, "g"), "OK");
    shutdown(ends[1], SHUT_WR);
    ck_assert_str_eq(connection_ask(&connection, "?"), "");
    ck_assert(connection.closed && connection.error);
    connection_clear(&connection);
    g_autofree char *requests = requests_of(ends[1]);
    ck_assert_str_eq(requests, "$g#67$g#67-+$?#3f");
}

START_TEST(a_silent_stub_runs_out_of_time)
{
    int ends[2];
    struct connection connection;
    connection_init(&connection, script(ends, (const char *[]){NULL}));
    connection.deadline = g_get_monotonic_time() + 1000;
    ck_assert_str_eq(connection_await(&connection), "");
    ck_assert(connection.timed_out);
    connection_clear(&connection);
    close(ends[1]);
}

/* Unlike QEMU, it drops acknowledgements, compresses runs, and may read only part of a range. */
START_TEST(gdbserver_is_understood)
{
    g_autofree char *described = describe_arm64(), *document = g_strconcat("l", described, NULL);
    const char *replies[] = {"",
                             "PacketSize=47ff;QStartNoAckMode+",
                             "OK",
                             "vCont;c;C;s;S",
                             "T05thread:p7.7;",
                             document,
                             "mp7.7",
                             "l",
                             "00100*(x*<0*,",
                             "0200000000000000",
                             "0102",
                             "03",
                             "E01",
                             "F5",
                             "F3;a}]}\003",
                             "F0;",
                             "F0",
                             "O6869",
                             "W03;process:7",
                             NULL};
    const struct arch *arch = arch_by_name("arm64");
    struct remote remote;
    uint64_t values[MAX_REGISTERS], vg = (uint64_t)arch_register_by_dwarf(arch, 46);
    uint8_t bytes[3];
    int ends[2];
    ck_assert(remote_open(&remote, script(ends, replies), arch, 0, false));
    ck_assert(!remote.is_qemu && !remote.connection.acknowledged);
    ck_assert_uint_eq(remote_pc(&remote), 0x1000);
    ck_assert_uint_eq(remote_read_registers(&remote, REGISTER_BIT(vg), values), REGISTER_BIT(vg));
    ck_assert_uint_eq(values[vg], 2);
    ck_assert(remote_read(&remote, 0x20, bytes, 3));
    ck_assert_mem_eq(bytes, "\1\2\3", 3);
    ck_assert(!remote_read(&remote, 0, bytes, 1));
    g_autoptr(GString) file = remote_file(&remote, "/a");
    ck_assert_str_eq(file->str, "a}#");
    remote_resume(&remote, 's', 30, 'c');
    ck_assert(!remote_wait(&remote) && !remote_failed(&remote) && remote.stop.number == 3);
    remote_clear(&remote);
    g_autofree char *requests = requests_of(ends[1]);
    ck_assert(strstr(requests, "$p55#") && strstr(requests, "$m22,1#"));
    ck_assert(strstr(requests, "$vCont;S1e:p7.7;c#") && !strstr(requests, "+$g"));
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("stub");
    TCase *tests = tcase_create("protocol");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, packets_are_parsed, 0, G_N_ELEMENTS(packets));
    tcase_add_test(tests, any_bytes_are_parsed_within_bounds);
    tcase_add_test(tests, an_endless_packet_is_refused);
    tcase_add_test(tests, stops_are_parsed);
    tcase_add_test(tests, registers_are_laid_out_by_number);
    tcase_add_loop_test(tests, bad_descriptions_are_refused, 0, G_N_ELEMENTS(bad_descriptions));
    tcase_add_test(tests, damaged_packets_are_sent_again);
    tcase_add_test(tests, a_silent_stub_runs_out_of_time);
    tcase_add_test(tests, gdbserver_is_understood);
    suite_add_tcase(suite, tests);
    return suite;
}
