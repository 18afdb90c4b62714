//! How soon long work stops in the workbench, and what memory it leaves behind.

use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;

use super::cells::USUAL_ROWS;
use super::files::{Extra, WIDE};
use super::row;
use super::screen::{Workbench, has_estimates};
use super::verdicts::FRAME_MS;

/// Into the work, in milliseconds.
const MOMENTS: [u64; 4] = [150, 500, 1200, 2500];

pub fn print() -> Result<()> {
    WIDE.write(10 * USUAL_ROWS, Extra::None)?;
    let arguments =
        ["data.csv", "--regress", &format!("x0 ~ {}", WIDE.predictors())].map(str::to_owned);
    let (mut workbench, _) = Workbench::open(&arguments, has_estimates)?;
    workbench.wait_until_idle()?;
    let (before, mut delays) = (workbench.megabytes("VmRSS")?, Vec::new());
    let commands = ["sensitivity", "search", "methods bayes", "preset icin", "seed 2"];
    for (command, moment) in itertools::iproduct!(commands, MOMENTS) {
        let is_set = command.contains(' ') && moment != MOMENTS[0];
        workbench.press(&format!(":{}\r", if is_set { "estimate" } else { command }))?;
        sleep(Duration::from_millis(moment));
        workbench.press("\x1b")?;
        delays.push(1e3 * workbench.wait_until_idle()?);
    }
    let slowest = delays.iter().copied().fold(0.0, f64::max);
    row(
        "Esc to rest on 50,000 wide rows, median of 20, against a frame",
        "ms",
        super::median(delays),
        FRAME_MS,
    );
    row("the slowest", "ms", slowest, FRAME_MS);
    row("memory after them, against before", "MB", workbench.megabytes("VmRSS")?, before);
    Ok(())
}
