#include "ui/terminal.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <poll.h>
#include <resolv.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

enum {
    ESCAPE_DELAY_MS = 25
};

struct terminal {
    SCREEN *screen;
    FILE *input;
    int signals; /* a signalfd */
    int ending_signal;
    sigset_t mask_before;
};

/* All that a signal handler needs to give the terminal back. Like the terminal, there is one. */
static struct {
    volatile sig_atomic_t armed;
    struct termios modes;
    char reset[128];
} rescue;

static void give_terminal_back(void)
{
    if (!rescue.armed)
        return;
    rescue.armed = false;
    tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.modes);
    if (write(STDOUT_FILENO, rescue.reset, strlen(rescue.reset)) < 0)
        return; /* it has gone */
}

/* The handler has reset itself, so the signal then takes its course. */
static void on_crash(int number)
{
    give_terminal_back();
    raise(number);
}

static void arm_rescue(void)
{
    static const char *const steps[] = {"sgr0", "rmkx", "cnorm", "rmcup"};
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const char *step = tigetstr(steps[i]);
        size_t used = strlen(rescue.reset);
        /* A '$' starts a delay, which only curses can act on. */
        snprintf(rescue.reset + used, sizeof rescue.reset - used, "%.*s",
                 step ? (int)strcspn(step, "$") : 0, step ? step : "");
    }
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i],
                  &(struct sigaction){.sa_handler = on_crash, .sa_flags = (int)SA_RESETHAND}, NULL);
    atexit(give_terminal_back);
    rescue.armed = true;
}

static void take_signals(struct terminal *terminal)
{
    static const int taken[] = {SIGWINCH, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        sigaddset(&set, taken[i]);
    pthread_sigmask(SIG_BLOCK, &set, &terminal->mask_before);
    terminal->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* A machine at the far end of SSH often lacks the description of a newer terminal. */
static SCREEN *start_curses(FILE *input)
{
    SCREEN *screen = newterm(NULL, stdout, input);
    screen = screen ? screen : newterm("xterm-256color", stdout, input);
    return screen ? screen : newterm("xterm", stdout, input);
}

struct terminal *terminal_open(struct error *error)
{
    FILE *input = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!input) {
        error_set_errno(error, "cannot read keys from /dev/tty");
        return NULL;
    }
    struct terminal *terminal = NEW(struct terminal);
    terminal->input = input;
    take_signals(terminal);
    tcgetattr(STDOUT_FILENO, &rescue.modes);
    terminal->screen = start_curses(input);
    if (!terminal->screen || !tigetstr("cup")) {
        error_set(error, "this terminal cannot move its cursor; set TERM, or print one screen with "
                         "'ttv render'");
        terminal_close(terminal);
        return NULL;
    }
    arm_rescue();
    raw();
    noecho();
    nonl();
    nodelay(stdscr, true);
    keypad(stdscr, true);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY_MS);
    if (has_colors()) {
        start_color();
        use_default_colors();
    }
    return terminal;
}

void terminal_close(struct terminal *terminal)
{
    if (terminal->screen) {
        endwin();
        delscreen(terminal->screen);
    }
    rescue.armed = false;
    if (terminal->input != stdin)
        fclose(terminal->input);
    close(terminal->signals);
    pthread_sigmask(SIG_SETMASK, &terminal->mask_before, NULL);
    if (terminal->ending_signal) {
        signal(terminal->ending_signal, SIG_DFL);
        raise(terminal->ending_signal);
    }
    free(terminal);
}

enum colour_depth terminal_colours(void)
{
    const char *refused = getenv("NO_COLOR");
    if (!has_colors() || COLORS < 8 || (refused && *refused))
        return COLOURS_NONE;
    /* On a direct-colour terminal, only the first eight numbers are a palette. */
    return COLORS > 256 || COLORS < 16 ? COLOURS_8 : COLORS < 256 ? COLOURS_16 : COLOURS_256;
}

struct area terminal_area(void)
{
    return (struct area){0, 0, getmaxx(stdscr), getmaxy(stdscr)};
}

static attr_t attributes_of(struct style style)
{
    return (style.attributes & STYLE_BOLD ? A_BOLD : 0) |
           (style.attributes & STYLE_DIM ? A_DIM : 0) |
           (style.attributes & STYLE_UNDERLINE ? A_UNDERLINE : 0) |
           (style.attributes & STYLE_REVERSE ? A_REVERSE : 0);
}

/* Curses reuses pairs when they run out, so they are asked for anew on every row. */
static int pair_of(struct style style)
{
    bool plain = style.foreground == DEFAULT_COLOUR && style.background == DEFAULT_COLOUR;
    int pair = plain ? 0 : alloc_pair(style.foreground, style.background);
    return MAX(pair, 0);
}

void terminal_show(const struct canvas *canvas)
{
    cchar_t *line = NEW_ARRAY(cchar_t, (size_t)canvas->width + 1);
    for (int y = 0; y < canvas->height; y++) {
        struct style style = PLAIN_STYLE;
        int pair = 0, count = 0;
        for (int x = 0; x < canvas->width; x++) {
            const struct cell *cell = canvas_cell(canvas, x, y);
            if (!styles_equal(cell->style, style))
                pair = pair_of(style = cell->style);
            if (cell->code)
                setcchar(&line[count++], (wchar_t[]){(wchar_t)cell->code, (wchar_t)cell->mark, 0},
                         attributes_of(style), 0, &pair);
        }
        mvadd_wchnstr(y, 0, line, count);
    }
    free(line);
    curs_set(canvas->caret_x >= 0);
    leaveok(stdscr, canvas->caret_x < 0);
    move(MAX(canvas->caret_y, 0), MAX(canvas->caret_x, 0));
    refresh();
}

void terminal_forget_screen(void)
{
    clearok(curscr, true);
}

/* Curses' own handler restores the terminal, and takes it again on `fg`. */
void terminal_suspend(void)
{
    kill(0, SIGTSTP);
}

void terminal_copy(struct text text)
{
    size_t size = text.size / 3 * 4 + 8;
    char *encoded = NEW_ARRAY(char, size);
    b64_ntop(text_as_bytes(text).data, text.size, encoded, size);
    printf("\x1b]52;c;%s\a", encoded);
    fflush(stdout);
    free(encoded);
}

static void follow_resize(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resizeterm(size.ws_row, size.ws_col);
    terminal_forget_screen();
}

bool terminal_wait(struct terminal *terminal, struct bell bell, int milliseconds)
{
    struct pollfd watched[] = {{fileno(terminal->input), POLLIN, 0},
                               {terminal->signals, POLLIN, 0},
                               {bell.descriptor, POLLIN, 0}};
    poll(watched, COUNT_OF(watched), milliseconds);
    bell_wait(bell, 0);
    for (struct signalfd_siginfo received;
         read(terminal->signals, &received, sizeof received) > 0;) {
        if (received.ssi_signo == SIGWINCH)
            follow_resize();
        else
            terminal->ending_signal = (int)received.ssi_signo;
    }
    return !terminal->ending_signal && !(watched[0].revents & (POLLHUP | POLLERR | POLLNVAL));
}

keypress terminal_key(void)
{
    static const struct {
        wint_t code;
        keypress key;
    } special[] = {
        {KEY_UP, PRESS_UP},         {KEY_DOWN, PRESS_DOWN},       {KEY_LEFT, PRESS_LEFT},
        {KEY_RIGHT, PRESS_RIGHT},   {KEY_HOME, PRESS_HOME},       {KEY_END, PRESS_END},
        {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN}, {KEY_DC, PRESS_DELETE},
        {KEY_BTAB, PRESS_BACK_TAB}, {KEY_F(1), PRESS_F1},         {KEY_BACKSPACE, PRESS_BACKSPACE},
        {KEY_ENTER, PRESS_ENTER},
    };
    wint_t code;
    for (int kind; (kind = get_wch(&code)) != ERR;) {
        if (kind == OK && code)
            return code == '\n' ? PRESS_ENTER : code == '\b' ? PRESS_BACKSPACE : code;
        for (size_t i = 0; kind == KEY_CODE_YES && i < COUNT_OF(special); i++)
            if (special[i].code == code)
                return special[i].key;
    }
    return PRESS_NONE;
}
