//! A program in a pseudo-terminal, with what a user would see of it.

use std::io::{Read, Write};
use std::os::fd::BorrowedFd;
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use rustix::termios::{LocalModes, tcgetattr};

use super::bench::Folder;

pub const LACUNA: &str = env!("CARGO_BIN_EXE_lacuna");

/// Only a hung program takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Line {
    master: Box<dyn MasterPty + Send>,
    reader: Box<dyn Read + Send>,
}

pub struct Session {
    line: Option<Line>,
    child: Box<dyn Child + Send + Sync>,
    parser: vt100::Parser,
    /// Everything that the program has written.
    pub written: Vec<u8>,
}

/// A command that runs in `folder` and sees nothing of the real user's home.
pub fn command(folder: &Folder, words: &[&str]) -> CommandBuilder {
    let mut command = CommandBuilder::from_argv(words.iter().map(Into::into).collect());
    command.env_clear();
    command.cwd(folder.root());
    command.env("PATH", "/usr/bin:/bin");
    command.env("HOME", folder.root());
    command.env("XDG_STATE_HOME", folder.path("state"));
    command.env("TERM", "xterm-256color");
    command.env("LANG", "C.UTF-8");
    command
}

impl Session {
    pub fn start(command: CommandBuilder) -> Self {
        let pair = native_pty_system()
            .openpty(PtySize { rows: 36, cols: 120, ..PtySize::default() })
            .unwrap();
        let child = pair.slave.spawn_command(command).unwrap();
        let line = Line { reader: pair.master.try_clone_reader().unwrap(), master: pair.master };
        Self {
            line: Some(line),
            child,
            parser: vt100::Parser::new(size(36), size(120), 0),
            written: Vec::new(),
        }
    }

    fn terminal(&self) -> BorrowedFd<'_> {
        let descriptor = self.line.as_ref().unwrap().master.as_raw_fd().unwrap();
        // SAFETY: `self.line` keeps the descriptor open for as long as `self` is borrowed.
        unsafe { BorrowedFd::borrow_raw(descriptor) }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        // portable-pty's own writer would type a newline and an end-of-file when dropped.
        let mut terminal = std::fs::File::from(self.terminal().try_clone_to_owned().unwrap());
        terminal.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Takes in what arrives within `wait`, and says whether anything did.
    pub fn listen(&mut self, wait: Duration) -> bool {
        let terminal = self.terminal();
        let mut waiting = [PollFd::new(&terminal, PollFlags::IN)];
        if poll(&mut waiting, Some(&Timespec::try_from(wait).unwrap())) != Ok(1) {
            return false;
        }
        let mut bytes = [0; 1 << 14];
        let count = self.line.as_mut().unwrap().reader.read(&mut bytes).unwrap_or(0);
        self.parser.process(&bytes[..count]);
        self.written.extend(&bytes[..count]);
        count > 0
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) -> &mut Self {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < PATIENCE, "waited in vain for {what}:\n{}", self.text());
            if self.line.is_none() || !self.listen(Duration::from_millis(20)) {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
        self
    }

    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.until(text, |session| session.text().contains(text))
    }

    /// Waits until no work is under way and the last frame has arrived whole.
    #[track_caller]
    pub fn at_rest(&mut self) -> &mut Self {
        self.until("rest", |session| {
            let busy =
                ["Esc stops it", "updating"].iter().any(|sign| session.text().contains(sign));
            !busy && !session.listen(Duration::from_millis(150))
        })
    }

    pub fn text(&self) -> String {
        self.screen().contents()
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn resize(&mut self, cols: u16, rows: u16) {
        self.parser.screen_mut().set_size(size(rows), size(cols));
        self.line
            .as_ref()
            .unwrap()
            .master
            .resize(PtySize { rows, cols, ..PtySize::default() })
            .unwrap();
    }

    pub fn process_id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill_process(Pid::from_raw(self.process_id() as i32).unwrap(), signal).unwrap();
        self
    }

    /// Closes the terminal, as a dropped connection does.
    pub fn hang_up(&mut self) -> &mut Self {
        self.line = None;
        self
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        self.until("the exit", |session| session.child.try_wait().unwrap().is_some());
        while self.line.is_some() && self.listen(Duration::from_millis(20)) {}
        self.child.wait().unwrap().exit_code()
    }

    /// Whether the terminal is as a shell needs it.
    pub fn is_restored(&self) -> bool {
        let (screen, modes) = (self.screen(), tcgetattr(self.terminal()).unwrap().local_modes);
        modes.contains(LocalModes::ICANON | LocalModes::ECHO)
            && !screen.alternate_screen()
            && !screen.hide_cursor()
            && !screen.bracketed_paste()
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.line = None;
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

fn size(cells: u16) -> std::num::NonZeroU16 {
    cells.try_into().unwrap()
}
