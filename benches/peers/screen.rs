//! The workbench in a pseudo-terminal, timed from a key to what it draws.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

const PATIENCE: Duration = Duration::from_secs(60);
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
    /// Returns once the screen `is_ready`.
    pub fn open(data: &Path, mean: &str, is_ready: impl Fn(&str) -> bool) -> Result<Self> {
        let terminal =
            native_pty_system().openpty(PtySize { rows: 36, cols: 120, ..PtySize::default() })?;
        let mut command = CommandBuilder::new(super::LACUNA);
        command.args([data.as_os_str(), "--mean".as_ref(), mean.as_ref()]);
        command.env("XDG_STATE_HOME", data.with_extension("state"));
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
        workbench.wait_for(is_ready)?;
        Ok(workbench)
    }

    /// Types an edge on the command line. Gives the seconds from Enter to the last write of the
    /// first screen that `holds`.
    pub fn toggle(&mut self, edge: &str, holds: impl Fn(&str) -> bool) -> Result<f64> {
        self.keys.write_all(format!(":{edge}").as_bytes())?;
        self.wait_for(|screen| screen.contains(&format!(":{edge}")))?;
        let pressed = Instant::now();
        self.keys.write_all(b"\r")?;
        let drawn =
            self.wait_for(|screen| !screen.contains(&format!(":{edge}")) && holds(screen))?;
        Ok((drawn - pressed).as_secs_f64())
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
