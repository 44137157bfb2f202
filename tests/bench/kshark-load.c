/* Loads a trace.dat as KernelShark does before its first picture, without the window. */
#include <libkshark.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    struct kshark_context *context = NULL;
    if (count != 2 || !kshark_instance(&context) || kshark_open(context, arguments[1]) < 0) {
        fputs("usage: kshark-load TRACE.dat\n", stderr);
        return 2;
    }
    struct kshark_entry **entries = NULL;
    ssize_t events = kshark_load_all_entries(context, &entries);
    printf("%zd events\n", events);
    return events < 0;
}
