//! The workbench in a pseudo-terminal, timed from a key to what it draws.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

const PATIENCE: Duration = Duration::from_secs(120);
/// A screen that stays the same this long is whole.
const QUIET: Duration = Duration::from_millis(100);

pub struct Workbench {
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    output: Receiver<(Instant, Vec<u8>)>,
    screen: vt100::Parser,
    _terminal: Box<dyn MasterPty + Send>,
}

impl Workbench {
    /// Returns once the screen `is_ready`, with the seconds that that took.
    pub fn open(arguments: &[String], is_ready: impl Fn(&str) -> bool) -> Result<(Self, f64)> {
        let terminal =
            native_pty_system().openpty(PtySize { rows: 36, cols: 120, ..PtySize::default() })?;
        let mut command = CommandBuilder::new(super::LACUNA);
        let (folder, started) = (std::env::current_dir()?, Instant::now());
        command.args(arguments);
        command.cwd(&folder);
        // Edits that an earlier run left there would be offered for recovery.
        _ = std::fs::remove_dir_all("state");
        command.env("XDG_STATE_HOME", folder.join("state"));
        let (sender, output) = channel();
        let mut reader = terminal.master.try_clone_reader()?;
        std::thread::spawn(move || {
            let mut bytes = [0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                _ = sender.send((Instant::now(), bytes[..count].to_vec()));
            }
        });
        let mut workbench = Self {
            child: terminal.slave.spawn_command(command)?,
            keys: terminal.master.take_writer()?,
            output,
            screen: vt100::Parser::new(36.try_into()?, 120.try_into()?, 0),
            _terminal: terminal.master,
        };
        let ready = workbench.wait_for(is_ready)?;
        Ok((workbench, (ready - started).as_secs_f64()))
    }

    pub fn press(&mut self, keys: &str) -> Result<()> {
        Ok(self.keys.write_all(keys.as_bytes())?)
    }

    /// Types a command. Gives the seconds from Enter to the last write of the first screen that `holds`.
    pub fn enter(&mut self, command: &str, holds: impl Fn(&str) -> bool) -> Result<f64> {
        let typed = format!(":{command}");
        self.press(&typed)?;
        self.wait_for(|screen| screen.contains(&typed))?;
        let pressed = Instant::now();
        self.press("\r")?;
        let drawn = self.wait_for(|screen| !screen.contains(&typed) && holds(screen))?;
        Ok((drawn - pressed).as_secs_f64())
    }

    fn process_file(&self, name: &str) -> Result<String> {
        Ok(format!("/proc/{}/{name}", self.child.process_id().context("it has ended")?))
    }

    /// Gives the seconds until its last thread stopped running.
    pub fn wait_until_idle(&self) -> Result<f64> {
        let (started, threads) = (Instant::now(), self.process_file("task")?);
        let is_running = |thread: std::fs::DirEntry| {
            std::fs::read_to_string(thread.path().join("stat")).is_ok_and(|it| it.contains(") R "))
        };
        let mut last = started;
        while last.elapsed() < QUIET {
            if std::fs::read_dir(&threads)?.flatten().any(is_running) {
                last = Instant::now();
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok((last - started).as_secs_f64())
    }

    /// One of the kernel's figures for its memory.
    pub fn megabytes(&self, figure: &str) -> Result<f64> {
        let status = std::fs::read_to_string(self.process_file("status")?)?;
        let kilobytes = status.split_whitespace().skip_while(|it| !it.starts_with(figure)).nth(1);
        Ok(kilobytes.context("no such figure")?.parse::<f64>()? * 1024.0 / 1e6)
    }

    /// When the screen came to hold for good; a frame may arrive in pieces.
    fn wait_for(&mut self, holds: impl Fn(&str) -> bool) -> Result<Instant> {
        let mut since = None;
        loop {
            match (self.output.recv_timeout(if since.is_some() { QUIET } else { PATIENCE }), since)
            {
                (Ok((arrived, bytes)), _) => {
                    self.screen.process(&bytes);
                    since =
                        holds(&self.screen.screen().contents()).then(|| since.unwrap_or(arrived));
                }
                (Err(_), since) => {
                    return since.with_context(|| {
                        format!("stuck at:\n{}", self.screen.screen().contents())
                    });
                }
            }
        }
    }
}

impl Drop for Workbench {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub fn has_estimates(screen: &str) -> bool {
    screen.contains("Doubly robust") && !screen.contains("updating")
}
