//! Outputs with no contents to keep: the program's own streams, pipes, devices and terminals.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::text;

/// The name that stands for standard output.
pub(crate) const STANDARD_OUTPUT: &str = "-";

pub(crate) fn is_standard_output(path: &Path) -> bool {
    descriptor(path) == Some(1)
}

/// Whether what is written there passes on, and replaces nothing.
pub(crate) fn is_stream(path: &Path) -> bool {
    descriptor(path).is_some() || fs::metadata(path).is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// The program's own open file that a name such as `/dev/stdout` leads to.
fn descriptor(path: &Path) -> Option<u32> {
    if path == Path::new(STANDARD_OUTPUT) {
        return Some(1);
    }
    let own = Path::new("/dev/fd").canonicalize().ok()?;
    let is_own =
        |link: &PathBuf| link.parent().and_then(|it| it.canonicalize().ok()).as_ref() == Some(&own);
    super::links(path).find(is_own)?.file_name()?.to_str()?.parse().ok()
}

/// A stream that the shell has sent to a file goes on from where the shell left it.
pub(super) fn open(path: &Path) -> io::Result<Box<dyn Write>> {
    match descriptor(path) {
        Some(1) => Ok(shown_safely(io::stdout())),
        Some(2) => Ok(shown_safely(io::stderr())),
        _ => File::options().append(true).open(path).map(shown_safely),
    }
}

fn shown_safely(stream: impl Write + io::IsTerminal + 'static) -> Box<dyn Write> {
    if stream.is_terminal() {
        Box::new(Marked { terminal: stream, line: Vec::new() })
    } else {
        Box::new(stream)
    }
}

/// Shows control characters as marks. It works on whole lines, so that no character is split.
struct Marked<W> {
    terminal: W,
    line: Vec<u8>,
}

impl<W: Write> Marked<W> {
    fn show(&mut self, end: &str) -> io::Result<()> {
        let line = std::mem::take(&mut self.line);
        write!(self.terminal, "{}{end}", text::visible(&String::from_utf8_lossy(&line)))
    }
}

impl<W: Write> Write for Marked<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for &byte in bytes {
            if byte == b'\n' { self.show("\n")? } else { self.line.push(byte) }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.show("").and_then(|()| self.terminal.flush())
    }
}
