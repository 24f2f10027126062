/* The directives of a test file. One starts in the first column and takes in the indented lines
 * after it. */
#include "tool/test/case.h"
#include "tool/test/table.h"

#include <ctype.h>

#define MAX_RESOURCE_BYTES (UINT64_C(1) << 36)

typedef struct file_parser {
    test_scanner scanner;
    test_case test; /* the one being read; it has no name before the first `test` */
    LIST(test_table) tables;
    test_tolerance tolerance;
    bool no_literals;
} file_parser;

static bool expect_keyword(test_scanner *scanner, const char *keyword)
{
    unsigned choice;
    return test_scan_choice(scanner, "a keyword", &keyword, 1, &choice);
}

/* Up to `count` sizes with an x between them. Those left out keep their values. */
static bool scan_sizes(test_scanner *scanner, unsigned count, uint32_t *sizes)
{
    unsigned axis = 0;
    do {
        if (!test_scan_count(scanner, "a size", &sizes[axis++]))
            return false;
    } while (axis < count && test_scan_symbol(scanner, "x"));
    return true;
}

/* An optional `at X` or `at X,Y`. */
static bool scan_position(test_scanner *scanner, uint32_t position[2])
{
    return !test_scan_keyword(scanner, "at") ||
           (test_scan_count(scanner, "a column", &position[0]) &&
            (!test_scan_symbol(scanner, ",") || test_scan_count(scanner, "a row", &position[1])));
}

static bool parse_target(file_parser *parser)
{
    unsigned choice;
    bool known = test_scan_choice(&parser->scanner, "a target", test_target_names,
                                  TEST_TARGET_COUNT, &choice);
    parser->test.target = (test_target)choice;
    return known;
}

static bool parse_math(file_parser *parser)
{
    unsigned choice;
    bool known =
        test_scan_choice(&parser->scanner, "a mode", test_math_names, TEST_MATH_COUNT, &choice);
    parser->test.math = (test_math)choice;
    return known;
}

static bool parse_simds(file_parser *parser)
{
    return test_scan_count(&parser->scanner, "a number of SIMDs", &parser->test.simd_count) &&
           (parser->test.simd_count || test_scan_fail(&parser->scanner, "there must be a SIMD"));
}

static bool parse_needs(file_parser *parser)
{
    parser->test.needs_double_denormals = true;
    return expect_keyword(&parser->scanner, "double_denormals");
}

/* The IL loses the indentation of its first line, so that columns count from there. */
static bool parse_kernel(file_parser *parser)
{
    test_scanner *scanner = &parser->scanner;
    const char *rest = test_scan_line(scanner);
    if ((*rest && *rest != '#') || !scanner->at[strspn(scanner->at, " \t\r\n")])
        return test_scan_fail(scanner, "the IL goes on indented lines below 'kernel'");
    const char *from = scanner->at + 1;
    size_t indentation = strspn(from + strspn(from, "\r\n"), " \t");
    char *text = ARENA_NEW(scanner->memory, char, strlen(from) + 1);
    for (char *to = text; *from;) {
        from += MIN(indentation, strspn(from, " \t"));
        size_t length = strcspn(from, "\n");
        length += from[length] == '\n';
        memcpy(to, from, length);
        to += length;
        from += length;
    }
    scanner->at = from;
    LIST_APPEND(scanner->memory, parser->test.kernels, text);
    return true;
}

static bool scan_format(test_scanner *scanner, uint8_t *format)
{
    const char *names[FORMAT_COUNT];
    for (unsigned i = 0; i < FORMAT_COUNT; i++)
        names[i] = formats[i].name;
    unsigned choice;
    bool known = test_scan_choice(scanner, "a format", names, FORMAT_COUNT, &choice);
    *format = (uint8_t)choice;
    return known;
}

static bool parse_resource(file_parser *parser)
{
    test_scanner *scanner = &parser->scanner;
    test_resource resource = {0};
    do {
        const char *name = test_scan_name(scanner, "a name such as i0");
        if (!name)
            return false;
        if (test_find_resource(&parser->test, name))
            return test_scan_fail(scanner, "'%s' already has a resource", name);
        LIST_APPEND(scanner->memory, resource.names, name);
    } while (test_scan_symbol(scanner, ","));

    uint32_t sizes[2] = {0};
    if (!scan_format(scanner, &resource.format) || !scan_sizes(scanner, 2, sizes))
        return false;
    if (!sizes[0] ||
        (uint64_t)sizes[0] * MAX(sizes[1], 1) > MAX_RESOURCE_BYTES / formats[resource.format].size)
        return test_scan_fail(scanner, "a resource holds from one element to 64 GiB");
    resource.width = sizes[0];
    resource.height = sizes[1];
    resource.global = test_scan_keyword(scanner, "global");
    resource.remote = test_scan_keyword(scanner, "remote");
    LIST_APPEND(scanner->memory, parser->test.resources, resource);
    return true;
}

/* An optional `as BITS`. */
static bool scan_value_size(test_scanner *scanner, unsigned *size)
{
    static const char *const widths[] = {"8", "16", "32"};
    unsigned choice;
    if (!test_scan_keyword(scanner, "as"))
        return true;
    if (!test_scan_choice(scanner, "a number of bits", widths, COUNT_OF(widths), &choice))
        return false;
    *size = 1U << choice;
    return true;
}

/* After `lane`, the values go to that lane of one element after another. */
static bool scan_lane_values(test_scanner *scanner, const test_resource *resource, unsigned size,
                             test_span *span)
{
    static const char *const lanes[IL_COMPONENTS] = {"x", "y", "z", "w"};
    unsigned count = MIN(formats[resource->format].size / size, IL_COMPONENTS);
    unsigned lane;
    test_span packed = {0};
    if (!test_scan_choice(scanner, "a lane", lanes, count, &lane) ||
        !test_scan_values(scanner, size, &packed))
        return false;
    unsigned gap = lane;
    for (uint32_t i = 0; i < packed.values.count; i++) {
        test_value value = packed.values.items[i];
        if (value.size != size)
            return test_scan_fail(scanner, "a lane cannot hold a value of 64 bits");
        for (unsigned skipped = 0; skipped < gap && !value.alternative; skipped++)
            LIST_APPEND(scanner->memory, span->values,
                        (test_value){.size = value.size, .match = TEST_MATCH_ANY});
        LIST_APPEND(scanner->memory, span->values, value);
        gap = formats[resource->format].size / size - 1;
    }
    return true;
}

/* What `data` and `expect` share. Returns NULL on failure. */
static test_resource *scan_span(file_parser *parser, test_span *span)
{
    test_scanner *scanner = &parser->scanner;
    test_scanner start = *scanner;
    const char *name = test_scan_name(scanner, "the name of a resource");
    if (!name)
        return NULL;
    test_resource *resource = test_find_resource(&parser->test, name);
    if (!resource) {
        test_scan_fail(scanner, "no 'resource' above has the name '%s'", name);
        return NULL;
    }
    uint32_t position[2] = {0};
    unsigned size = test_value_size(resource);
    if (!scan_position(scanner, position) || !scan_value_size(scanner, &size) ||
        !(test_scan_keyword(scanner, "lane") ? scan_lane_values(scanner, resource, size, span)
                                             : test_scan_values(scanner, size, span)))
        return NULL;
    span->line = start.line;
    span->offset =
        ((uint64_t)position[1] * resource->width + position[0]) * formats[resource->format].size;
    if (position[0] >= resource->width || position[1] >= MAX(resource->height, 1) ||
        span->offset + test_span_bytes(span) > test_resource_bytes(resource)) {
        test_scan_fail(&start, "the values pass the end of '%s'", name);
        return NULL;
    }
    return resource;
}

static bool parse_data(file_parser *parser)
{
    test_span span = {0};
    test_resource *resource = scan_span(parser, &span);
    if (!resource)
        return false;
    for (uint32_t i = 0; i < span.values.count; i++) {
        if (span.values.items[i].alternative)
            return test_scan_fail(&parser->scanner, "data takes no alternatives");
    }
    LIST_APPEND(parser->scanner.memory, resource->data, span);
    return true;
}

static bool parse_expect(file_parser *parser)
{
    test_span span = {.tolerance = parser->tolerance};
    test_resource *resource = scan_span(parser, &span);
    if (resource)
        LIST_APPEND(parser->scanner.memory, resource->expected, span);
    return resource != NULL;
}

static bool parse_tolerance(file_parser *parser)
{
    test_scanner *scanner = &parser->scanner;
    test_tolerance *tolerance = &parser->tolerance;
    *tolerance = (test_tolerance){0};
    if (test_scan_keyword(scanner, "none"))
        return true;
    if (test_scan_keyword(scanner, "ulp") &&
        !test_scan_count(scanner, "a number of ULPs", &tolerance->ulps))
        return false;
    if (test_scan_keyword(scanner, "abs")) {
        uint32_t bits;
        if (!test_scan_words(scanner, 1, &bits))
            return false;
        tolerance->absolute = float_from_bits(bits);
    }
    if (!tolerance->ulps && !(tolerance->absolute > 0))
        return test_scan_expected(scanner, "'none', or 'ulp' or 'abs' with an amount above zero");
    tolerance->fast_math_only = test_scan_keyword(scanner, "fast");
    return true;
}

static bool parse_sampler(file_parser *parser)
{
    static const char *const filters[] = {"nearest", "linear"};
    test_scanner *scanner = &parser->scanner;
    test_sampler sampler = {0};
    unsigned choice;
    if (!test_scan_symbol(scanner, "s"))
        return test_scan_expected(scanner, "a name such as s0");
    if (!test_scan_count(scanner, "the sampler's number", &sampler.number) ||
        !test_scan_choice(scanner, "a filter", filters, COUNT_OF(filters), &choice))
        return false;
    if (test_find_sampler(&parser->test, sampler.number))
        return test_scan_fail(scanner, "s%u is already set", sampler.number);
    sampler.state.linear = choice == 1;
    for (unsigned axis = 0; axis < 2; axis++) {
        if (!test_scan_choice(scanner, "a wrap mode", test_wrap_names, TEST_WRAP_COUNT, &choice))
            return false;
        sampler.state.wrap[axis] = (uint8_t)choice;
    }
    if (test_scan_keyword(scanner, "color") &&
        !test_scan_words(scanner, IL_COMPONENTS, sampler.state.border))
        return false;
    LIST_APPEND(scanner->memory, parser->test.samplers, sampler);
    return true;
}

static test_launch *last_launch(const test_case *test)
{
    return test->launches.count ? &test->launches.items[test->launches.count - 1] : NULL;
}

static bool add_launch(file_parser *parser, test_launch launch)
{
    if (!parser->test.kernels.count)
        return test_scan_fail(&parser->scanner, "a launch needs a 'kernel' above it");
    launch.kernel = parser->test.kernels.count - 1;
    LIST_APPEND(parser->scanner.memory, parser->test.launches, launch);
    return true;
}

static bool parse_grid(file_parser *parser)
{
    test_scanner *scanner = &parser->scanner;
    test_launch launch = {.compute = true, .group_size = {1, 1, 1}, .group_count = {1, 1, 1}};
    if (!scan_sizes(scanner, 3, launch.group_count) || !expect_keyword(scanner, "of") ||
        !scan_sizes(scanner, 3, launch.group_size))
        return false;
    launch.chained = test_scan_keyword(scanner, "chained");
    const test_launch *previous = last_launch(&parser->test);
    if (launch.chained && !(previous && previous->compute))
        return test_scan_fail(scanner, "'chained' needs a grid before it");
    return add_launch(parser, launch);
}

static bool parse_domain(file_parser *parser)
{
    test_launch launch = {.extent = {1, 1}};
    return scan_sizes(&parser->scanner, 2, launch.extent) &&
           scan_position(&parser->scanner, launch.origin) && add_launch(parser, launch);
}

static bool parse_corners(file_parser *parser)
{
    static const char *const names[IL_MAX_INTERPOLANTS] = {"v0", "v1", "v2", "v3",
                                                           "v4", "v5", "v6", "v7"};
    test_scanner *scanner = &parser->scanner;
    test_launch *launch = last_launch(&parser->test);
    if (!launch || launch->compute)
        return test_scan_fail(scanner, "'corners' needs a domain before it");
    unsigned number;
    uint32_t words[3 * IL_COMPONENTS];
    if (!test_scan_choice(scanner, "an input", names, IL_MAX_INTERPOLANTS, &number) ||
        !test_scan_words(scanner, COUNT_OF(words), words))
        return false;
    if (!launch->interpolants)
        launch->interpolants = ARENA_NEW(scanner->memory, kernel_interpolant, IL_MAX_INTERPOLANTS);
    memcpy(&launch->interpolants[number], words, sizeof words);
    return true;
}

static bool scan_message(test_scanner *scanner, test_message *message)
{
    if (message->text)
        return test_scan_fail(scanner, "a test takes this directive once");
    if (test_scan_keyword(scanner, "at") &&
        !(test_scan_count(scanner, "a line", &message->line) &&
          (test_scan_symbol(scanner, ":") || test_scan_expected(scanner, "LINE:COLUMN")) &&
          test_scan_count(scanner, "a column", &message->column)))
        return false;
    message->text = test_scan_line(scanner);
    return *message->text || test_scan_expected(scanner, "a part of the message");
}

static bool parse_error(file_parser *parser)
{
    return scan_message(&parser->scanner, &parser->test.error);
}

static bool parse_warning(file_parser *parser)
{
    return scan_message(&parser->scanner, &parser->test.warning);
}

static bool parse_excuse(file_parser *parser)
{
    return scan_message(&parser->scanner, &parser->test.excuse);
}

static bool parse_literals(file_parser *parser)
{
    static const char *const states[] = {"on", "off"};
    unsigned choice;
    bool known = test_scan_choice(&parser->scanner, "a state", states, COUNT_OF(states), &choice);
    parser->no_literals = choice == 1;
    return known;
}

static bool parse_table(file_parser *parser)
{
    test_table table = {.literals = !parser->no_literals};
    if (!test_scan_table(&parser->scanner, parser->tolerance, &table))
        return false;
    LIST_APPEND(parser->scanner.memory, parser->tables, table);
    return true;
}

static const struct {
    const char *name;
    bool (*parse)(file_parser *parser);
} directives[] = {
    {"target", parse_target},     {"math", parse_math},         {"simds", parse_simds},
    {"kernel", parse_kernel},     {"resource", parse_resource}, {"data", parse_data},
    {"sampler", parse_sampler},   {"grid", parse_grid},         {"domain", parse_domain},
    {"corners", parse_corners},   {"expect", parse_expect},     {"tolerance", parse_tolerance},
    {"error", parse_error},       {"warning", parse_warning},   {"excuse", parse_excuse},
    {"literals", parse_literals}, {"table", parse_table},       {"needs", parse_needs},
};

static bool finish_case(file_parser *parser, test_case_list *cases)
{
    test_case *test = &parser->test;
    test_scanner start = parser->scanner;
    start.line = test->line;
    if (parser->tables.count) {
        if (test->kernels.count || test->resources.count)
            return test_scan_fail(&start, "a test with tables takes no 'kernel' or 'resource'");
        test_build_tables(start.memory, parser->tables.items, parser->tables.count, test);
    }
    if (!test->kernels.count)
        return test_scan_fail(&start, "the test has no 'kernel' or 'table'");
    bool expects_values = false;
    for (uint32_t i = 0; i < test->resources.count; i++)
        expects_values |= test->resources.items[i].expected.count > 0;
    if (expects_values && !test->launches.count)
        return test_scan_fail(&start, "the test has no 'grid' or 'domain'");
    if (expects_values && test->error.text)
        return test_scan_fail(&start, "a test expects either values or an error");
    if (!expects_values && !test->error.text && !test->warning.text)
        return test_scan_fail(&start, "the test has no 'expect', 'error' or 'warning'");
    LIST_APPEND(start.memory, *cases, *test);
    return true;
}

static bool start_case(file_parser *parser, test_case_list *cases)
{
    if (parser->test.name && !finish_case(parser, cases))
        return false;
    *parser = (file_parser){.scanner = parser->scanner};
    parser->test.path = parser->scanner.path;
    parser->test.line = parser->scanner.line;
    parser->test.name = test_scan_line(&parser->scanner);
    return *parser->test.name || test_scan_expected(&parser->scanner, "the test's name");
}

static bool parse_directive(file_parser *parser, test_case_list *cases)
{
    test_scanner *scanner = &parser->scanner;
    if (test_scan_at_end(scanner))
        return true;
    if (test_scan_keyword(scanner, "test"))
        return start_case(parser, cases);
    if (!parser->test.name)
        return test_scan_expected(scanner, "'test NAME'");
    const char *names[COUNT_OF(directives)];
    for (unsigned i = 0; i < COUNT_OF(directives); i++)
        names[i] = directives[i].name;
    unsigned choice;
    return test_scan_choice(scanner, "a directive", names, COUNT_OF(names), &choice) &&
           directives[choice].parse(parser);
}

static const char *with_line_feeds(arena *memory, const char *text)
{
    char *copy = test_copy_text(memory, text, strlen(text));
    for (char *at = copy; (at = strchr(at, '\r')); at++) {
        if (at[1] != '\n')
            *at = '\n';
    }
    return copy;
}

bool test_parse(arena *memory, const char *path, const char *text, test_case_list *cases)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (!strncmp(text, byte_order_mark, strlen(byte_order_mark)))
        text += strlen(byte_order_mark);
    text = with_line_feeds(memory, text);
    file_parser parser = {.scanner = {.memory = memory, .path = path, .line = 1}};
    for (uint32_t line = 1; *text;) {
        parser.scanner.line = line;
        const char *start = text;
        do {
            text += strcspn(text, "\n");
            text += *text == '\n';
            line++;
        } while (isspace((unsigned char)*text));
        parser.scanner.at = test_copy_text(memory, start, (size_t)(text - start));
        if (!parse_directive(&parser, cases))
            return false;
        if (!test_scan_at_end(&parser.scanner))
            return test_scan_expected(&parser.scanner, "the end of the directive");
    }
    return parser.test.name ? finish_case(&parser, cases)
                            : test_scan_fail(&parser.scanner, "the file has no 'test'");
}
