#include "cli/command.h"

void print_help(const struct command *command)
{
    printf("Usage: ttv %s%s%s\n\n%s\n", command->name, *command->name ? " " : "",
           command->arguments, command->summary);
    if (!*command->name) {
        puts("\nSubcommands ('ttv help SUBCOMMAND' describes one):");
        for (size_t i = 0; i < subcommand_count(); i++)
            printf("  %-9s %s\n", subcommand_at(i).name, subcommand_at(i).summary);
    }
    options_print_help(stdout, command->options);
    if (command->help)
        printf("\n%s", command->help);
    if (command->print_more_help)
        command->print_more_help(stdout);
}

static bool check(const struct options *options, struct error *error)
{
    if (options->files.count > 1)
        return FAIL(error, "help takes one subcommand at most");
    if (options->files.count == 0 || *subcommand_named(options->files.items[0]).name)
        return true;
    const char *word = options->files.items[0], *nearest = nearest_subcommand(word);
    return nearest ? FAIL(error, "there is no subcommand '%s'; did you mean %s?", word, nearest)
                   : FAIL(error, "there is no subcommand '%s'; 'ttv help' lists them", word);
}

static enum exit_status run(const struct options *options, struct workspace *workspace)
{
    (void)workspace;
    struct command command = subcommand_named(options->files.count ? options->files.items[0] : "");
    print_help(&command);
    return EXIT_DONE;
}

const struct command help_command = {"help", "[SUBCOMMAND]",
                                     "List the subcommands, or describe one and its options.",
                                     .check = check, .run = run};
