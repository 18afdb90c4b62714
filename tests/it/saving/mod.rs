//! What the commands write, and what they leave alone.

mod imputations;
mod outputs;
#[cfg(unix)]
mod signals;

use std::fs;
use std::path::PathBuf;

use crate::it::cli::{Run, folder_of_samples, run_in};

struct Samples(tempfile::TempDir);

impl Samples {
    fn new() -> Self {
        Self(folder_of_samples())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, contents: &str) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn run(&self, arguments: &str) -> Run {
        run_in(self.0.path(), &Vec::from_iter(arguments.split(' ')), "")
    }

    #[track_caller]
    fn succeeds(&self, arguments: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.status, 0, "{arguments}: {}", run.err);
        run
    }

    /// In which `$0` is the program.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> std::process::Command {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_lacuna")]).current_dir(self.0.path());
        shell
    }

    #[cfg(unix)]
    fn hidden_files(&self) -> usize {
        let names = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().file_name());
        names.filter(|name| name.as_encoded_bytes().starts_with(b".")).count()
    }
}
