//! Whole processes, timed.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::median;

/// A command is run again until so many seconds have gone, or it has run so often.
const ENOUGH_SECONDS: f64 = 1.0;
const MOST_RUNS: usize = 5;

pub struct Measured {
    /// The median.
    pub seconds: f64,
    pub megabytes: f64,
    pub output: String,
    /// It ended with the status for a report that has no justified estimate.
    pub is_withheld: bool,
}

pub fn measure(command: &[&str]) -> Result<Measured> {
    measure_at_least(1, command)
}

pub fn measure_at_least(runs: usize, command: &[&str]) -> Result<Measured> {
    let mut seconds = Vec::new();
    loop {
        let started = Instant::now();
        let output = Command::new("time").args(["-f", "%M"]).args(command).output();
        seconds.push(started.elapsed().as_secs_f64());
        let output = output.context("cannot run GNU time")?;
        let (errors, status) = (String::from_utf8(output.stderr)?, output.status.code());
        ensure!(matches!(status, Some(0 | 3)), "{}: {errors}", command.join(" "));
        let has_enough = seconds.len() >= MOST_RUNS || seconds.iter().sum::<f64>() > ENOUGH_SECONDS;
        if seconds.len() >= runs && has_enough {
            let kilobytes: f64 =
                errors.lines().last().context("GNU time gave no memory")?.parse()?;
            return Ok(Measured {
                seconds: median(seconds),
                megabytes: kilobytes * 1024.0 / 1e6,
                output: String::from_utf8(output.stdout)?,
                is_withheld: status == Some(3),
            });
        }
    }
}
