//! Takes over the terminal, and gives it back however the program ends.

use std::io::{self, BufWriter, Stdout, Write, stdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{panic, thread};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;

use crate::tui::State;

static TAKEN: AtomicBool = AtomicBool::new(false);

pub(super) struct Screen {
    terminal: Terminal<CrosstermBackend<Output>>,
    mouse: bool,
}

impl Screen {
    pub(crate) fn take(mouse: bool) -> io::Result<Self> {
        restore_on_panic();
        let output = Output(BufWriter::with_capacity(1 << 16, stdout()));
        let mut screen = Self { terminal: Terminal::new(CrosstermBackend::new(output))?, mouse };
        screen.retake()?;
        Ok(screen)
    }

    /// Sets the terminal up afresh, as after a shell has had it.
    pub(crate) fn retake(&mut self) -> io::Result<()> {
        // crossterm sets raw mode only if it believes that it is off.
        terminal::disable_raw_mode()?;
        terminal::enable_raw_mode()?;
        if !TAKEN.swap(true, Ordering::SeqCst) {
            execute!(stdout(), EnterAlternateScreen)?;
        }
        execute!(stdout(), Clear(ClearType::All), cursor::Hide)?;
        // Older Windows consoles have no bracketed paste, and work without it.
        let _ = execute!(stdout(), EnableBracketedPaste);
        // Blanks the remembered frame, so that the next one is written whole.
        self.terminal.swap_buffers();
        self.capture_mouse(self.mouse)
    }

    pub(crate) fn capture_mouse(&mut self, on: bool) -> io::Result<()> {
        let was_on = std::mem::replace(&mut self.mouse, on);
        match (on, was_on) {
            (true, _) => execute!(stdout(), EnableMouseCapture),
            (false, true) => execute!(stdout(), DisableMouseCapture),
            (false, false) => Ok(()),
        }
    }

    pub(crate) fn draw(&mut self, state: &mut State) -> io::Result<()> {
        let paint = |frame: &mut ratatui::Frame| {
            if let Some(at) = state.draw(frame.buffer_mut()) {
                frame.set_cursor_position(at);
            }
        };
        self.terminal.draw(paint).map(drop)
    }

    /// OSC 52, which reaches the user's own clipboard through SSH.
    pub(crate) fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(stdout(), CopyToClipboard::to_clipboard_from(text))
    }

    /// Stops the whole job, as Ctrl-Z does outside raw mode, and returns after `fg`. Where no
    /// shell could resume the job, the kernel ignores the signal and this returns at once.
    #[cfg(unix)]
    pub(crate) fn suspend(&mut self) -> io::Result<()> {
        use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

        restore();
        let usual = SigAction::new(SigHandler::SigDfl, SaFlags::empty(), SigSet::empty());
        // SAFETY: the default action runs no code of ours, and the handler goes back as it was.
        let handler = unsafe { sigaction(Signal::SIGTSTP, &usual) }?;
        let stopped = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
        // SAFETY: as above.
        unsafe { sigaction(Signal::SIGTSTP, &handler) }?;
        stopped?;
        self.retake()
    }

    #[cfg(not(unix))]
    pub(crate) fn suspend(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Stops this process alone, as another program asked, and returns once it is continued.
    #[cfg(unix)]
    pub(crate) fn pause(&mut self) -> io::Result<()> {
        restore();
        signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
        self.retake()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.terminal.show_cursor();
        restore();
    }
}

/// Standard output, with each frame sent in one piece. Errors are dropped: a terminal that has
/// gone is noticed by the thread that watches for that, and ratatui would panic trying to report
/// the error to the same terminal.
struct Output(BufWriter<Stdout>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(self.0.write(bytes).unwrap_or(bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().or(Ok(()))
    }
}

/// Each step is tried whatever became of the one before: the terminal may be half gone.
fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        let _ = execute!(stdout(), DisableMouseCapture);
        let _ = execute!(stdout(), DisableBracketedPaste);
        let _ = execute!(stdout(), LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}

/// A panic on this thread ends the program, so its message needs the ordinary screen. A panic on
/// any other belongs to a task, which reports it in the status line while the workbench goes on.
fn restore_on_panic() {
    let (report, main) = (panic::take_hook(), thread::current().id());
    panic::set_hook(Box::new(move |panic| {
        if thread::current().id() == main {
            restore();
        }
        if !TAKEN.load(Ordering::SeqCst) {
            report(panic);
        }
    }));
}
